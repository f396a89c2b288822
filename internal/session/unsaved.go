package session

import (
	"context"
	"fmt"
	"strings"

	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/session/dbfile"
)

// CheckSaved returns an error if closing the session would lose an open transaction, or anything that Save would keep.
func (s *Session) CheckSaved(ctx context.Context) error {
	if s.DB.InTransaction() {
		return errInTransaction
	}
	if s.Name() != "" {
		return nil
	}
	entries, err := dbfile.Entries(ctx, s.DB, duck.OwnDatabase)
	if err != nil {
		return err
	}
	files, err := s.Files()
	if err != nil {
		return err
	}
	unsaved := append(describeEntries(entries), s.storeSizes()...)
	if len(files) > 0 {
		unsaved = append(unsaved, display.Count(len(files), "work file"))
	}
	if len(unsaved) == 0 {
		return nil
	}
	return fmt.Errorf("this session has unsaved work: %s. Keep it with %%session save NAME, or add --discard", strings.Join(unsaved, ", "))
}

func describeEntries(entries []dbfile.Entry) (names []string) {
	const most = 5
	for _, e := range entries[:min(most, len(entries))] {
		names = append(names, e.String())
	}
	if len(entries) > most {
		names = append(names, fmt.Sprintf("%d more", len(entries)-most))
	}
	return names
}

// LeftBehind has a remark for each thing that neither Save nor Export takes along.
func (s *Session) LeftBehind(ctx context.Context) (notes []string) {
	files, _ := s.Files()
	for _, file := range files {
		if !file.Regular {
			notes = append(notes, fmt.Sprintf("%s in the work folder was left out, because it is not a regular file.", file.Path))
		}
	}
	if held := s.heldOnlyInMemory(ctx); held != "" {
		notes = append(notes, "These were left out, and end with this kernel: "+held+".")
	}
	return notes
}

// DroppedOnClose has a remark if closing the session would drop things that no session can keep.
func (s *Session) DroppedOnClose(ctx context.Context) []string {
	if held := s.heldOnlyInMemory(ctx); held != "" {
		return []string{"These ended with the previous session: " + held + "."}
	}
	return nil
}

// heldOnlyInMemory names what is in temporary and attached databases that have no file. It feeds remarks,
// so a database that cannot be read is passed over.
func (s *Session) heldOnlyInMemory(ctx context.Context) string {
	found, err := s.DB.Query(ctx, `SELECT database_name FROM system.main.duckdb_databases()
		WHERE path IS NULL AND type = 'duckdb' AND database_name NOT IN ('system', ?, ?) ORDER BY 1 ASC`, duck.OwnDatabase, StoresDatabase)
	if err != nil {
		return ""
	}
	var groups []string
	for _, row := range found.Cells {
		if entries, _ := dbfile.Entries(ctx, s.DB, row[0].Text); len(entries) > 0 {
			groups = append(groups, strings.Join(describeEntries(entries), ", ")+" in the database "+row[0].Text)
		}
	}
	return strings.Join(groups, "; ")
}
