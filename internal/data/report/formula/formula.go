// Package formula is the language between {{ and }}: references to cells, arithmetic on them, and conditions.
// A model cites in it, a claim is checked in it, and a report is written in it. It runs no query.
package formula

import (
	"strconv"
	"strings"
	"unicode"
)

// The functions. Highest, Lowest, Latest and Earliest are conditions on a cell's place in its column.
const (
	Count     = "count"
	Sum       = "sum"
	Avg       = "avg"
	Min       = "min"
	Max       = "max"
	Abs       = "abs"
	RowNumber = "row"
	Highest   = "highest"
	Lowest    = "lowest"
	Latest    = "latest"
	Earliest  = "earliest"
	Unchanged = "unchanged"
)

// Worded is the format that writes a label as the report's baseline words it.
const Worded = "worded"

// Placeholder is what stands between {{ and }}: a value, or else one of Untraced, Doubt and While.
type Placeholder struct {
	Expr
	// For lists what the row held when the wording was written. A difference is shown beside the value.
	For    []Filter
	Format string
	// Untraced is a number that no query gave.
	Untraced string
	// Doubt is a warning to show at this place.
	Doubt string
	// While lists the conditions under which the placeholder's line is true.
	While []Expr
}

// Expr is an operator or function with its arguments, a constant, or a reference.
type Expr struct {
	Op   string
	Args []Expr
	// Constant is a number, or a text if IsText is set.
	Constant string
	IsText   bool
	Ref
}

// Ref names a variable, a query, or with a column one cell of a query.
type Ref struct {
	Name string
	// Row counts from 1, or back from -1. With no Row and no Where, it is the first row.
	Row   int
	Where []Filter
	// Each means every row in turn: all of them, or those from Row to LastRow.
	Each    bool
	LastRow int
	// Column is a name; if it is empty, Position gives the column's place from 1.
	Column   string
	Position int
}

// Filter says that a column holds a text or, if Ref is set, another value. With no Column, any column may hold it.
type Filter struct {
	Column string
	Text   string
	Ref    *Ref
}

// Call applies an operator or a function.
func Call(op string, args ...Expr) Expr { return Expr{Op: op, Args: args} }

// Number is a constant.
func Number(value float64) Expr { return Expr{Constant: strconv.FormatFloat(value, 'f', -1, 64)} }

// Text is a constant.
func Text(text string) Expr { return Expr{Constant: text, IsText: true} }

// IsRef reports whether the expression is a reference and nothing more.
func (e Expr) IsRef() bool { return e.Op == "" && e.Name != "" }

// IsCell reports whether the reference names a column.
func (r Ref) IsCell() bool { return r.Column != "" || r.Position != 0 }

// IsAggregate reports whether the expression reads a whole column or a range of it.
func (e Expr) IsAggregate() bool { return e.Op == Sum || e.Op == Avg || e.Op == Min || e.Op == Max }

// Map returns the expression with each reference replaced. whole is set for one that an aggregate or a count reads.
func (e Expr) Map(replace func(r Ref, whole bool) Ref) Expr {
	if e.IsRef() {
		return Expr{Ref: replace(e.Ref, false)}
	}
	args := make([]Expr, len(e.Args))
	for i, arg := range e.Args {
		if arg.IsRef() && (e.IsAggregate() || e.Op == Count || e.Op == Unchanged) {
			args[i] = Expr{Ref: replace(arg.Ref, true)}
		} else {
			args[i] = arg.Map(replace)
		}
	}
	e.Args = args
	return e
}

// Refs lists the references from left to right, each before those in its filters.
func (e Expr) Refs() []Ref {
	var all []Ref
	var add func(Ref)
	add = func(r Ref) {
		all = append(all, r)
		for _, f := range r.Where {
			if f.Ref != nil {
				add(*f.Ref)
			}
		}
	}
	e.Map(func(r Ref, _ bool) Ref { add(r); return r })
	return all
}

// Repeats returns the reference by which the expression stands for every row in turn, if it has one.
func (e Expr) Repeats() (each Ref, found bool) {
	e.Map(func(r Ref, whole bool) Ref {
		for _, inner := range (Expr{Ref: r}).Refs() {
			if inner.Each && !whole && !found {
				each, found = inner, true
			}
		}
		return r
	})
	return each, found
}

func (p Placeholder) String() string {
	switch {
	case p.Untraced != "":
		return "untraced " + strconv.Quote(p.Untraced)
	case p.Doubt != "":
		return "doubt " + strconv.Quote(p.Doubt)
	case len(p.While) > 0:
		return "while " + joinExprs(p.While)
	}
	text := p.Expr.String()
	if len(p.For) > 0 {
		text += " for " + joinFilters(p.For)
	}
	if p.Format != "" {
		text += ":" + p.Format
	}
	return text
}

var precedence = map[string]int{"<": 1, "<=": 1, ">": 1, ">=": 1, "=": 1, "~": 1, "+": 2, "-": 2, "*": 3, "/": 3}

func (e Expr) String() string { return e.spell(Ref.String) }

func (e Expr) spell(ref func(Ref) string) string {
	own := precedence[e.Op]
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.spell(ref)
		if inner := precedence[arg.Op]; inner > 0 && (inner < own || inner == own && i > 0) {
			args[i] = "(" + args[i] + ")"
		}
	}
	switch {
	case own > 0:
		return strings.Join(args, " "+e.Op+" ")
	case e.Op == Unchanged && len(args) == 0:
		return e.Op
	case e.Op != "":
		return e.Op + "(" + strings.Join(args, ", ") + ")"
	case e.IsText:
		return strconv.Quote(e.Constant)
	case e.Name == "":
		return e.Constant
	default:
		return ref(e.Ref)
	}
}

func joinExprs(all []Expr) string {
	texts := make([]string, len(all))
	for i, e := range all {
		texts[i] = e.String()
	}
	return strings.Join(texts, ", ")
}

func (r Ref) String() string {
	text := quoteName(r.Name)
	switch {
	case len(r.Where) > 0:
		text += "[" + joinFilters(r.Where) + "]"
	case r.Each && r.LastRow > 0:
		text += "[" + strconv.Itoa(r.Row) + ".." + strconv.Itoa(r.LastRow) + "]"
	case r.Each:
		text += "[*]"
	case r.Row != 0:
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

func joinFilters(filters []Filter) string {
	texts := make([]string, len(filters))
	for i, f := range filters {
		if texts[i] = strconv.Quote(f.Text); f.Ref != nil {
			texts[i] = "$" + f.Ref.String()
		}
		if f.Column != "" {
			texts[i] = quoteName(f.Column) + "=" + texts[i]
		}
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
	return name != "" && !strings.ContainsAny(name[:1], "0123456789") && strings.TrimFunc(name, IsNamePart) == ""
}

// IsNamePart reports whether a name may hold r.
func IsNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
