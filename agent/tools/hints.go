package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/agent"
	"scaup/internal/duck"
	"scaup/internal/duck/catalog"
	"scaup/internal/sql"
	"scaup/internal/text/suggest"
)

// withColumns adds to an error about a name what each wrong name may stand for, and the columns of the query's
// tables. DuckDB stops at the first wrong name, and small models otherwise send the same query again.
func withColumns(ctx context.Context, t *agent.Turn, query string, err error) error {
	failure, ok := errors.AsType[*duck.Error](err)
	if !ok || failure.Kind != "Binder" || !strings.Contains(failure.Message, "column") || strings.Contains(failure.Message, "GROUP BY") {
		return err
	}
	all, _ := t.Catalog.Relations(ctx, "") // Without them there is merely no hint.
	s := sql.Analyze(query)
	used := relationsOf(s.Scope().Refs, all)
	lines := wrongColumns(s, all)
	if rest, bare := strings.CutPrefix(failure.Message, `Referenced column "`); bare {
		name, _, _ := strings.Cut(rest, `"`)
		if hint := columnHint(name, used, all); hint != "" {
			lines = append(lines, strings.TrimSpace(hint))
		}
	}
	for _, r := range used {
		lines = append(lines, r.SQL+" has: "+columnNames(ctx, t, r))
	}
	for _, line := range lines {
		err = fmt.Errorf("%w\n%s", err, line)
	}
	return err
}

// wrongColumns has a line for each TABLE.COLUMN or ALIAS.COLUMN that does not exist.
func wrongColumns(s *sql.Statement, all []duck.Relation) (lines []string) {
	const most = 6
	tokens := s.Tokens()
	for i := 2; i < len(tokens) && len(lines) < most; i++ {
		name := tokens[i].Name()
		if !tokens[i-1].Is(".") || name == "" || s.Scope().RefAt(tokens[i].Start) != nil {
			continue
		}
		tables := ownersOf(s, i, all)
		if len(tables) == 0 || len(holders(name, tables)) > 0 {
			continue
		}
		line := fmt.Sprintf("%s.%s does not exist.%s", tokens[i-2].Text, tokens[i].Text, columnHint(name, tables, all))
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// ownersOf returns the relations that the column at a token's index may belong to: the one that its qualifier
// stands for, or else all that are in scope.
func ownersOf(s *sql.Statement, column int, all []duck.Relation) []duck.Relation {
	offset := s.Token(column).Start
	if !s.Token(column - 1).Is(".") {
		return relationsOf(s.Scope().Visible(offset), all)
	}
	qualifier := s.Token(column - 2).Name()
	if ref := s.Scope().Resolve(qualifier, offset); ref != nil {
		return relationsOf([]*sql.Ref{ref}, all)
	}
	// Models also qualify a column by the name of a table that they have given an alias.
	return slices.DeleteFunc(relationsOf(s.Scope().Visible(offset), all), func(r duck.Relation) bool { return !sql.SameName(r.Name, qualifier) })
}

// columnHint names a like column of the tables that lack name, and the tables that have it.
func columnHint(name string, lacking, all []duck.Relation) string {
	var known []string
	for _, r := range lacking {
		for _, column := range r.Columns {
			known = append(known, column.Name)
		}
	}
	// sales.sale_id is sales.id, as the tables that refer to it call it.
	prefix, short, _ := strings.Cut(name, "_")
	for _, r := range lacking {
		plural, named := strings.CutPrefix(strings.ToLower(r.Name), strings.ToLower(prefix))
		if named && slices.Contains([]string{"", "s", "es"}, plural) && len(holders(short, []duck.Relation{r})) > 0 {
			return fmt.Sprintf(" In %s it is called %s.", r.SQL, short)
		}
	}
	const mostTables = 4
	if tables := holders(name, all); len(tables) > 0 {
		return fmt.Sprintf(" %s is a column of %s.", name, strings.Join(tables[:min(len(tables), mostTables)], " and of "))
	}
	if longer := slices.DeleteFunc(slices.Clone(known), func(column string) bool { return !abbreviates(name, column) }); len(longer) == 1 {
		return " Did you mean " + longer[0] + "?"
	}
	return suggest.Hint(name, known)
}

// abbreviates is true if short is long with some letters left out.
func abbreviates(short, long string) bool {
	rest := strings.ToLower(long)
	for _, letter := range strings.ToLower(short) {
		var found bool
		if _, rest, found = strings.Cut(rest, string(letter)); !found {
			return false
		}
	}
	return true
}

// holders names the relations that have the column.
func holders(column string, relations []duck.Relation) (names []string) {
	for _, r := range relations {
		if slices.ContainsFunc(r.Columns, func(c duck.RelationColumn) bool { return strings.EqualFold(c.Name, column) }) {
			names = append(names, r.SQL)
		}
	}
	return names
}

// relationsOf returns, each once, the relations that refs name.
func relationsOf(refs []*sql.Ref, all []duck.Relation) (named []duck.Relation) {
	for _, ref := range refs {
		if ref.Kind == sql.FunctionRef || ref.IsCTE || ref.Columns != "" {
			continue
		}
		r, found := catalog.Find(all, ref.Path)
		if found && !slices.ContainsFunc(named, func(other duck.Relation) bool { return other.SQL == r.SQL }) {
			named = append(named, r)
		}
	}
	return named
}

func columnNames(ctx context.Context, t *agent.Turn, r duck.Relation) string {
	names := make([]string, len(r.Columns))
	for i, column := range r.Columns {
		names[i] = t.DB.Quote(ctx, column.Name)
	}
	return strings.Join(names, ", ")
}
