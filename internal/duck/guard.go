package duck

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
)

// The guard walks DuckDB's own parse tree, since statement types mislead and merely preparing has effects.
// What it does not know, it refuses.
var (
	// None of these reaches a file, a setting or SQL in a string.
	allowedTableFunctions = []string{"range", "generate_series", "unnest", "json_each", "json_tree", feedFunction}
	refusedFunctions      = []string{"nextval", "setval", "setseed", "write_log", "sleep_ms", "pg_sleep",
		"json_serialize_plan", "current_setting", "getenv", "get_block_size"}
)

// maxGuardedBytes bounds the SQL whose parse tree, some hundred times larger, is built.
const maxGuardedBytes = 256 << 10

func refuse(format string, args ...any) error {
	return &Error{Message: "Refused: " + fmt.Sprintf(format, args...), Position: -1}
}

const onlyQueries = "only one query that reads, such as a SELECT, may run here."

// inspection is one check of one statement, with the views and macros that it reaches.
type inspection struct {
	db      *DB
	defined definitions
	// checked ends the cycles among definitions.
	checked map[string]bool
}

func (db *DB) guard(ctx context.Context, sql string) error {
	if len(sql) > maxGuardedBytes {
		return refuse("the query is longer than %d KiB.", maxGuardedBytes>>10)
	}
	if strings.ContainsRune(sql, 0) {
		return refuse("the query holds a NUL character.")
	}
	defined, err := db.loadDefinitions(ctx)
	if err != nil {
		return err
	}
	in := &inspection{db: db, defined: defined, checked: map[string]bool{}}
	// DuckDB's own macros call functions by bare name, so a macro that takes such a name may run unseen.
	for _, name := range slices.Sorted(maps.Keys(defined.macros)) {
		if defined.macros[name][0].shadows {
			if err := in.macro(ctx, name); err != nil {
				return err
			}
		}
	}
	return in.query(ctx, sql)
}

func (in *inspection) query(ctx context.Context, text string) error {
	tree, err := in.db.parseTree(ctx, text)
	if errors.Is(err, sql.ErrNotOneQuery) {
		if sqltext.Has(sqltext.Tokens(text), "PIVOT") {
			return refuse(onlyQueries + " A PIVOT must list its values: ON column IN ('a', 'b').")
		}
		return refuse(onlyQueries)
	}
	sql.Walk(tree, func(n sql.Node) bool {
		if err == nil {
			err = in.check(ctx, n)
		}
		return err == nil
	})
	return err
}

func (in *inspection) check(ctx context.Context, n sql.Node) error {
	switch n := n.(type) {
	case *sql.Unknown:
		if strings.HasSuffix(n.Kind, "_NODE") {
			return refuse(onlyQueries)
		}
		return refuse("a part of the query (%s) is not known to be safe.", n.Kind)
	case *sql.Call:
		return in.function(ctx, n.Name())
	case *sql.Window:
		return in.function(ctx, n.Name())
	case *sql.Table:
		return in.table(ctx, n.Path)
	case *sql.TableFunction:
		call, ok := n.Function.(*sql.Call)
		if !ok {
			return refuse(onlyQueries)
		}
		return in.tableFunction(ctx, call.Name(), call.Path)
	case *sql.Show:
		if n.Query == nil && !strings.EqualFold(strings.Trim(n.Path.Name(), `"`), "tables") {
			return refuse("SHOW may only list tables. Use DESCRIBE for a table's columns.")
		}
	}
	return nil
}

func (in *inspection) function(ctx context.Context, name string) error {
	if slices.Contains(refusedFunctions, name) || slices.Contains(in.db.hooks.functions, name) {
		return refuse("%s() has effects or reads settings.", name)
	}
	return in.macro(ctx, name)
}

func (in *inspection) macro(ctx context.Context, name string) error {
	for _, m := range in.defined.macros[name] {
		if err := in.body(ctx, "macro "+name, m.query); err != nil {
			return err
		}
	}
	return nil
}

func (in *inspection) body(ctx context.Context, owner, query string) error {
	if in.checked[query] {
		return nil
	}
	in.checked[query] = true
	if err := in.query(ctx, query); err != nil {
		return fmt.Errorf("in the %s: %w", owner, err)
	}
	return nil
}
