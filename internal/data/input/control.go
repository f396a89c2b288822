// Package input makes the controls of %input, and sets their variables.
package input

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
	"scaup/internal/text/suggest"
)

// maxChoices bounds what is saved in the notebook, and what anyone would scroll through.
const maxChoices = 1000

// Spec is what %input was asked for.
type Spec struct {
	Name, Label string
	// Choices is SQL that can follow FROM, and Column the one to take from it.
	Choices, Column string
	Min, Max, Step  string
	// Provisional is set if no cell has chosen the variable's type, so that the flags may.
	Provisional bool
}

// Control is a way to set one variable.
type Control struct {
	form display.Input
	// usual is the type that each value gets if it fits unrounded. choiceType is that of the choices, if there are any.
	usual, choiceType string
	// whole is set if only whole numbers will do.
	whole bool
}

// New chooses a control by the variable's type, or by the flags if it has none yet.
func New(ctx context.Context, db *duck.DB, spec Spec) (*Control, error) {
	variables, err := db.Variables(ctx)
	if err != nil {
		return nil, err
	}
	c := &Control{form: display.Input{Name: spec.Name, Label: cmp.Or(spec.Label, spec.Name)}}
	v, missing := variables.Lookup(spec.Name)
	if v.Type != "NULL" {
		c.usual = v.Type
	}
	switch bounded := spec.Min+spec.Max+spec.Step != ""; {
	case spec.Choices != "":
		err = c.offer(ctx, db, spec, v.Null)
	case missing != nil && spec.Min+spec.Max == "":
		err = missing
	case bounded || isNumber(c.usual) || c.usual == "DATE":
		err = c.bound(spec)
	case strings.HasPrefix(c.usual, "ENUM("):
		spec.Choices, spec.Column = "unnest(enum_range(NULL::"+strings.TrimSuffix(c.usual, "[]")+"))", ""
		err = c.offer(ctx, db, spec, v.Null)
	case c.usual == "BOOLEAN":
		c.form.Control = display.CheckboxControl
	default:
		c.form.Control, c.usual = display.TextControl, cmp.Or(c.usual, "VARCHAR")
	}
	if err != nil {
		return nil, err
	}
	// With no chance in the id, an unchanged notebook is saved unchanged.
	definition, err := json.Marshal([]any{c.form, c.usual, c.choiceType})
	c.form.ID = fmt.Sprintf("%.8x", sha256.Sum256(definition))
	return c, err
}

func isNumber(typ string) bool { return table.Column{Type: typ}.Numeric() }

// offer makes c a list of a column's values. A variable that is NULL, which often stands for all, can be so again.
func (c *Control) offer(ctx context.Context, db *duck.DB, spec Spec, null bool) error {
	column, err := choiceColumn(ctx, db, spec)
	if err != nil {
		return err
	}
	// A relation that lists each value once has an order of its own. In one that repeats them, the order is chance.
	found, err := db.Query(ctx, fmt.Sprintf(`SELECT v FROM (SELECT %s AS v, row_number() OVER () AS n FROM %s) GROUP BY v
		ORDER BY CASE WHEN max(count(*)) OVER () = 1 THEN min(n) END, v NULLS LAST LIMIT %d`, sqltext.Ident(column), spec.Choices, maxChoices+1))
	if err != nil {
		return err
	}
	if len(found.Cells) > maxChoices {
		return fmt.Errorf("the column %s has more than %d different values, which is too many for a list. Narrow it down, or leave out --choices and type the value", column, maxChoices)
	}
	c.form.Control, c.form.Choices, c.choiceType = display.ListControl, firstColumn(found), found.Columns[0].Type
	c.usual = cmp.Or(c.usual, c.choiceType)
	if strings.HasSuffix(c.usual, "[]") && !strings.HasSuffix(c.choiceType, "]") {
		c.form.Control = display.CheckboxesControl
	} else if null && !c.offers(nil) {
		c.form.Choices = slices.Insert(c.form.Choices, 0, nil)
	}
	return nil
}

// choiceColumn is the column that was asked for, or else the one with the variable's name, or else the first.
func choiceColumn(ctx context.Context, db *duck.DB, spec Spec) (string, error) {
	columns, err := db.Columns(ctx, "FROM "+spec.Choices)
	if err != nil {
		return "", err
	}
	var names []string
	for _, column := range columns {
		if strings.EqualFold(column.Name, cmp.Or(spec.Column, spec.Name)) {
			return column.Name, nil
		}
		names = append(names, column.Name)
	}
	if spec.Column != "" {
		return "", fmt.Errorf("%s has no column %s.%s", spec.Choices, spec.Column,
			cmp.Or(suggest.Hint(spec.Column, names), " Its columns are "+strings.Join(names, ", ")+"."))
	}
	return names[0], nil
}

func firstColumn(t *table.Table) []*string {
	values := make([]*string, len(t.Cells))
	for i, row := range t.Cells {
		if !row[0].Null {
			values[i] = &row[0].Text
		}
	}
	return values
}

func (c *Control) offers(value *string) bool {
	return slices.ContainsFunc(c.form.Choices, func(choice *string) bool {
		return choice == value || choice != nil && value != nil && *choice == *value
	})
}

// Type is the one that the control gives its variable.
func (c *Control) Type() string { return c.usual }
