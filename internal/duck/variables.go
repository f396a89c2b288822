package duck

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scaup/internal/sql"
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
	if err := db.enter(ctx, nil); err != nil {
		return nil, err
	}
	defer db.mu.Unlock()
	return db.listVariables(ctx)
}

func (db *DB) listVariables(ctx context.Context) (Variables, error) {
	if db.variables != nil {
		return maps.Clone(db.variables), nil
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
	db.variables = variables
	return maps.Clone(variables), nil
}

// resolveVariables checks that each $name in s is set. DuckDB binds them itself, except in the statements
// that allow no parameter, where they are read by getvariable.
func (db *DB) resolveVariables(ctx context.Context, s *sql.Statement) (*sql.Statement, error) {
	uses := s.Parameters()
	if len(uses) == 0 || s.Begins("PREPARE") {
		return s, nil
	}
	// DuckDB would store the view, and then fail on reading it with an internal error.
	if s.CreatesView() {
		return nil, &Error{SQL: s.Text, Position: uses[0].Start, Message: fmt.Sprintf(
			"A view cannot hold $%s. Write getvariable('%[1]s') to follow the variable, or store the rows with name << QUERY.", uses[0].Name())}
	}
	variables, err := db.listVariables(ctx)
	if err != nil {
		return nil, err
	}
	for _, use := range uses {
		if _, err := variables.Lookup(use.Name()); err != nil {
			return nil, &Error{Message: err.Error(), SQL: s.Text, Position: use.Start}
		}
	}
	return inlineIfPivot(s), nil
}

func inlineIfPivot(s *sql.Statement) *sql.Statement {
	if len(s.Parameters()) > 0 && s.Has("PIVOT", "UNPIVOT", "PIVOT_WIDER", "PIVOT_LONGER") {
		return sql.Analyze(inlineVariables(s.Text))
	}
	return s
}

func inlineVariables(text string) string {
	return sqltext.Rewrite(text, func(t sqltext.Token) string {
		if t.Kind == sqltext.Variable {
			return "getvariable(" + sqltext.Literal(t.Name()) + ")"
		}
		return t.Text
	})
}
