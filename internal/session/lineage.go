package session

import (
	"path/filepath"

	"scaup/internal/session/store"
	"scaup/internal/stale"
)

// lineageFile names this machine's files by their paths, so an archive leaves it out.
const lineageFile = "lineage.json"

// SaveLineage keeps what the tables of a durable session were made from, if that has changed.
func (s *Session) SaveLineage() error {
	if s.Name() == "" || !s.DB.Lineage().Unsaved() {
		return nil
	}
	return s.writeLineage(s.Dir())
}

func (s *Session) writeLineage(dir string) error {
	return store.Write(filepath.Join(dir, lineageFile), s.DB.Lineage().Save())
}

func (s *Session) loadLineage(dir string) error {
	saved, err := store.Read[[]stale.Saved](filepath.Join(dir, lineageFile))
	s.DB.Lineage().Restore(saved)
	return err
}
