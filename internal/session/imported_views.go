package session

import (
	"slices"
	"strings"

	"scaup/internal/duck"
)

// importedView identifies a view that came from an archive. Its name holds if a later DuckDB prints
// the query differently, and the digest of its query holds if it is renamed.
type importedView struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

func identify(view duck.View) importedView {
	return importedView{strings.ToLower(view.Name), digest([]byte(view.Query()))}
}

func (s *Session) isImported(view duck.View) bool {
	this := identify(view)
	return view.Database == duck.OwnDatabase && slices.ContainsFunc(s.meta.Get().ImportedViews, func(other importedView) bool {
		return other.Name == this.Name || other.SHA256 == this.SHA256
	})
}
