package magics

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"

	"scaup/display"
	"scaup/internal/data/input"
	"scaup/internal/duck"
	"scaup/internal/sql"
)

// inputs is what the kernel knows of its controls. Variables go by their folded names.
type inputs struct {
	byID map[string]*shownInput
	// parameters holds the SQL of each value that a runner has passed and no %input has met yet.
	parameters map[string]string
	// changes holds those that the user has made and no statement has overruled.
	changes map[string]inputChange
}

func newInputs() inputs {
	return inputs{map[string]*shownInput{}, map[string]string{}, map[string]inputChange{}}
}

type shownInput struct {
	*input.Control
	variable string
	// outputs are the ids of those that show it.
	outputs []string
}

type inputChange struct {
	control *input.Control
	value   *string
	chosen  []*string
	// replaced is what the cells gave the variable, and result what the control did.
	replaced, result duck.Variable
}

func (c *Call) showInput(ctx context.Context, control *input.Control) error {
	form, err := control.Read(ctx, c.DB())
	if err != nil {
		return err
	}
	shown := cmp.Or(c.inputs.byID[form.ID], &shownInput{Control: control, variable: sql.Fold(form.Name)})
	id := uuid.NewString()
	c.inputs.byID[form.ID], shown.outputs = shown, append(shown.outputs, id)
	c.Out.Pin(id, form.Bundle())
	return nil
}

// passToInputs has a parameter win over a default that is yet to be set, and corrects the outputs that show an earlier one.
func (in *Interpreter) passToInputs(ctx context.Context, name, value string, out display.Sink) error {
	in.inputs.parameters[sql.Fold(name)] = value
	for _, shown := range in.inputs.byID {
		if shown.variable != sql.Fold(name) {
			continue
		}
		form, err := shown.Read(ctx, in.DB())
		if err != nil {
			return err
		}
		for _, id := range shown.outputs {
			out.Revise(id, form.Bundle())
		}
	}
	return nil
}

var errUnknownInput = errors.New("run this cell to use the control")

// ReadInput gives a control's output for its variable's present value.
func (in *Interpreter) ReadInput(ctx context.Context, id string) (display.Bundle, error) {
	shown := in.inputs.byID[id]
	if shown == nil {
		return display.Bundle{}, errUnknownInput
	}
	form, err := shown.Read(ctx, in.DB())
	return form.Bundle(), err
}

// SetInput gives a control's variable the value, or the list, that the user has chosen.
func (in *Interpreter) SetInput(ctx context.Context, id string, value *string, chosen []*string) error {
	shown := in.inputs.byID[id]
	if shown == nil {
		return errUnknownInput
	}
	before, err := in.variable(ctx, shown.variable)
	if err == nil {
		err = shown.Set(ctx, in.DB(), value, chosen)
	}
	if err != nil {
		return present(err)
	}
	delete(in.inputs.parameters, shown.variable)
	if earlier, changed := in.inputs.changes[shown.variable]; changed {
		before = earlier.replaced
	}
	now, err := in.variable(ctx, shown.variable)
	in.inputs.changes[shown.variable] = inputChange{shown.Control, value, chosen, before, now}
	return err
}

// variable gives the zero value for one that is not set.
func (in *Interpreter) variable(ctx context.Context, name string) (duck.Variable, error) {
	variables, err := in.DB().Variables(ctx)
	v, _ := variables.Lookup(name)
	return v, err
}

// keepChanges follows each step. The rerun command would undo the very change that it was run for if it
// repeated the statement that sets the default. Any other statement has the last word.
func (in *Interpreter) keepChanges(ctx context.Context) error {
	for name, change := range in.inputs.changes {
		switch now, err := in.variable(ctx, name); {
		// Variables cannot be read in a failed transaction, and cannot be set there either.
		case err != nil || now == change.result:
		case now != change.replaced || !in.DB().Lineage().InRerun():
			delete(in.inputs.changes, name)
		default:
			if err := change.control.Set(ctx, in.DB(), change.value, change.chosen); err != nil {
				return err
			}
		}
	}
	return nil
}
