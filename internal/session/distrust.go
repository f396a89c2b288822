package session

import (
	"slices"

	"scaup/internal/duck"
)

// isImported goes by the view's query, so renaming a view does not make it the user's, and writing a new one does.
func (s *Session) isImported(view duck.View) bool {
	return slices.Contains(s.meta.Get().ImportedViews, viewDigest(view))
}

func viewDigest(view duck.View) string { return digest([]byte(view.SQL)) }
