package magics

import (
	"context"
	"strings"

	"scaup/internal/data/input"
	"scaup/internal/sql"
	"scaup/internal/stale"
)

var inputMagic = Magic{
	Name:    "input",
	Usage:   "%input NAME",
	Summary: "Show a control for a variable in JupyterLab, and its value elsewhere.",
	Help: "The variable's type chooses the control: a checkbox, a date, a number or text. A change sets the variable and marks what depends on it. " +
		"A variable that is not set starts at the first choice or the minimum, and a parameter of a run wins over any default.",
	Flags: []Flag{
		{Name: "choices", Value: "RELATION", Help: "Offer the values of a column as a list, or as checkboxes if the variable is a list."},
		{Name: "column", Value: "COLUMN", Help: "Which column that is. The default is the one called NAME, or else the first."},
		{Name: "min", Value: "VALUE", Help: "The least number or date. With --max, a number gets a slider."},
		{Name: "max", Value: "VALUE", Help: "The greatest number or date."},
		{Name: "step", Value: "NUMBER", Help: "How far the slider or an arrow key moves."},
		{Name: "label", Value: "TEXT", Help: "What to call it, in place of NAME."},
	},
	Run: runInput,
}

func runInput(ctx context.Context, c *Call) error {
	spec, err := c.inputSpec(ctx)
	if err != nil {
		return err
	}
	db, variable := c.DB(), sql.Fold(spec.Name)
	parameter, passed := c.inputs.parameters[variable]
	own := db.Lineage().MadeBefore(stale.Object{Kind: stale.Variable, Name: spec.Name})
	v, err := c.variable(ctx, spec.Name)
	if err != nil {
		return err
	}
	// A parameter with no default above it has only the type that it looks like.
	spec.Provisional = own || passed && v.Type == "VARCHAR"
	control, err := input.New(ctx, db, spec)
	// A value that is taken from the choices goes out of date with them.
	db.Lineage().DeclareReads()
	switch {
	case err != nil:
	case passed:
		delete(c.inputs.parameters, variable)
		err = c.setParameter(ctx, spec.Name, parameter, control.Type())
	case v.Type == "":
		err = control.Reset(ctx, db)
	case own:
		err = c.renew(ctx, control)
	}
	if err != nil {
		return err
	}
	db.NoteControl(spec.Name)
	return c.showInput(ctx, control)
}

func (c *Call) inputSpec(ctx context.Context) (spec input.Spec, err error) {
	switch {
	case len(c.Args) != 1 || strings.Trim(c.Args[0], "$") == "" || strings.Contains(c.Args[0], "="):
		return spec, c.Misuse("name one variable. Its default goes on the line before, as in SET VARIABLE top = 10")
	case c.Has("choices") && (c.Has("min") || c.Has("max") || c.Has("step")):
		return spec, c.Misuse("--choices does not go with --min, --max or --step")
	case c.Has("column") && !c.Has("choices"):
		return spec, c.Misuse("--column needs --choices")
	}
	spec = input.Spec{Name: strings.TrimPrefix(c.Args[0], "$"), Label: c.Flag("label"), Column: c.Flag("column"),
		Min: c.Flag("min"), Max: c.Flag("max"), Step: c.Flag("step")}
	if c.Has("choices") {
		if spec.Choices, err = c.relation(ctx, c.Flag("choices")); err != nil && strings.Contains(c.Flag("choices"), ",") {
			return spec, c.Misuse("--choices names a table or a view. Store the list first, as in kinds << VALUES ('sun'), ('rain')")
		}
	}
	return spec, err
}

// renew sets a variable again that only this cell makes, so that the cell stays its source. The user's choice
// is kept while it is on offer, which it may not be once another control has narrowed the list.
func (c *Call) renew(ctx context.Context, control *input.Control) error {
	now, err := control.Read(ctx, c.DB())
	if err != nil {
		return err
	}
	if now.Warning != "" {
		delete(c.inputs.changes, sql.Fold(now.Name))
		return control.Reset(ctx, c.DB())
	}
	return control.Set(ctx, c.DB(), now.Value, now.Chosen)
}
