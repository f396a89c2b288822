package sql

import (
	"slices"
	"sort"
)

// RefKind is a kind of Ref.
type RefKind int

// The kinds of Ref.
const (
	NameRef     RefKind = iota // a table, a view or a CTE, or a file whose name needs no single quotes
	FileRef                    // 'sales.csv'
	FunctionRef                // range(3)
	SubqueryRef                // anything in parentheses
)

// Ref is a place where a statement names a table, or something that stands for one.
type Ref struct {
	Kind RefKind
	// Text is the ref as it is written, without its alias.
	Text string
	// Path is the name of a NameRef or a FunctionRef, or the one part of a FileRef.
	Path Path
	// Alias is the name that qualifies its columns, whether or not an AS gives it. A subquery may have none.
	Alias string
	// Columns is the list that renames its columns, such as "(a, b)", or "".
	Columns string
	// IsCTE is set if it names a CTE, and Target if the statement creates, changes or drops it.
	IsCTE, Target bool

	first, last int
}

// NamedQuery is a CTE as it is written: Text runs from its name to its closing parenthesis.
type NamedQuery struct {
	Name, Text string

	// visibleFrom is the index of the first token that can name it.
	visibleFrom int
}

// Scope tells which tables each part of a statement can name. It comes from tokens, so it serves unfinished text.
type Scope struct {
	// Refs are in the order of the text.
	Refs []*Ref

	statement *Statement
	// after holds the state after each number of tokens, from none to all.
	after []scopeState
}

type scopeState struct {
	level        *level
	expectsTable bool
}

// level is one SELECT, or the WITH that the branches of a UNION share.
type level struct {
	outer *level
	refs  []*Ref
	ctes  []NamedQuery
}

// Scope returns the statement's scope.
func (s *Statement) Scope() *Scope {
	if s.scope == nil {
		s.scope = scanScope(s)
	}
	return s.scope
}

// ExpectsTable reports whether a table is to be named at offset.
func (s *Scope) ExpectsTable(offset int) bool {
	return s.after[s.statement.IndexAt(offset)].expectsTable
}

// Visible returns the refs whose columns an expression at offset can name, those of the nearest query first.
func (s *Scope) Visible(offset int) []*Ref {
	at := s.statement.IndexAt(offset)
	var refs []*Ref
	for l := s.after[at].level; l != nil; l = l.outer {
		for _, ref := range l.refs {
			if ref.Kind != SubqueryRef || at < ref.first || ref.last < at {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// Resolve returns the ref that a qualifier at offset stands for, or nil.
func (s *Scope) Resolve(qualifier string, offset int) *Ref {
	for _, ref := range s.Visible(offset) {
		if SameName(ref.Alias, qualifier) {
			return ref
		}
	}
	return nil
}

// RefAt returns the NameRef whose name is written at offset, or nil.
func (s *Scope) RefAt(offset int) *Ref {
	at := s.statement.IndexAt(offset)
	if i := slices.IndexFunc(s.Refs, func(r *Ref) bool { return r.Kind == NameRef && r.first <= at && at <= r.last }); i >= 0 {
		return s.Refs[i]
	}
	return nil
}

// CTEs returns those that can be named at offset, each after those that it can name.
func (s *Scope) CTEs(offset int) []NamedQuery {
	at := s.statement.IndexAt(offset)
	var ctes []NamedQuery
	for l := s.after[at].level; l != nil; l = l.outer {
		visible := sort.Search(len(l.ctes), func(i int) bool { return l.ctes[i].visibleFrom > at })
		ctes = append(slices.Clone(l.ctes[:visible]), ctes...)
	}
	return ctes
}

// Joins reports whether any one query reads several tables, by JOIN or by a comma.
func (s *Scope) Joins() bool {
	return slices.ContainsFunc(s.after, func(state scopeState) bool { return len(state.level.refs) > 1 })
}
