package formula

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"scaup/display"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

// closeShare is how far apart the two sides of ~ may be.
const closeShare = 0.03

// Check tests a condition. If it does not hold, it returns the facts that contradict it, for a reader.
func (s *Scope) Check(e Expr) (facts string, err error) {
	if precedence[e.Op] != 1 {
		return s.checkPlace(e)
	}
	var sides [2]Value
	for i := range sides {
		if sides[i], err = s.Eval(e.Args[i]); err != nil {
			return "", err
		}
	}
	if holds(e.Op, sides[0].Cell, sides[1].Cell) {
		return "", nil
	}
	if e.Op == "=" && e.Args[1].IsText {
		return fmt.Sprintf("this was written of %s, and %s is now %s", briefText(sides[1].Cell), cmp.Or(sides[0].Column.Name, e.Args[0].String()), briefText(sides[0].Cell)), nil
	}
	var all []string
	for i, side := range e.Args {
		if len(side.Refs()) > 0 {
			all = append(all, s.Describe(side)+" is "+Brief(sides[i].Cell))
		}
	}
	return cmp.Or(strings.Join(all, ", and "), e.String()+" is false"), nil
}

func holds(op string, a, b table.Cell) bool {
	if a.Null || b.Null {
		return false
	}
	order := compare(a, b)
	if op == "~" {
		x, y := a.Float(), b.Float()
		return order == 0 || math.Abs(x-y) <= closeShare*max(math.Abs(x), math.Abs(y))
	}
	return order < 0 && op[0] == '<' || order > 0 && op[0] == '>' || order == 0 && strings.HasSuffix(op, "=")
}

// compare orders numbers by value, and dates and all else by their text.
func compare(a, b table.Cell) int {
	if x, y := a.Float(), b.Float(); !math.IsNaN(x) && !math.IsNaN(y) {
		return cmp.Compare(x, y)
	}
	return cmp.Compare(a.Text, b.Text)
}

// checkPlace tests highest(cell), highest(cell, 2) for the second highest, and highest(cell, "region") among
// the rows of the same region. Rows that tie share their places.
func (s *Scope) checkPlace(e Expr) (string, error) {
	if !slices.Contains([]string{Highest, Lowest, Latest, Earliest}, e.Op) {
		return "", fmt.Errorf("%s cannot be checked here", e)
	}
	at, t, err := s.Resolve(e.Args[0].Ref)
	if err != nil {
		return "", err
	}
	place, groups := 1, []int(nil)
	for _, arg := range e.Args[1:] {
		if arg.IsText {
			column, err := columnOf(at.Name, t, arg.Constant, 0)
			if err != nil {
				return "", err
			}
			groups = append(groups, column)
		} else if place, err = strconv.Atoi(arg.Constant); err != nil || place < 1 {
			return "", fmt.Errorf("%s needs a place that counts from 1, or the quoted name of a column to group by", e)
		}
	}
	column := at.Position - 1
	rows := Ranked(t, column, e.Op == Highest || e.Op == Latest)
	rows = slices.DeleteFunc(rows, func(row int) bool {
		return slices.ContainsFunc(groups, func(g int) bool { return t.Cells[row][g] != t.Cells[at.Row-1][g] })
	})
	own := t.Cells[at.Row-1][column]
	if place > len(rows) || own.Null {
		return s.Describe(e.Args[0]) + " has no such place", nil
	}
	holder := t.Cells[rows[place-1]][column]
	if compare(own, holder) == 0 {
		return "", nil
	}
	facts := fmt.Sprintf("the %s%s %s is %s", ordinal(place), e.Op, t.Columns[column].Name, Brief(holder))
	if label := RowLabel(t, rows[place-1], column); label != "" {
		facts += ", for " + label
	}
	return facts, nil
}

// Ranked returns the rows, from 0, in the order of a column. It leaves out NULLs, and a row that totals the others.
func Ranked(t *table.Table, column int, descending bool) []int {
	var rows []int
	for i, row := range t.Cells {
		if !row[column].Null && !IsTotal(t, i) {
			rows = append(rows, i)
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int {
		if descending {
			a, b = b, a
		}
		return compare(t.Cells[a][column], t.Cells[b][column])
	})
	return rows
}

// IsTotal reports whether the first or last row is labelled as ROLLUP or a UNION labels the total of the others.
func IsTotal(t *table.Table, row int) bool {
	if len(t.Cells) < 3 || row != 0 && row != len(t.Cells)-1 {
		return false
	}
	first, _, _ := strings.Cut(strings.ToLower(t.Cells[row][0].Text), " ")
	return t.Cells[row][0].Null || slices.Contains([]string{"total", "grand", "all", "overall"}, first)
}

func ordinal(place int) string {
	if names := []string{"", "second ", "third ", "fourth ", "fifth "}; place <= len(names) {
		return names[place-1]
	}
	return "no. " + strconv.Itoa(place) + " "
}

// Describe names a value for a reader: "total for North".
func (s *Scope) Describe(e Expr) string {
	whole := e.Map(func(r Ref, whole bool) Ref {
		r.Each = r.Each || whole
		return r
	})
	return whole.spell(func(r Ref) string {
		t, err := s.Table(r.Name)
		if !r.IsCell() || err != nil {
			return r.Name
		}
		column, err := columnOf(r.Name, t, r.Column, r.Position)
		if err != nil {
			return r.String()
		}
		if at, _, err := s.Resolve(r); err == nil && !r.Each {
			if label := RowLabel(t, at.Row-1, column); label != "" {
				return t.Columns[column].Name + " for " + label
			}
		}
		return t.Columns[column].Name
	})
}

// RowLabel names a row by as few of its leading cells as tell it from the others, less one column.
func RowLabel(t *table.Table, row, except int) string {
	const most = 3
	var labels []string
	alike := t.Cells
	for column := 0; column < len(t.Columns) && len(alike) > 1 && len(labels) < most; column++ {
		own := t.Cells[row][column]
		alike = slices.DeleteFunc(slices.Clone(alike), func(other []table.Cell) bool { return other[column] != own })
		if label := briefText(own); column != except {
			// A bare 7 says nothing, and a year speaks for itself.
			if t.Columns[column].Numeric() && len(label) != len("2025") {
				label = t.Columns[column].Name + " " + label
			}
			labels = append(labels, label)
		}
	}
	return strings.Join(labels, ", ")
}

// Brief writes a value for a message: a number to a few digits, and a text cut short.
func Brief(c table.Cell) string {
	if format := ReadableFormat(c.Text); format != "" && !c.Null {
		text, _ := Value{Cell: c}.Format(format) // It is a number.
		return text
	}
	return briefText(c)
}

func briefText(c table.Cell) string {
	const longest = 60
	return display.Ellipsis(strings.TrimSuffix(c.TextOrNull(), " 00:00:00"), longest)
}

// ReadableFormat returns a format in which a number reads well: with thousands marks, and with the
// decimals that it has or, if those are many, a few. It returns "" for what is no number.
func ReadableFormat(text string) string {
	value := math.Abs(table.Cell{Text: text}.Float())
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return ""
	}
	_, fraction, _ := strings.Cut(text, ".")
	places := len(fraction)
	switch {
	case fraction == "0":
		places = 0
	case places > 2 && value > 0 || strings.ContainsAny(text, "eE"):
		// Three digits of a small number are significant.
		places = min(max(2, 2-int(math.Floor(math.Log10(value)))), 20)
		if !strings.ContainsAny(text, "eE") {
			places = min(places, len(fraction))
		}
	}
	return cellfmt.Number{Group: ",", Places: places}.String()
}
