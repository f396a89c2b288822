package magics

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"scaup/display"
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

func (in *Interpreter) setParameters(ctx context.Context, cell string, out display.Sink) (err error) {
	assignments, injected := injectedAssignments(cell)
	if !injected {
		if assignments, err = pyliteral.Parse(cell); err != nil {
			return err
		}
	}
	passed := injected || strings.HasPrefix(cell, pythonHeading)
	var defaults duck.Variables
	if passed {
		if defaults, err = in.DB().Variables(ctx); err != nil {
			return err
		}
	}
	for _, a := range assignments {
		usualType := ""
		if usual, missing := defaults.Lookup(a.Name); missing == nil && !usual.Null {
			usualType = usual.Type
		}
		if err = in.setParameter(ctx, a.Name, a.SQL, usualType); err == nil && passed {
			err = in.passToInputs(ctx, a.Name, a.SQL, out)
		}
		if err != nil {
			return err
		}
	}
	return in.keepChanges(ctx)
}

// setParameter gives a variable the value of an expression, in the type of its default if it has one.
func (in *Interpreter) setParameter(ctx context.Context, name, value, usualType string) (err error) {
	// scaup run -r spells its value with this cast.
	if usualType != "" && !strings.HasSuffix(value, "'::VARCHAR") {
		value, err = in.DB().CastLike(ctx, value, usualType)
	}
	if unfit, is := errors.AsType[*duck.UnfitError](err); is {
		err = fmt.Errorf("its default is a %s, and %s is not one", usualType, sqltext.Literal(unfit.Text))
	} else if err == nil {
		err = in.DB().Exec(ctx, "SET VARIABLE "+sqltext.Ident(name)+" = "+value)
	}
	if err != nil {
		return fmt.Errorf("the parameter %s: %w", name, err)
	}
	return nil
}
