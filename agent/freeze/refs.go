package freeze

import (
	"slices"
	"strings"

	"scaup/internal/data/report/formula"
)

// column completes a reference to a row with a column, by its name where that is safe.
func (q *query) column(row formula.Ref, column int) formula.Ref {
	// A column with no alias is named by its expression, whose constants may be replaced.
	if name := q.result.Columns[column].Name; q.result.Nameable(column) && (formula.IsName(name) || !strings.ContainsAny(name, "'0123456789")) {
		row.Column, row.Position = name, 0
	} else {
		row.Column, row.Position = "", column+1
	}
	return row
}

// binding is how one line refers to rows.
type binding struct {
	*freezer
	// follows is set if the line's leaders follow the data.
	follows bool
	// each is the reference by which the line repeats, for the row that it was written for.
	each    formula.Ref
	eachOf  *query
	eachRow int
	// unkeyed is set once a row could be referred to by its place alone.
	unkeyed bool
}

// bind rewrites an expression that refers to cells by their place in the answer's results.
func (b *binding) bind(e formula.Expr) formula.Expr {
	return e.Map(func(ref formula.Ref, whole bool) formula.Ref {
		q := b.query(ref.Name)
		if ref.Name = q.name; !whole && ref.Position > 0 && ref.Row > 0 {
			return q.column(b.row(q, ref.Row-1), ref.Position-1)
		}
		if ref.Position > 0 {
			return q.column(ref, ref.Position-1)
		}
		return ref
	})
}

// row refers to a row so that fresh data gives the one that the prose names.
func (b *binding) row(q *query, row int) formula.Ref {
	if q == b.eachOf && row == b.eachRow {
		return b.each
	}
	if len(q.result.Table.Cells) == 1 {
		return formula.Ref{Name: q.name}
	}
	key := q.result.KeyOf(row)
	if key == nil {
		b.unkeyed = true
		return placed(q.name, row+1)
	}
	for i, part := range key {
		l, followed := b.leaders[part.Text]
		variable, isVariable := b.variables[part.Text]
		switch {
		case b.eachOf != nil && b.eachOf != q && b.eachColumn(part.Text) >= 0:
			key[i].Ref = new(b.eachOf.column(b.each, b.eachColumn(part.Text)))
		case isVariable:
			key[i].Ref = &formula.Ref{Name: variable}
		case followed && b.follows && l.query == q && l.row == row:
			return l.at
		case followed && b.follows:
			key[i].Ref = new(l.ref())
		}
	}
	return formula.Ref{Name: q.name, Where: key}
}

// eachColumn returns the key column in which the repeated row has a label, or -1.
func (b *binding) eachColumn(label string) int {
	for _, j := range b.eachOf.result.Key {
		if b.eachOf.result.Table.Cells[b.eachRow][j].Text == label {
			return j
		}
	}
	return -1
}

// use notes that the report needs the queries that a reference names.
func (f *freezer) use(ref formula.Ref) {
	for _, inner := range (formula.Expr{Ref: ref}).Refs() {
		for _, q := range f.queries {
			q.used = q.used || inner.Name == q.name
			for j := 0; q.result != nil && strings.HasPrefix(inner.Name, q.name+"_by_") && j < 2*len(q.result.Columns); j++ {
				if o := (order{j / 2, j%2 == 0}); inner.Name == q.sortedName(o) && !slices.Contains(q.sorted, o) {
					q.used, q.sorted = true, append(q.sorted, o)
				}
			}
		}
	}
}
