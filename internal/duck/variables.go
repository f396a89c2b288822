package duck

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scaup/internal/sql/sqltext"
	"scaup/internal/text/suggest"
)

// Variable is the value that SET VARIABLE gave a name.
type Variable struct {
	Text, Type string
	Null       bool
}

// Variables are the connection's variables by name.
type Variables map[string]Variable

// Lookup finds a variable as DuckDB does, in any case. Its error suggests a name that exists.
func (vs Variables) Lookup(name string) (Variable, error) {
	for known, v := range vs {
		if strings.EqualFold(known, name) {
			return v, nil
		}
	}
	hint := suggest.Hint(name, slices.Sorted(maps.Keys(vs)))
	if hint == "" {
		hint = fmt.Sprintf(" Set it with SET VARIABLE %s = ...", name)
	}
	return Variable{}, &Error{Message: fmt.Sprintf("There is no variable %s.%s", name, hint), Position: -1}
}

// Variables lists the connection's variables.
func (db *DB) Variables(ctx context.Context) (Variables, error) {
	if err := db.enter(ctx, ""); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	return db.variables(ctx)
}

func (db *DB) variables(ctx context.Context) (Variables, error) {
	if db.catalog.variables != nil && db.catalog.variablesAt == db.Changes() {
		return maps.Clone(db.catalog.variables), nil
	}
	found, err := db.query(ctx, "SELECT name, value, type FROM system.main.duckdb_variables()")
	if err != nil {
		return nil, err
	}
	variables := Variables{}
	for _, row := range found.Cells {
		v := Variable{Text: row[1].Text, Type: strings.Trim(row[2].Text, `"`), Null: row[1].Null}
		// The listing spells a NULL like the text NULL.
		if v.Text == "NULL" {
			probe, err := db.query(ctx, "SELECT system.main.getvariable("+sqltext.Literal(row[0].Text)+") IS NULL")
			if err != nil {
				return nil, err
			}
			v.Null = probe.Cells[0][0].Text == "true"
		}
		variables[row[0].Text] = v
	}
	db.catalog.variables, db.catalog.variablesAt = variables, db.Changes()
	return maps.Clone(variables), nil
}

// resolveVariables checks that each $name in sql is set. DuckDB binds them itself, except in the statements
// that allow no parameter, where they are read by getvariable.
func (db *DB) resolveVariables(ctx context.Context, sql string) (string, error) {
	if !strings.Contains(sql, "$") {
		return sql, nil
	}
	tokens := sqltext.Tokens(sql)
	uses := slices.DeleteFunc(slices.Clone(tokens), func(t sqltext.Token) bool { return t.Kind != sqltext.Variable })
	if len(uses) == 0 || tokens[0].Is("PREPARE") {
		return sql, nil
	}
	// DuckDB would store the view, and then fail on reading it with an internal error.
	if CreatesView(sql) {
		return "", &Error{SQL: sql, Position: uses[0].Start, Message: fmt.Sprintf(
			"A view cannot hold $%s. Write getvariable('%[1]s') to follow the variable, or store the rows with name << QUERY.", uses[0].Name())}
	}
	variables, err := db.variables(ctx)
	if err != nil {
		return "", err
	}
	for _, use := range uses {
		if _, err := variables.Lookup(use.Name()); err != nil {
			return "", &Error{Message: err.Error(), SQL: sql, Position: use.Start}
		}
	}
	if sqltext.Has(tokens, "PIVOT", "UNPIVOT") {
		return inlineVariables(sql), nil
	}
	return sql, nil
}

func inlineVariables(sql string) string {
	return sqltext.Rewrite(sql, func(t sqltext.Token) string {
		if t.Kind == sqltext.Variable {
			return "getvariable(" + sqltext.Literal(t.Name()) + ")"
		}
		return t.Text
	})
}
