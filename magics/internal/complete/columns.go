package complete

import (
	"context"
	"os"
	"slices"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// maxRefs bounds the queries that one key press may cost.
const maxRefs = 32

// site is one place in a statement, with what can be named there.
type site struct {
	*sql.Statement
	offset int
}

func (s site) refs() []*sql.Ref {
	refs := slices.DeleteFunc(s.Scope().Visible(s.offset), func(r *sql.Ref) bool { return r.Path.Name() == placeholder })
	return refs[:min(len(refs), maxRefs)]
}

func (s site) aliases() []Match {
	var matches []Match
	for _, ref := range s.refs() {
		if ref.Alias != "" && ref.Alias != placeholder {
			matches = append(matches, Match{Text: ref.Alias, Kind: "table"})
		}
	}
	return matches
}

func (s site) cteNames() []Match {
	var matches []Match
	for _, cte := range s.Scope().CTEs(s.offset) {
		matches = append(matches, Match{Text: cte.Name, Kind: "table"})
	}
	return matches
}

// resolve returns what a qualifier stands for: an alias, or else a table that the statement does not read yet.
func (s site) resolve(qualifier sql.Path) *sql.Ref {
	if ref := s.Scope().Resolve(qualifier.Name(), s.offset); ref != nil {
		return ref
	}
	quoted := make([]string, len(qualifier))
	for i, part := range qualifier {
		quoted[i] = sqltext.Ident(part)
	}
	isCTE := slices.ContainsFunc(s.cteNames(), func(m Match) bool { return sql.SameName(m.Text, qualifier.String()) })
	return &sql.Ref{Text: strings.Join(quoted, "."), Path: qualifier, Alias: qualifier.Name(), IsCTE: isCTE}
}

// columnsOf binds a ref, if that is harmless: a key press has no effects, and reaches the network only
// through a view of the user's.
func (s site) columnsOf(ctx context.Context, db *duck.DB, ref *sql.Ref) []table.Column {
	query := "FROM " + ref.Text
	if ref.Columns != "" {
		query += " renamed" + ref.Columns
	}
	if file, err := os.Stat(ref.Path.Name()); ref.Kind == sql.FileRef && err == nil && file.Mode().IsRegular() && !db.InTransaction() {
		columns, _ := db.Columns(ctx, query)
		return columns
	}
	// A CTE may be unfinished, so try without the last ones too.
	ctes := s.Scope().CTEs(s.offset)
	for count := min(len(ctes), maxRefs); count >= 0; count-- {
		whole := query
		for _, cte := range slices.Backward(ctes[:count]) {
			whole = "WITH " + cte.Text + " FROM (" + whole + ")"
		}
		// Binding a PIVOT reads its source, which may take long.
		if sql.Analyze(whole).FindsPivotValues() || db.Guard(ctx, whole) != nil {
			continue
		}
		if columns, err := db.Columns(ctx, whole); err == nil {
			return columns
		}
	}
	return nil
}

func columnMatches(ctx context.Context, db *duck.DB, columns []table.Column) []Match {
	matches := make([]Match, len(columns))
	for i, column := range columns {
		matches[i] = Match{Text: db.Quote(ctx, column.Name), Kind: "column"}
	}
	return matches
}

// columns offers those of the tables in scope or, before there are any, those of every table.
func (s site) columns(ctx context.Context, db *duck.DB) []Match {
	var columns []table.Column
	refs := s.refs()
	for _, ref := range refs {
		columns = append(columns, s.columnsOf(ctx, db, ref)...)
	}
	if len(refs) == 0 && len(s.Tokens()) > 1 {
		relations, _ := db.Relations(ctx)
		for _, r := range relations {
			for _, column := range r.Columns {
				columns = append(columns, table.Column{Name: column.Name})
			}
		}
	}
	return columnMatches(ctx, db, columns)
}

// members offers what may follow "qualifier.".
func (s site) members(ctx context.Context, db *duck.DB, qualifier sql.Path) []Match {
	matches := columnMatches(ctx, db, s.columnsOf(ctx, db, s.resolve(qualifier)))
	relations, _ := db.Relations(ctx)
	for _, r := range relations {
		switch name := qualifier.Name(); {
		case sql.SameName(r.Schema, name), sql.SameName(r.Database, name) && r.Schema == "main":
			matches = append(matches, Match{Text: db.Quote(ctx, r.Name), Kind: "table"})
		case sql.SameName(r.Database, name):
			matches = append(matches, Match{Text: db.Quote(ctx, r.Schema), Kind: "schema"})
		}
	}
	return matches
}
