package complete

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"scaup/internal/duck"
	"scaup/internal/duck/catalog"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
)

// Explain describes the table, column, variable or function at the cursor or, failing that, the function
// whose arguments the cursor is in. It returns "" if there is none.
func Explain(ctx context.Context, db *duck.DB, statement string, cursor int) string {
	s := sql.Analyze(statement)
	tokens := s.Tokens()
	at := slices.IndexFunc(tokens, func(t sqltext.Token) bool { return t.Start <= cursor && cursor <= t.End && t.Name() != "" })
	if at >= 0 {
		if text := (site{s, tokens[at].Start}).explainName(ctx, db, at); text != "" {
			return text
		}
	}
	// Each name costs a listing of the functions.
	const mostNames = 8
	tried := map[string]bool{"": true}
	for i, t := range slices.Backward(tokens) {
		encloses := t.Is("(") && t.End <= cursor && (tokens[s.Closer(i)].Start >= cursor || s.Closer(i) == len(tokens)-1)
		if name := s.Token(i - 1).Name(); encloses && !tried[name] && len(tried) <= mostNames {
			if text := signatures(ctx, db, name); text != "" {
				return text
			}
			tried[name] = true
		}
	}
	return ""
}

func (s site) explainName(ctx context.Context, db *duck.DB, at int) string {
	name := s.Token(at).Name()
	if s.Token(at).Kind == sqltext.Variable {
		variables, _ := db.Variables(ctx)
		if v, err := variables.Lookup(name); err == nil {
			return fmt.Sprintf("$%s %s = %s", name, v.Type, v.Text)
		}
		return ""
	}
	if ref := s.Scope().RefAt(s.offset); ref != nil {
		return s.explainRef(ctx, db, ref)
	}
	if s.Token(at + 1).Is("(") {
		return signatures(ctx, db, name)
	}
	if qualifier, _ := s.qualifier(); qualifier != nil {
		if text := s.explainColumn(ctx, db, name, s.resolve(qualifier)); text != "" {
			return text
		}
		return explainRelation(ctx, db, append(qualifier, name))
	}
	// Where a column and a table share a name, DuckDB takes the column, unless a dot follows.
	if !s.Token(at + 1).Is(".") {
		if text := s.explainColumn(ctx, db, name, s.refs()...); text != "" {
			return text
		}
	}
	if text := s.explainRef(ctx, db, s.resolve(sql.Path{name})); text != "" {
		return text
	}
	return signatures(ctx, db, name)
}

func (s site) explainColumn(ctx context.Context, db *duck.DB, name string, among ...*sql.Ref) string {
	for _, ref := range among {
		for _, column := range s.columnsOf(ctx, db, ref) {
			if sql.SameName(column.Name, name) {
				return strings.TrimPrefix(fmt.Sprintf("%s.%s %s", ref.Alias, column.Name, column.Type), ".")
			}
		}
	}
	return ""
}

func (s site) explainRef(ctx context.Context, db *duck.DB, ref *sql.Ref) string {
	if ref.Kind == sql.NameRef && !ref.IsCTE && ref.Columns == "" {
		if text := explainRelation(ctx, db, ref.Path); text != "" {
			return text
		}
	}
	var columns []duck.RelationColumn
	for _, column := range s.columnsOf(ctx, db, ref) {
		columns = append(columns, duck.RelationColumn{Name: column.Name, Type: column.Type})
	}
	return listColumns(ref.Alias, columns)
}

func explainRelation(ctx context.Context, db *duck.DB, name sql.Path) string {
	relations, _ := db.Relations(ctx)
	r, _ := catalog.Find(relations, name)
	return listColumns(strings.TrimSpace(r.SQL+"\n"+r.Comment), r.Columns)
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
