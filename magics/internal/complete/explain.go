package complete

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

// Explain describes the table, column, variable or function at the cursor or, failing that, the function
// whose arguments the cursor is in. It returns "" if there is none.
func Explain(ctx context.Context, db *duck.DB, statement string, cursor int) string {
	s := scopeOf(statement)
	at := slices.IndexFunc(s.tokens, func(t sqltext.Token) bool { return t.Start <= cursor && cursor <= t.End && t.Name() != "" })
	if at >= 0 {
		if text := s.explainName(ctx, db, at); text != "" {
			return text
		}
	}
	// Each name costs a listing of the functions.
	const mostNames = 8
	tried := map[string]bool{"": true}
	for i, t := range slices.Backward(s.tokens) {
		encloses := t.Is("(") && t.End <= cursor && (s.tokens[s.closing[i]].Start >= cursor || s.closing[i] == len(s.tokens)-1)
		if name := tokenAt(s.tokens, i-1).Name(); encloses && !tried[name] && len(tried) <= mostNames {
			if text := signatures(ctx, db, name); text != "" {
				return text
			}
			tried[name] = true
		}
	}
	return ""
}

func (s *scope) explainName(ctx context.Context, db *duck.DB, at int) string {
	name := s.tokens[at].Name()
	if s.tokens[at].Kind == sqltext.Variable {
		variables, _ := db.Variables(ctx)
		if v, err := variables.Lookup(name); err == nil {
			return fmt.Sprintf("$%s %s = %s", name, v.Type, v.Text)
		}
		return ""
	}
	if tokenAt(s.tokens, at+1).Is("(") {
		return signatures(ctx, db, name)
	}
	if text := s.explainSource(ctx, db, s.find(name)); text != "" {
		return text
	}
	for _, from := range s.sources[:min(len(s.sources), maxSources)] {
		for _, column := range s.columnsOf(ctx, db, from) {
			if strings.EqualFold(column.Name, name) {
				return fmt.Sprintf("%s.%s %s", from.alias, column.Name, column.Type)
			}
		}
	}
	if text := explainRelation(ctx, db, name); text != "" {
		return text
	}
	return signatures(ctx, db, name)
}

func (s *scope) explainSource(ctx context.Context, db *duck.DB, from source) string {
	if parts, isName := sqltext.QualifiedName(from.sql); isName && len(parts) == 1 && !slices.Contains(s.cteNames(), parts[0]) {
		if text := explainRelation(ctx, db, parts[0]); text != "" {
			return text
		}
	}
	var columns []duck.RelationColumn
	for _, column := range s.columnsOf(ctx, db, from) {
		columns = append(columns, duck.RelationColumn{Name: column.Name, Type: column.Type})
	}
	return listColumns(from.alias, columns)
}

func explainRelation(ctx context.Context, db *duck.DB, name string) string {
	relations, _ := db.Relations(ctx)
	for _, r := range relations {
		if strings.EqualFold(r.Name, name) {
			return listColumns(strings.TrimSpace(r.SQL+"\n"+r.Comment), r.Columns)
		}
	}
	return ""
}

func listColumns(heading string, columns []duck.RelationColumn) string {
	if len(columns) == 0 {
		return ""
	}
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, column := range columns {
		_, _ = fmt.Fprintf(aligned, "  %s\t%s\t%s\n", column.Name, column.Type, column.Comment)
	}
	_ = aligned.Flush()
	return heading + "\n" + text.String()
}

const signaturesQuery = `
WITH f AS (
	SELECT *, function_name || '(' || array_to_string(list_transform(list_zip(parameters, parameter_types),
		lambda p: concat_ws(' ', p[1], p[2])), ', ') || CASE WHEN varargs IS NULL THEN '' ELSE ', ...' END || ')'
		|| coalesce(' -> ' || return_type, '') AS signature
	FROM system.main.duckdb_functions() WHERE lower(function_name) = lower(?)
)
SELECT concat_ws(chr(10) || chr(10), string_agg(DISTINCT signature, chr(10) ORDER BY signature),
	string_agg(DISTINCT coalesce(comment, description), chr(10)), 'Example: ' || min(examples[1]))
FROM f`

func signatures(ctx context.Context, db *duck.DB, function string) string {
	return strings.Join(firstColumn(ctx, db, signaturesQuery, function), "")
}
