package duck

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scaup/internal/sql/sqltext"
)

// The guard walks DuckDB's own parse tree, since statement types mislead and merely preparing has effects.
// What it does not know, it refuses.
var (
	queryNodes = []string{"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
	tableKinds = []string{"BASE_TABLE", "TABLE_FUNCTION", "SUBQUERY", "JOIN", "EXPRESSION_LIST", "EMPTY", "PIVOT", "SHOW_REF"}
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

type node = map[string]any

func stringAt(n node, key string) string {
	text, _ := n[key].(string)
	return text
}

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

// ParseTree returns DuckDB's parse tree of one query, as json_serialize_sql gives its node. It runs nothing.
func (db *DB) ParseTree(ctx context.Context, query string) (map[string]any, error) {
	if err := db.enter(ctx, ""); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	return db.parseTree(ctx, query)
}

func (db *DB) parseTree(ctx context.Context, sql string) (node, error) {
	serialized, err := db.query(ctx, "SELECT system.main.json_serialize_sql(?::VARCHAR)", sql)
	if err != nil {
		return nil, err
	}
	var tree struct {
		Kind       string `json:"error_type"`
		Message    string `json:"error_message"`
		Statements []struct {
			Node node `json:"node"`
		} `json:"statements"`
	}
	if err := json.Unmarshal([]byte(serialized.Cells[0][0].Text), &tree); err != nil {
		return nil, refuse("the query could not be checked: %v.", err)
	}
	switch {
	case tree.Kind == "parser":
		return nil, &Error{Kind: "Parser", Message: tree.Message, SQL: sql, Position: -1}
	case len(tree.Statements) == 1:
		return tree.Statements[0].Node, nil
	case sqltext.Has(sqltext.Tokens(sql), "PIVOT"):
		return nil, refuse(onlyQueries + " A PIVOT must list its values: ON column IN ('a', 'b').")
	default:
		return nil, refuse(onlyQueries)
	}
}

func (in *inspection) query(ctx context.Context, sql string) error {
	tree, err := in.db.parseTree(ctx, sql)
	if err != nil {
		return err
	}
	return in.walk(ctx, tree)
}

func (in *inspection) walk(ctx context.Context, value any) error {
	var children []any
	switch v := value.(type) {
	case []any:
		children = v
	case node:
		if err := in.check(ctx, v); err != nil {
			return err
		}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			children = append(children, v[key])
		}
	}
	for _, child := range children {
		if err := in.walk(ctx, child); err != nil {
			return err
		}
	}
	return nil
}

func (in *inspection) check(ctx context.Context, n node) error {
	kind := stringAt(n, "type")
	_, isQuery := n["cte_map"]
	_, hasSample := n["sample"]
	switch {
	case isQuery || strings.HasSuffix(kind, "_NODE"):
		if !slices.Contains(queryNodes, kind) {
			return refuse(onlyQueries)
		}
	case n["function_name"] != nil:
		return in.function(ctx, strings.ToLower(stringAt(n, "function_name")))
	case kind == "BASE_TABLE":
		return in.table(ctx, pathOf(n))
	case kind == "TABLE_FUNCTION":
		call, _ := n["function"].(node)
		return in.tableFunction(ctx, strings.ToLower(stringAt(call, "function_name")), pathOf(call))
	case kind == "SHOW_REF" && n["query"] == nil:
		return checkShow(n)
	case hasSample && !slices.Contains(tableKinds, kind):
		return refuse("a table of the kind %s is not known to be safe.", kind)
	}
	return nil
}

func pathOf(n node) []string {
	qualified, _ := n["qualified_name"].(node)
	parts, _ := qualified["path"].([]any)
	path := make([]string, len(parts))
	for i, part := range parts {
		path[i], _ = part.(string)
	}
	return path
}

func checkShow(n node) error {
	if strings.EqualFold(strings.Trim(stringAt(n, "table_name"), `"`), "tables") {
		return nil
	}
	return refuse("SHOW may only list tables. Use DESCRIBE for a table's columns.")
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
