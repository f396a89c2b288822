package report

import (
	"strconv"
	"strings"
	"unicode"
)

// Placeholder is what stands between {{ and }}.
type Placeholder struct {
	Ref
	// Count asks for the number of rows of the query.
	Count bool
	// Untraced is a number that no query gave. If it is set, nothing else is.
	Untraced string
	// For lists what the row held when the wording was written. A difference is shown beside the value.
	For    []Condition
	Format string
}

// Ref names a variable, a query, or with a column one cell of a query.
type Ref struct {
	Name string
	// Row counts from 1, or back from -1. With no Row and no Where, it is the first row.
	Row   int
	Where []Condition
	// Column is a name; if it is empty, Position gives the column's place from 1.
	Column   string
	Position int
}

// Condition says that a column holds a text or, if Ref is set, another value.
type Condition struct {
	Column string
	Text   string
	Ref    *Ref
}

// IsCell reports whether the reference is to one cell.
func (r Ref) IsCell() bool { return r.Column != "" || r.Position != 0 }

func (p Placeholder) String() string {
	if p.Untraced != "" {
		return "untraced " + strconv.Quote(p.Untraced)
	}
	text := p.Ref.String()
	if p.Count {
		text = "count(" + text + ")"
	}
	if len(p.For) > 0 {
		text += " for " + joinConditions(p.For)
	}
	if p.Format != "" {
		text += ":" + p.Format
	}
	return text
}

func (r Ref) String() string {
	text := quoteName(r.Name)
	if len(r.Where) > 0 {
		text += "[" + joinConditions(r.Where) + "]"
	} else if r.Row != 0 {
		text += "[" + strconv.Itoa(r.Row) + "]"
	}
	if r.Position != 0 {
		return text + "." + strconv.Itoa(r.Position)
	}
	if r.Column != "" {
		return text + "." + quoteName(r.Column)
	}
	return text
}

func joinConditions(conditions []Condition) string {
	texts := make([]string, len(conditions))
	for i, c := range conditions {
		value := strconv.Quote(c.Text)
		if c.Ref != nil {
			value = "$" + c.Ref.String()
		}
		texts[i] = quoteName(c.Column) + "=" + value
	}
	return strings.Join(texts, ", ")
}

func quoteName(name string) string {
	if IsName(name) {
		return name
	}
	return strconv.Quote(name)
}

// IsName reports whether a query may be called name.
func IsName(name string) bool {
	return name != "" && !strings.ContainsAny(name[:1], "0123456789") && strings.TrimFunc(name, isNamePart) == ""
}

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
