// Package guard decides whether SQL from a model, a report or a sandbox is one query that reads the session's
// relations and does nothing else.
//
// It walks DuckDB's own parse tree, since statement types mislead and merely preparing has effects.
// What it does not know, it refuses.
package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/internal/duck/catalog"
	"scaup/internal/sql"
)

var (
	// None of these reaches a file, a setting or SQL in a string.
	allowedTableFunctions = []string{"range", "generate_series", "unnest", "json_each", "json_tree"}
	refusedFunctions      = []string{"nextval", "setval", "setseed", "write_log", "sleep_ms", "pg_sleep",
		"json_serialize_plan", "current_setting", "getenv", "get_block_size"}
)

// maxBytes bounds the SQL whose parse tree, some hundred times larger, is built.
const maxBytes = 256 << 10

// Refusal is the guard's verdict on SQL that may not run. Any other error means that it could not be checked.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return "Refused: " + r.Reason }

func refuse(format string, args ...any) error { return &Refusal{fmt.Sprintf(format, args...)} }

const onlyQueries = "only one query that reads, such as a SELECT, may run here."

// Guard checks statements for one connection, which its caller holds.
type Guard struct {
	Parse   func(context.Context, *sql.Statement) (sql.Query, error)
	Catalog *catalog.Catalog
	// Untrusted picks the views that are checked as if a model had written them, and may be nil.
	// The user has granted what any other view reads.
	Untrusted func(catalog.View) bool
	// RefusedFunctions and AllowedTableFunctions add the connection's own functions to the guard's lists.
	RefusedFunctions, AllowedTableFunctions []string
}

// inspection is one check of one statement, with the views and macros that it reaches.
type inspection struct {
	Guard
	defined catalog.Definitions
	// checked ends the cycles among definitions.
	checked map[string]bool
}

// Check runs none of s.
func (g Guard) Check(ctx context.Context, s *sql.Statement) error {
	if len(s.Text) > maxBytes {
		return refuse("the query is longer than %d KiB.", maxBytes>>10)
	}
	if strings.ContainsRune(s.Text, 0) {
		return refuse("the query holds a NUL character.")
	}
	defined, err := g.Catalog.Definitions(ctx)
	if err != nil {
		return err
	}
	in := &inspection{Guard: g, defined: defined, checked: map[string]bool{}}
	// DuckDB's own macros call functions by bare name, so a macro that takes such a name may run unseen.
	for _, m := range defined.Shadowing {
		if err := in.body(ctx, "macro "+m.Name, m.Body); err != nil {
			return err
		}
	}
	return in.query(ctx, s)
}

func (in *inspection) query(ctx context.Context, s *sql.Statement) error {
	tree, err := in.Parse(ctx, s)
	if errors.Is(err, sql.ErrNotOneQuery) {
		return refuse(onlyQueries)
	}
	sql.Walk(tree, func(n sql.Node) bool {
		if err == nil {
			err = in.node(ctx, n)
		}
		return err == nil
	})
	return err
}

func (in *inspection) node(ctx context.Context, n sql.Node) error {
	switch n := n.(type) {
	case *sql.Unknown:
		if strings.HasSuffix(n.Kind, "_NODE") {
			return refuse(onlyQueries)
		}
		return refuse("a part of the query (%s) is not known to be safe.", n.Kind)
	case *sql.Call:
		return in.function(ctx, sql.Fold(n.Path.Name()))
	case *sql.Window:
		return in.function(ctx, sql.Fold(n.Path.Name()))
	case *sql.Table:
		return in.table(ctx, n.Path)
	case *sql.TableFunction:
		call, ok := n.Function.(*sql.Call)
		if !ok {
			return refuse(onlyQueries)
		}
		return in.tableFunction(ctx, call.Path)
	case *sql.Show:
		if n.Query == nil && !sql.SameName(strings.Trim(n.Path.String(), `"`), "tables") {
			return refuse("SHOW may only list tables. Use DESCRIBE for a table's columns.")
		}
	}
	return nil
}

func (in *inspection) function(ctx context.Context, name string) error {
	if slices.Contains(refusedFunctions, name) || slices.Contains(in.RefusedFunctions, name) {
		return refuse("%s() has effects or reads settings.", name)
	}
	for _, m := range in.defined.MacrosNamed(name) {
		if err := in.body(ctx, "macro "+name, m.Body); err != nil {
			return err
		}
	}
	return nil
}

func (in *inspection) body(ctx context.Context, owner string, s *sql.Statement) error {
	if in.checked[s.Text] {
		return nil
	}
	in.checked[s.Text] = true
	if err := in.query(ctx, s); err != nil {
		return fmt.Errorf("in the %s: %w", owner, err)
	}
	return nil
}
