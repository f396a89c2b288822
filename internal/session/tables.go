package session

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"

	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

const (
	// StoresDatabase is in memory and apart from the session's own, so global memory never gets into a file or an archive.
	StoresDatabase = "scaup"
	storesFunction = "scaup_store"
)

// storeColumns gives the name and the columns of each view.
var storeColumns = [][2]string{
	{"findings", "id VARCHAR, severity VARCHAR, content VARCHAR, tags VARCHAR[], source VARCHAR, queries VARCHAR[], created TIMESTAMPTZ"},
	{"memory", "id VARCHAR, scope VARCHAR, category VARCHAR, origin VARCHAR, text VARCHAR, created TIMESTAMPTZ"},
	{"objects", "id VARCHAR, name VARCHAR, kind VARCHAR, mime VARCHAR, size BIGINT, lines BIGINT, created TIMESTAMPTZ"},
}

// storeViewsOnDemand makes the stores queryable. They are views over a function, so they are always current
// and cannot be written to, and they are defined only once a statement names one.
func (s *Session) storeViewsOnDemand() duck.Option {
	var defined atomic.Bool
	return duck.WithLazySchema(StoresDatabase, func(ctx context.Context) error {
		if defined.Load() {
			return nil
		}
		err := s.DB.ExecApart(ctx, storeViews()...)
		defined.Store(err == nil)
		return err
	})
}

// registerStoresFunction adds the function that the views read.
func (s *Session) registerStoresFunction() error {
	return s.DB.RegisterLookup(storesFunction, func(ctx context.Context, names []string) ([]string, error) {
		texts := make([]string, len(names))
		for i, name := range names {
			rows, err := s.storeRows(ctx, name)
			if err != nil {
				return nil, err
			}
			text, err := json.Marshal(rows)
			if err != nil {
				return nil, err
			}
			texts[i] = string(text)
		}
		return texts, nil
	})
}

func storeViews() []string {
	statements := []string{"ATTACH IF NOT EXISTS ':memory:' AS " + StoresDatabase}
	for _, view := range storeColumns {
		var fields []string
		for column := range strings.SplitSeq(view[1], ", ") {
			name, kind, _ := strings.Cut(column, " ")
			fields = append(fields, fmt.Sprintf("%q: %q", name, kind))
		}
		structure := sqltext.Literal("[{" + strings.Join(fields, ", ") + "}]")
		statements = append(statements, fmt.Sprintf(
			"CREATE OR REPLACE VIEW %s.main.%s AS SELECT entry.* FROM (SELECT unnest(from_json(%s('%[2]s'), %[4]s)) AS entry)",
			StoresDatabase, view[0], storesFunction, structure))
	}
	return statements
}

func (s *Session) storeRows(ctx context.Context, name string) (any, error) {
	rows := []map[string]any{}
	switch name {
	case "findings":
		for _, f := range s.Findings() {
			rows = append(rows, map[string]any{"id": f.ID, "severity": f.Severity, "content": display.PlainProse(f.Prose()),
				"tags": append([]string{}, f.Tags...), "source": f.Source, "queries": f.SQL(), "created": f.Created})
		}
		return rows, nil
	case "memory":
		if err := s.Memory.Wait(ctx); err != nil {
			return nil, err
		}
		entries, err := s.Memory.Entries()
		for _, e := range entries {
			rows = append(rows, map[string]any{"id": e.ID, "scope": e.Scope(), "category": e.Category,
				"origin": e.Origin, "text": e.Text, "created": e.Created})
		}
		return rows, err
	case "objects":
		return s.Objects(), nil
	}
	return nil, fmt.Errorf("there is no store %q", name)
}
