package sql

import (
	"errors"
	"slices"
	"strings"
)

// placeholder stands in for the values of a PIVOT that does not list them.
const placeholder = "7357420198336451"

// Parse returns the tree of the statement if it is one query, or else ErrNotOneQuery or a *SyntaxError.
// serialize calls DuckDB's json_serialize_sql.
//
// DuckDB has no tree for a PIVOT that takes its values from the data, since it runs a statement to find them first.
// Such a query is parsed with a placeholder for each list, and that PivotColumn's In is empty or holds the subquery.
func (s *Statement) Parse(serialize func(text string) (string, error)) (Query, error) {
	parse := func(text string) (Query, error) {
		serialized, err := serialize(text)
		if err != nil {
			return nil, err
		}
		return Decode(serialized)
	}
	tree, err := parse(s.Text)
	if !errors.Is(err, ErrNotOneQuery) || strings.Contains(s.Text, placeholder) {
		return tree, err
	}
	text, lists := s.withPivotLists()
	if lists == 0 {
		return nil, ErrNotOneQuery
	}
	tree, err = parse(text)
	if _, syntax := errors.AsType[*SyntaxError](err); err != nil && !syntax {
		return nil, err
	}
	// If each placeholder is found in a list, nothing else in the text was changed, whatever the lexer made of it.
	if err != nil || removePlaceholders(tree) != lists {
		return nil, ErrNotOneQuery
	}
	return tree, nil
}

func removePlaceholders(tree Query) (removed int) {
	for _, column := range All[*PivotColumn](tree) {
		if len(column.In) == 0 {
			continue
		}
		if first, ok := column.In[0].Expr.(*Constant); ok && first.Text == placeholder {
			column.In = column.In[1:]
			removed++
		}
	}
	return removed
}

// FindsPivotValues reports whether a PIVOT takes its columns from the data, so that even binding the statement reads rows.
func (s *Statement) FindsPivotValues() bool {
	_, lists := s.withPivotLists()
	return lists > 0
}

type insertion struct {
	offset int
	text   string
}

// withPivotLists gives each item of a PIVOT's ON a list of values, and counts the lists that it has added.
func (s *Statement) withPivotLists() (text string, lists int) {
	var insertions []insertion
	for i, t := range s.Tokens() {
		if !t.Is("PIVOT", "PIVOT_WIDER") {
			continue
		}
		for _, item := range s.pivotItems(i) {
			first, last := item[0], item[1]
			in := s.find(first, last, "IN")
			switch {
			case in < 0:
				insertions = append(insertions, insertion{s.tokens[first].Start, " ("}, insertion{s.tokens[last].End, ") IN (" + placeholder + ") "})
			case s.Token(in+1).Is("(") && s.Token(in+2).Is(queryVerbs...):
				insertions = append(insertions, insertion{s.tokens[in+1].Start, "(" + placeholder + ", "}, insertion{s.tokens[last].End, ")"})
			}
		}
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return a.offset - b.offset })
	var out strings.Builder
	done := 0
	for _, in := range insertions {
		out.WriteString(s.Text[done:in.offset] + in.text)
		done = in.offset
	}
	return out.String() + s.Text[done:], len(insertions) / 2
}

// find returns the index of a word between first and last, outside brackets and CASE, or -1.
func (s *Statement) find(first, last int, word string) int {
	cases := 0
	for i := first; i <= last; i = s.skip(i) {
		switch t := s.Token(i); {
		case t.Is("CASE"):
			cases++
		case t.Is("END"):
			cases--
		case t.Is(word) && cases == 0:
			return i
		}
	}
	return -1
}

// pivotItems returns the first and last token of each item in the ON of the PIVOT at an index.
func (s *Statement) pivotItems(pivot int) (items [][2]int) {
	first := s.pivotOn(pivot) + 1
	for i := first; first > 0; i = s.skip(i) {
		ends := s.endsPivot(i) || s.Token(i).Is("USING")
		if (ends || s.Token(i).Is(",")) && first < i {
			items, first = append(items, [2]int{first, i - 1}), i+1
		}
		if ends {
			break
		}
	}
	return items
}

// pivotOn returns the index of the ON that belongs to no join of the PIVOT's source, or -1.
func (s *Statement) pivotOn(pivot int) int {
	// The standard's form, t PIVOT (sum(x) FOR y IN (...)), always has its list.
	if s.Token(pivot+1).Is("(") && s.find(pivot+2, s.Closer(pivot+1), "FOR") >= 0 {
		return -1
	}
	awaiting, needsNone := 0, false
	for i := pivot + 1; !s.endsPivot(i); i = s.skip(i) {
		switch t := s.tokens[i]; {
		case t.Is("CROSS", "NATURAL", "POSITIONAL"):
			needsNone = true
		case t.Is("JOIN"):
			if !needsNone {
				awaiting++
			}
			needsNone = false
		case t.Is("ON", "USING") && awaiting > 0:
			awaiting--
		case t.Is("ON"):
			return i
		}
	}
	return -1
}

func (s *Statement) endsPivot(i int) bool {
	t := s.Token(i)
	return i >= len(s.tokens) || closes(t) || t.Is(";", "GROUP", "ORDER", "LIMIT", "OFFSET", "UNION", "EXCEPT", "INTERSECT", "PIVOT", "PIVOT_WIDER")
}
