package magics

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/notebook"
	"scaup/internal/sql/sqltext"
	"scaup/magics/internal/pyliteral"
)

// pythonHeading starts the cell that papermill -l python injects.
const pythonHeading = "# Parameters\n"

// isParameterCell reports whether a cell is Python assignments, or the SQL that a runner injected.
func isParameterCell(cell string) bool {
	_, injected := injectedAssignments(cell)
	return injected || pyliteral.Detect(cell)
}

// injectedAssignments reads a cell that has the runners' heading and nothing but SET VARIABLE.
func injectedAssignments(cell string) (assignments []pyliteral.Assignment, injected bool) {
	if !strings.HasPrefix(cell, notebook.ParametersHeading) {
		return nil, false
	}
	steps, _, err := parseCell(nil, cell)
	for _, s := range steps {
		t := sqltext.Tokens(s.body)
		if len(t) < 5 || !t[0].Is("SET") || !t[1].Is("VARIABLE") || !t[3].Is("=") {
			return nil, false
		}
		assignments = append(assignments, pyliteral.Assignment{Name: t[2].Name(), SQL: s.body[t[4].Start:]})
	}
	return assignments, err == nil
}

func (in *Interpreter) setParameters(ctx context.Context, cell string) (err error) {
	assignments, injected := injectedAssignments(cell)
	if !injected {
		if assignments, err = pyliteral.Parse(cell); err != nil {
			return err
		}
	}
	var defaults duck.Variables
	if injected || strings.HasPrefix(cell, pythonHeading) {
		if defaults, err = in.DB().Variables(ctx); err != nil {
			return err
		}
	}
	for _, a := range assignments {
		value := a.SQL
		// scaup run -r spells its value with this cast.
		if usual, missing := defaults.Lookup(a.Name); missing == nil && !usual.Null && !strings.HasSuffix(value, "'::VARCHAR") {
			value, err = castLike(ctx, in.DB(), value, usual.Type)
		}
		if err == nil {
			err = in.DB().Exec(ctx, "SET VARIABLE "+sqltext.Ident(a.Name)+" = "+value)
		}
		if err != nil {
			return fmt.Errorf("the parameter %s: %w", a.Name, err)
		}
	}
	return nil
}

// castLike returns SQL for a value in its default's type. Nothing is ever rounded or cut: such a value keeps
// its own type or, if it is text, is refused.
func castLike(ctx context.Context, db *duck.DB, value, wanted string) (string, error) {
	found, err := db.Query(ctx, "SELECT typeof(v), v::VARCHAR FROM (SELECT "+value+" AS v)")
	if err != nil {
		return "", err
	}
	own, text := found.Cells[0][0].Text, found.Cells[0][1].Text
	if found.Cells[0][1].Null || own == wanted {
		return value, nil
	}
	// 3.10 is a version where the default is text.
	if typed, isFloat := strings.CutSuffix(value, "'::DOUBLE"); isFloat {
		text = strings.TrimPrefix(typed, "'")
	}
	if wanted == "VARCHAR" {
		if strings.ContainsAny(own, "[(") {
			return value, nil
		}
		return sqltext.Literal(text), nil
	}
	cast := fmt.Sprintf("TRY_CAST(%s AS %s)", value, wanted)
	exact := fmt.Sprintf("TRY_CAST(%s AS %s) = %s", cast, own, value)
	if own == "VARCHAR" {
		// A cast of text would round 2.5 to an integer, and drop the time from a date.
		exact = fmt.Sprintf("%[1]s IS NOT NULL AND coalesce(TRY_CAST(%[1]s::VARCHAR AS DOUBLE) = TRY_CAST(%[2]s AS DOUBLE), "+
			"TRY_CAST(%[1]s::VARCHAR AS TIMESTAMPTZ) = TRY_CAST(%[2]s AS TIMESTAMPTZ), true)", cast, value)
	}
	// An error here means that there is no such cast.
	if fits, err := db.Query(ctx, "SELECT "+exact); err == nil && fits.Cells[0][0].Text == "true" {
		return cast, nil
	}
	switch {
	case strings.HasPrefix(wanted, "DECIMAL") && regexp.MustCompile(`^-?\d+\.\d+$`).MatchString(text):
		// As a literal it is a DECIMAL with as many digits as it needs.
		return text, nil
	case own == "VARCHAR":
		return "", fmt.Errorf("its default is a %s, and %s is not one", wanted, sqltext.Literal(text))
	}
	return value, ctx.Err()
}
