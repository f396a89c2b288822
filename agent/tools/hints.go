package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/agent"
	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
	"scaup/internal/text/suggest"
)

// withColumns adds to an error about a name what each wrong name may stand for, and the columns of the query's
// tables. DuckDB stops at the first wrong name, and small models otherwise send the same query again.
func withColumns(ctx context.Context, t *agent.Turn, sql string, err error) error {
	failure, ok := errors.AsType[*duck.Error](err)
	if !ok || failure.Kind != "Binder" || !strings.Contains(failure.Message, "column") || strings.Contains(failure.Message, "GROUP BY") {
		return err
	}
	all, _ := t.Catalog.Relations(ctx, "") // Without them there is merely no hint.
	tokens := sqltext.Tokens(sql)
	used := relationsIn(tokens, all)
	lines := wrongColumns(tokens, used, all)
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
func wrongColumns(tokens []sqltext.Token, used, all []duck.Relation) (lines []string) {
	const most = 6
	meant := qualifiers(tokens, used)
	for i := 2; i < len(tokens) && len(lines) < most; i++ {
		tables, name := meant[strings.ToLower(tokens[i-2].Name())], tokens[i].Name()
		if !tokens[i-1].Is(".") || name == "" || len(tables) == 0 || len(holders(name, tables)) > 0 {
			continue
		}
		line := fmt.Sprintf("%s.%s does not exist.%s", tokens[i-2].Text, tokens[i].Text, columnHint(name, tables, all))
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// qualifiers gives the relations that each name or alias, in lower case, may stand for.
func qualifiers(tokens []sqltext.Token, used []duck.Relation) map[string][]duck.Relation {
	meant := map[string][]duck.Relation{}
	for _, r := range used {
		names := []string{r.Name}
		for i := 1; i+1 < len(tokens); i++ {
			if !tokens[i-1].Is("FROM", "JOIN") || !strings.EqualFold(tokens[i].Name(), r.Name) {
				continue
			}
			alias := tokens[i+1]
			if alias.Is("AS") && i+2 < len(tokens) {
				alias = tokens[i+2]
			}
			names = append(names, alias.Name())
		}
		for _, name := range names {
			meant[strings.ToLower(name)] = append(meant[strings.ToLower(name)], r)
		}
	}
	delete(meant, "")
	return meant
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

// relationsIn returns the relations whose names stand among tokens.
func relationsIn(tokens []sqltext.Token, all []duck.Relation) []duck.Relation {
	named := map[string]bool{}
	for _, token := range tokens {
		named[strings.ToLower(token.Name())] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(r duck.Relation) bool { return !named[strings.ToLower(r.Name)] })
}

func columnNames(ctx context.Context, t *agent.Turn, r duck.Relation) string {
	names := make([]string, len(r.Columns))
	for i, column := range r.Columns {
		names[i] = t.DB.Quote(ctx, column.Name)
	}
	return strings.Join(names, ", ")
}
