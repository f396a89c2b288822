package input

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

// Read gives the control with its variable's present value.
func (c *Control) Read(ctx context.Context, db *duck.DB) (display.Input, error) {
	form := c.form
	variables, err := db.Variables(ctx)
	if err != nil {
		return form, err
	}
	v, err := variables.Lookup(form.Name)
	if err != nil || v.Null {
		return form, err
	}
	form.Value = &v.Text
	values := []*string{form.Value}
	if form.Control == display.CheckboxesControl && strings.HasSuffix(v.Type, "]") {
		found, err := db.Query(ctx, "SELECT unnest(CAST(? AS VARCHAR[]))", v.Text)
		if err != nil {
			return form, err
		}
		form.Chosen = firstColumn(found)
		values = form.Chosen
	}
	for _, value := range values {
		if value != nil && c.choiceType != "" && !c.offers(value) {
			c.respell(ctx, db, value)
		}
		if err := c.check(value); err != nil {
			form.Warning = cmp.Or(form.Warning, err.Error()+".")
		}
	}
	return form, ctx.Err()
}

// respell finds a choice that is the same value in another type, as 1.50 is for 1.5.
func (c *Control) respell(ctx context.Context, db *duck.DB, value *string) {
	cast, err := db.CastLike(ctx, sqltext.Literal(*value), c.choiceType)
	if err != nil {
		return
	}
	if found, err := db.Query(ctx, "SELECT "+cast); err == nil && c.offers(&found.Cells[0][0].Text) {
		*value = found.Cells[0][0].Text
	}
}

// check says why the control could not give a value.
func (c *Control) check(value *string) error {
	switch {
	case c.choiceType != "" && !c.offers(value):
		return errors.New(display.Value(value) + " is not among the choices")
	case c.choiceType == "" && value != nil && c.form.Min+c.form.Max != "":
		return c.checkRange(*value)
	}
	return nil
}

// Reset gives the variable the first value that the control offers.
func (c *Control) Reset(ctx context.Context, db *duck.DB) error {
	switch bound := cmp.Or(c.form.Min, c.form.Max); {
	case bound != "":
		return c.Set(ctx, db, &bound, nil)
	case c.form.Control == display.CheckboxesControl:
		return c.Set(ctx, db, nil, nil)
	case len(c.form.Choices) == 0:
		return errors.New("there are no choices, so " + c.form.Name + " has no value. Add rows to the relation, or give it one with SET VARIABLE")
	default:
		return c.Set(ctx, db, c.form.Choices[0], nil)
	}
}

// Set binds a value to the variable or, for checkboxes, the list of those chosen. Nothing is rounded.
func (c *Control) Set(ctx context.Context, db *duck.DB, value *string, chosen []*string) error {
	values := []*string{value}
	if c.form.Control == display.CheckboxesControl {
		values = chosen
	}
	args := make([]any, len(values))
	for i, v := range values {
		if err := c.check(v); err != nil {
			return err
		}
		if v != nil {
			args[i] = *v
		}
	}
	expression := "CAST([" + strings.TrimSuffix(strings.Repeat("?::VARCHAR,", len(args)), ",") + "] AS " + c.choiceType + "[])"
	if c.form.Control != display.CheckboxesControl {
		typ, err := c.typeFor(ctx, db, value)
		if err != nil {
			return err
		}
		expression = "CAST(? AS " + typ + ")"
	}
	return db.Exec(ctx, "SET VARIABLE "+sqltext.Ident(c.form.Name)+" = "+expression, args...)
}

// typeFor is the usual type, or one that holds the value where that would not, as DECIMAL(2,1) does not hold 0.55.
func (c *Control) typeFor(ctx context.Context, db *duck.DB, value *string) (string, error) {
	if value == nil || c.usual == c.choiceType || c.usual == "VARCHAR" {
		return c.usual, nil
	}
	literal := sqltext.Literal(*value)
	if c.choiceType == "" && isNumber(c.usual) {
		number, err := c.position(*value)
		switch {
		case err != nil:
			return "", err
		case c.whole && !number.IsInt():
			return "", errors.New(*value + " is not a whole number")
		case c.usual == "DOUBLE" || c.usual == "FLOAT":
			return c.usual, nil
		}
		literal = *value
	}
	cast, err := db.CastLike(ctx, literal, c.usual)
	if _, unfit := errors.AsType[*duck.UnfitError](err); unfit && c.choiceType != "" {
		return c.choiceType, nil
	} else if err != nil {
		return "", err
	}
	found, err := db.Query(ctx, "SELECT typeof("+cast+")")
	if err != nil {
		return "", err
	}
	return found.Cells[0][0].Text, nil
}
