package complete

import (
	"context"
	"os"
	"slices"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// source is something that a statement reads, and the name by which its columns are qualified.
type source struct{ sql, alias string }

// scope is what a statement reads. It comes from tokens, since a statement being typed does not parse.
type scope struct {
	statement string
	tokens    []sqltext.Token
	sources   []source
	ctes      []source
	// closing holds, at the index of each opening parenthesis, that of its match or else of the last token.
	closing []int
}

func scopeOf(statement string) *scope {
	s := &scope{statement: statement, tokens: sqltext.Tokens(statement)}
	s.closing = matchParentheses(s.tokens)
	starts := relationStarts(s.tokens)
	for i, t := range s.tokens {
		if t.Name() != "" && tokenAt(s.tokens, i+1).Is("AS") && tokenAt(s.tokens, i+2).Is("(") {
			s.ctes = append(s.ctes, source{sql: s.text(i, s.closing[i+2]), alias: t.Name()})
		} else if starts[i] {
			s.readSource(i)
		}
	}
	return s
}

// relationStarts tells, for each token and for the place after the last, whether a table comes there.
func relationStarts(tokens []sqltext.Token) []bool {
	starts := make([]bool, len(tokens)+1)
	// inFrom holds, for the statement and each open parenthesis, whether a comma there parts tables.
	inFrom := []bool{false}
	for i, t := range tokens {
		depth := len(inFrom) - 1
		switch {
		case t.Is("("):
			inFrom = append(inFrom, false)
		case t.Is(")") && depth > 0:
			inFrom = inFrom[:depth]
		case t.Is("FROM", "SELECT", "BY", "SET", "WITH", "USING", "VALUES"):
			inFrom[depth] = t.Is("FROM")
		}
		starts[i+1] = t.Is(",") && inFrom[depth] || t.Is("FROM", "JOIN", "INTO", "UPDATE", "TABLE", "DESCRIBE", "SUMMARIZE", "PIVOT", "UNPIVOT")
	}
	return starts
}

// introducesRelation reports whether a table comes after these tokens.
func introducesRelation(before []sqltext.Token) bool { return relationStarts(before)[len(before)] }

var clauseWords = []string{"WHERE", "GROUP", "ORDER", "HAVING", "LIMIT", "QUALIFY", "WINDOW", "SELECT", "SET", "ON", "USING", "JOIN",
	"INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL", "ASOF", "ANTI", "SEMI", "POSITIONAL", "UNION", "EXCEPT", "INTERSECT", "VALUES"}

func (s *scope) readSource(first int) {
	end := first
	for tokenAt(s.tokens, end+1).Is(".") && tokenAt(s.tokens, end+2).Name() != "" {
		end += 2
	}
	alias := s.tokens[end].Name()
	if s.tokens[first].Is("(") {
		end = s.closing[first]
	} else if tokenAt(s.tokens, end+1).Is("(") && !tokenAt(s.tokens, first-1).Is("INTO") {
		end = s.closing[end+1]
	}
	next := tokenAt(s.tokens, end+1)
	if next.Is("AS") {
		next = tokenAt(s.tokens, end+2)
	}
	if next.Name() != "" && !next.Is(clauseWords...) {
		alias = next.Name()
	}
	s.sources = append(s.sources, source{sql: s.text(first, end), alias: alias})
}

func matchParentheses(tokens []sqltext.Token) []int {
	closing := make([]int, len(tokens))
	var open []int
	for i, t := range tokens {
		if t.Is("(") {
			closing[i], open = len(tokens)-1, append(open, i)
		} else if last := len(open) - 1; t.Is(")") && last >= 0 {
			closing[open[last]], open = i, open[:last]
		}
	}
	return closing
}

func (s *scope) text(first, last int) string {
	return s.statement[s.tokens[first].Start:s.tokens[last].End]
}

func names(sources []source) []string {
	var all []string
	for _, from := range sources {
		if from.alias != "" {
			all = append(all, from.alias)
		}
	}
	return all
}

func (s *scope) aliases() []string  { return names(s.sources) }
func (s *scope) cteNames() []string { return names(s.ctes) }

// maxSources bounds the queries that one key press may cost.
const maxSources = 32

// columnsOf binds a source, if that is harmless: a key press has no effects, and reaches the network only
// through a view of the user's.
func (s *scope) columnsOf(ctx context.Context, db *duck.DB, from source) []table.Column {
	query := "FROM " + from.sql
	file, err := os.Stat(strings.Trim(from.sql, "'"))
	if err == nil && file.Mode().IsRegular() && strings.HasPrefix(from.sql, "'") && !db.InTransaction() {
		columns, _ := db.Columns(ctx, query)
		return columns
	}
	// The CTE under the cursor is unfinished, so try without the last ones too.
	for count := min(len(s.ctes), maxSources); count >= 0; count-- {
		whole := query
		for _, cte := range slices.Backward(s.ctes[:count]) {
			whole = "WITH " + cte.sql + " FROM (" + whole + ")"
		}
		if db.Guard(ctx, whole) != nil {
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

// columns offers those of the statement's sources or, before it has any, those of every table.
func (s *scope) columns(ctx context.Context, db *duck.DB) []Match {
	var columns []table.Column
	for _, from := range s.sources[:min(len(s.sources), maxSources)] {
		columns = append(columns, s.columnsOf(ctx, db, from)...)
	}
	if len(s.sources) == 0 && len(s.tokens) > 1 {
		relations, _ := db.Relations(ctx)
		for _, r := range relations {
			for _, column := range r.Columns {
				columns = append(columns, table.Column{Name: column.Name})
			}
		}
	}
	return columnMatches(ctx, db, columns)
}

// find returns the source that name stands for: an alias, or else a table.
func (s *scope) find(name string) source {
	for _, from := range s.sources {
		if strings.EqualFold(from.alias, name) {
			return from
		}
	}
	return source{sql: sqltext.Ident(name), alias: name}
}

// members offers what may follow "qualifier.".
func (s *scope) members(ctx context.Context, db *duck.DB, qualifier string) []Match {
	matches := columnMatches(ctx, db, s.columnsOf(ctx, db, s.find(qualifier)))
	relations, _ := db.Relations(ctx)
	for _, r := range relations {
		switch {
		case strings.EqualFold(r.Schema, qualifier), strings.EqualFold(r.Database, qualifier) && r.Schema == "main":
			matches = append(matches, Match{Text: db.Quote(ctx, r.Name), Kind: "table"})
		case strings.EqualFold(r.Database, qualifier):
			matches = append(matches, Match{Text: db.Quote(ctx, r.Schema), Kind: "schema"})
		}
	}
	return matches
}
