package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

// tables names the session's own tables and views.
func (s *Session) tables(ctx context.Context) ([]string, error) {
	relations, err := s.DB.Relations(ctx)
	var names []string
	for _, r := range relations {
		if r.Database == duck.OwnDatabase {
			names = append(names, r.SQL)
		}
	}
	return names, err
}

// Contents says how much the session holds, as in "2 tables, 1 question".
func (s *Session) Contents(ctx context.Context) (string, error) {
	tables, err := s.tables(ctx)
	return strings.Join(append([]string{display.Count(len(tables), "table")}, s.storeSizes()...), ", "), err
}

// storeSizes counts what each store holds, leaving out the empty ones.
func (s *Session) storeSizes() (sizes []string) {
	for _, store := range []struct {
		noun string
		size int
	}{{"question", len(s.Turns())}, {"fact", len(s.Memory.Local())}, {"finding", len(s.Findings())}, {"object", len(s.Objects())}} {
		if store.size > 0 {
			sizes = append(sizes, display.Count(store.size, store.noun))
		}
	}
	return sizes
}

// Broken reports whether a durable session's database must be opened again before it can be used, as after a full disk.
func (s *Session) Broken(ctx context.Context) bool {
	if s.Name() == "" {
		return false
	}
	failure, ok := errors.AsType[*duck.Error](s.DB.Exec(ctx, "SELECT count(*) FROM system.main.duckdb_tables()"))
	return ok && failure.Invalidated()
}

// SetVariables gives the session variables from another one, and has a remark for each that it could not take.
func (s *Session) SetVariables(ctx context.Context, variables duck.Variables) (notes []string) {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		v, value := variables[name], "NULL"
		if !v.Null {
			value = sqltext.Literal(v.Text)
		}
		if v.Type != "NULL" {
			value += "::" + v.Type
		}
		if err := s.DB.Exec(ctx, fmt.Sprintf("SET VARIABLE %s = %s", sqltext.Ident(name), value)); err != nil {
			notes = append(notes, fmt.Sprintf("The variable %s was not carried over: %v", name, err))
		}
	}
	return notes
}
