package sql

import (
	"slices"

	"scaup/internal/sql/sqltext"
)

// clause is as much as the scan needs to know of where in a query it is.
type clause int

const (
	inOther clause = iota
	inWith
	inSelectList
	inFrom
)

// frame is the statement, or one pair of brackets in it.
type frame struct {
	// first is the index of its first token.
	first int
	// level is the present SELECT: the frame's own if isQuery, or else the one around it.
	level   *level
	isQuery bool
	clause  clause
	// recursive is set after WITH RECURSIVE, and deletes in a statement whose USING names tables.
	recursive, deletes bool
}

// What the next token is to be.
type expectation int

const (
	noTable expectation = iota
	readTable
	targetTable
)

type scopeScanner struct {
	*Statement
	scope    *Scope
	frames   []frame
	expected expectation
	// prefixAlias is the a of FROM a: t.
	prefixAlias string
}

var (
	// clauseWords end a FROM clause.
	clauseWords = []string{"WHERE", "GROUP", "ORDER", "HAVING", "LIMIT", "OFFSET", "FETCH", "QUALIFY", "WINDOW", "SET", "RETURNING", "VALUES"}
	// notAliases are the other words that may follow a table.
	notAliases = []string{"SELECT", "FROM", "WITH", "ON", "USING", "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL", "ASOF",
		"ANTI", "SEMI", "POSITIONAL", "UNION", "EXCEPT", "INTERSECT", "PIVOT", "UNPIVOT", "TABLESAMPLE", "AT", "AS", "BY", "TO",
		"WHEN", "DEFAULT", "TABLE", "APPROX", "EXACT", "NEAREST"}
)

func scanScope(s *Statement) *Scope {
	tokens := s.Tokens()
	sc := &scopeScanner{Statement: s, scope: &Scope{statement: s, after: make([]scopeState, 0, len(tokens)+1)}}
	sc.startStatement(0)
	for i := range len(tokens) + 1 {
		sc.scope.after = append(sc.scope.after, scopeState{sc.top().level, sc.expected != noTable})
		if i < len(tokens) {
			sc.step(i)
		}
	}
	return sc.scope
}

func (sc *scopeScanner) top() *frame { return &sc.frames[len(sc.frames)-1] }

func (sc *scopeScanner) startStatement(first int) {
	sc.frames = append(sc.frames[:0], frame{first: first})
	sc.top().becomeQuery()
}

func (f *frame) becomeQuery() {
	if !f.isQuery {
		f.isQuery, f.clause, f.level = true, inOther, &level{outer: &level{outer: f.level}}
	}
}

func (sc *scopeScanner) step(i int) {
	t, expected := sc.tokens[i], sc.expected
	sc.expected = noTable
	if expected != noTable && sc.table(i, expected) {
		return
	}
	switch f := sc.top(); {
	case t.Kind == sqltext.Symbol:
		sc.symbol(i)
	case sc.Token(i - 1).Is("."), f.clause == inSelectList && sc.Token(i-1).Is("AS"):
		// Any word is a name here.
	case f.clause == inWith && sc.cte(i):
	case t.Kind == sqltext.Word && !sc.queryKeyword(i) && f.isQuery:
		sc.statementKeyword(i)
	}
}

func (sc *scopeScanner) symbol(i int) {
	switch t, f := sc.tokens[i], sc.top(); {
	case opens(t):
		inner := frame{first: i + 1, level: f.level}
		if f.clause == inWith {
			inner.level = f.level.outer // A CTE cannot name the tables of the query that follows it.
		}
		sc.frames = append(sc.frames, inner)
	case closes(t) && len(sc.frames) > 1:
		sc.frames = sc.frames[:len(sc.frames)-1]
	case t.Is(";"):
		sc.startStatement(i + 1)
	case t.Is(",") && f.clause == inFrom:
		sc.expected = readTable
	}
}

// queryKeyword follows the words that give a query its shape, and reports whether the word at i is one.
func (sc *scopeScanner) queryKeyword(i int) bool {
	t, f := sc.tokens[i], sc.top()
	// In trim(FROM x), the brackets hold no query.
	if i == f.first && !sc.Token(i-2).Is("TRIM") && (t.Is(queryVerbs...) || t.Is(writeVerbs...) && isName(sc.Token(i+1))) {
		f.becomeQuery()
	}
	switch {
	case t.Is("SELECT"):
		f.becomeQuery()
		f.clause = inSelectList
	case t.Is("UNION", "EXCEPT", "INTERSECT") && !sc.isUnionType(i):
		f.becomeQuery()
		f.clause, f.level = inOther, &level{outer: f.level.outer}
	case t.Is("JOIN"):
		sc.expected = readTable
	case !f.isQuery:
		return false
	case t.Is("FROM"):
		sc.from(i)
	case t.Is("WITH") && f.clause == inOther && !sc.Token(i+1).Is("TIME", "("):
		f.clause, f.recursive = inWith, sc.Token(i+1).Is("RECURSIVE")
	case t.Is(clauseWords...):
		f.clause = inOther
	default:
		return false
	}
	return true
}

// isUnionType tells the type UNION(a INT) from UNION (SELECT 1).
func (sc *scopeScanner) isUnionType(i int) bool {
	return sc.Token(i+1).Is("(") && !sc.Token(i+2).Is(queryVerbs...) && !sc.Token(i+2).Is("(") && isName(sc.Token(i+2))
}

func (sc *scopeScanner) from(i int) {
	switch f := sc.top(); {
	case sc.Token(i-1).Is("DISTINCT") && sc.Token(i-2).Is("IS", "NOT"):
	case sc.Token(i - 1).Is("DELETE"):
		f.clause, f.deletes, sc.expected = inOther, true, targetTable
	default:
		f.clause, sc.expected = inFrom, readTable
	}
}

// statementKeyword follows the other words that a table comes after.
func (sc *scopeScanner) statementKeyword(i int) {
	t, previous, f := sc.tokens[i], sc.Token(i-1), sc.top()
	// Most of these words are also fair names for a column, so they count only where a statement can begin.
	begins := i == f.first || f.clause == inWith || f.clause == inOther &&
		previous.Is("AS", "<", ")", "EXPLAIN", "ANALYZE", "ALL", "UNION", "EXCEPT", "INTERSECT", "DESCRIBE", "SUMMARIZE")
	switch {
	case t.Is("INTO") && previous.Is("INSERT", "REPLACE", "IGNORE", "MERGE"):
		f.clause, f.deletes, sc.expected = inOther, previous.Is("MERGE"), targetTable
	case t.Is("USING") && f.deletes:
		f.clause, f.deletes, sc.expected = inFrom, false, readTable
	case t.Is("TABLE") && !begins, t.Is("UPDATE", "TRUNCATE") && begins:
		f.clause, sc.expected = inOther, targetTable
	case t.Is("COPY") && begins:
		f.clause, sc.expected = inOther, readTable
		if path, last := sc.pathAt(i + 1); path != nil && sc.Token(sc.afterColumns(last+1)).Is("FROM") {
			sc.expected = targetTable
		}
	case begins && t.Is(queryVerbs...) && (i == f.first || !t.Is("DESC", "SHOW")):
		f.clause, sc.expected = inOther, readTable
	}
}

func (s *Statement) afterColumns(i int) int {
	if s.Token(i).Is("(") {
		return s.skip(i)
	}
	return i
}

// cte reads name [(columns)] [USING KEY (keys)] AS [[NOT] MATERIALIZED] (query), and reports whether it stands at i.
func (sc *scopeScanner) cte(i int) bool {
	if !isName(sc.tokens[i]) || !sc.Token(i-1).Is("WITH", "RECURSIVE", ",") {
		return false
	}
	at := sc.afterColumns(i + 1)
	if sc.Token(at).Is("USING") {
		at = sc.afterColumns(at + 2)
	}
	if !sc.Token(at).Is("AS") {
		return false
	}
	for at++; sc.Token(at).Is("NOT", "MATERIALIZED"); {
		at++
	}
	if !sc.Token(at).Is("(") {
		return false
	}
	f, last := sc.top(), sc.Closer(at)
	cte := NamedQuery{Name: sc.tokens[i].Name(), Text: sc.span(i, last), visibleFrom: last + 1}
	if f.recursive {
		cte.visibleFrom = at
	}
	f.level.outer.ctes = append(f.level.outer.ctes, cte)
	return true
}

// table takes the token at i where a table is expected. It reports false if the token is still to be scanned.
func (sc *scopeScanner) table(i int, expected expectation) bool {
	t := sc.tokens[i]
	ref := &Ref{Target: expected == targetTable, first: i, last: i}
	switch {
	case t.Is("LATERAL", ":"), ref.Target && t.Is("IF", "NOT", "EXISTS", "TABLE"):
		sc.expected = expected
		return true
	case isName(t) && sc.Token(i+1).Is(":"):
		sc.prefixAlias, sc.expected = t.Name(), expected
		return true
	case t.Is("("):
		ref.Kind, ref.last = SubqueryRef, sc.Closer(i)
		sc.parenthesized(ref)
		return true
	case t.Kind == sqltext.String:
		ref.Kind, ref.Path = FileRef, Path{t.Value()}
	// Spark and Trino call their usual schema default.
	case !isName(t), isKeyword(t) && (!t.Is("DEFAULT") || !sc.Token(i+1).Is(".")):
		return false
	default:
		ref.Path, ref.last = sc.pathAt(i)
		ref.Alias = ref.Path.Name()
		if sc.Token(ref.last+1).Is("(") && !ref.Target && !sc.Token(i-1).Is("COPY") {
			ref.Kind, ref.last = FunctionRef, sc.Closer(ref.last+1)
		}
	}
	sc.add(ref)
	return true
}

func isKeyword(t sqltext.Token) bool { return t.Is(clauseWords...) || t.Is(notAliases...) }

// parenthesized takes a subquery, or a join in parentheses, whose tables belong to the query around it.
func (sc *scopeScanner) parenthesized(ref *Ref) {
	inner := frame{first: ref.first + 1, level: sc.top().level}
	isQuery := sc.Token(inner.first).Is(queryVerbs...)
	if sc.readAlias(ref); isQuery || ref.Alias != "" {
		sc.add(ref)
	}
	if !isQuery {
		inner.clause, sc.expected = inFrom, readTable
	}
	sc.frames = append(sc.frames, inner)
}

func (sc *scopeScanner) add(ref *Ref) {
	ref.Text = sc.span(ref.first, ref.last)
	sc.readAlias(ref)
	own := sc.top().level
	for l := own; l != nil && ref.Kind == NameRef && len(ref.Path) == 1 && !ref.Target && !ref.IsCTE; l = l.outer {
		ref.IsCTE = slices.ContainsFunc(l.ctes, func(c NamedQuery) bool { return c.visibleFrom <= ref.first && SameName(c.Name, ref.Path[0]) })
	}
	own.refs, sc.scope.Refs = append(own.refs, ref), append(sc.scope.Refs, ref)
}

func (sc *scopeScanner) readAlias(ref *Ref) {
	if sc.prefixAlias != "" {
		ref.Alias, sc.prefixAlias = sc.prefixAlias, ""
	}
	at := ref.last + 1
	if sc.Token(at).Is("WITH") && sc.Token(at+1).Is("ORDINALITY") {
		at += 2
	}
	if sc.Token(at).Is("AS") {
		at++
	}
	if alias := sc.Token(at); isName(alias) && !isKeyword(alias) {
		ref.Alias = alias.Name()
		if sc.Token(at+1).Is("(") && !ref.Target {
			ref.Columns = sc.span(at+1, sc.Closer(at+1))
		}
	}
}
