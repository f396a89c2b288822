package sql

import (
	"slices"
	"sort"
	"strings"

	"scaup/internal/sql/sqltext"
)

// Statement is SQL text with what has been worked out about it so far. Each part is worked out once, when it is
// first asked for, so a Statement is for one goroutine at a time.
type Statement struct {
	Text string

	tokens  []sqltext.Token
	lexed   bool
	closers []int
	scope   *Scope
}

// Analyze takes any text: one statement, several, or a part of one.
func Analyze(text string) *Statement { return &Statement{Text: text} }

// Tokens returns the tokens, less comments. Callers do not modify them.
func (s *Statement) Tokens() []sqltext.Token {
	if !s.lexed {
		s.tokens, s.lexed = sqltext.Tokens(s.Text), true
	}
	return s.tokens
}

// Token returns the token at index i, or one of the kind End if there is none.
func (s *Statement) Token(i int) sqltext.Token {
	if tokens := s.Tokens(); 0 <= i && i < len(tokens) {
		return tokens[i]
	}
	return sqltext.Token{}
}

// IndexAt returns how many tokens end at or before a byte offset, which is the index of the one that starts there.
func (s *Statement) IndexAt(offset int) int {
	tokens := s.Tokens()
	return sort.Search(len(tokens), func(i int) bool { return tokens[i].End > offset })
}

// Closer returns the index of the bracket that closes the one at index i, or else that of the last token.
func (s *Statement) Closer(i int) int {
	if s.closers == nil {
		tokens := s.Tokens()
		s.closers = make([]int, len(tokens))
		var open []int
		for i, t := range tokens {
			if opens(t) {
				s.closers[i], open = len(tokens)-1, append(open, i)
			} else if last := len(open) - 1; closes(t) && last >= 0 {
				s.closers[open[last]], open = i, open[:last]
			}
		}
	}
	return s.closers[i]
}

func opens(t sqltext.Token) bool  { return t.Kind == sqltext.Symbol && t.Is("(", "[", "{") }
func closes(t sqltext.Token) bool { return t.Kind == sqltext.Symbol && t.Is(")", "]", "}") }

// skip returns the index after the token at i, or after the brackets that it opens.
func (s *Statement) skip(i int) int {
	if opens(s.Token(i)) {
		return s.Closer(i) + 1
	}
	return i + 1
}

// span returns the text from the token at first to that at last.
func (s *Statement) span(first, last int) string {
	return s.Text[s.tokens[first].Start:s.tokens[last].End]
}

// pathAt reads a dotted name, and returns the index of its last token.
func (s *Statement) pathAt(first int) (path Path, last int) {
	if !isName(s.Token(first)) {
		return nil, first
	}
	path = Path{s.Token(first).Name()}
	for last = first; s.Token(last+1).Is(".") && isName(s.Token(last+2)); last += 2 {
		path = append(path, s.Token(last+2).Name())
	}
	return path, last
}

func isName(t sqltext.Token) bool { return t.Kind == sqltext.Word || t.Kind == sqltext.Quoted }

// Begins reports whether the first word is one of verbs.
func (s *Statement) Begins(verbs ...string) bool { return s.Token(0).Is(verbs...) }

// Has reports whether any token is one of the given keywords or symbols.
func (s *Statement) Has(texts ...string) bool { return sqltext.Has(s.Tokens(), texts...) }

var queryVerbs = []string{"SELECT", "FROM", "WITH", "VALUES", "TABLE", "PIVOT", "PIVOT_WIDER", "UNPIVOT", "PIVOT_LONGER",
	"DESCRIBE", "DESC", "SUMMARIZE", "SHOW"}

// IsQuery reports whether the text begins as a query does. It may still have side effects.
func (s *Statement) IsQuery() bool { return s.Begins(queryVerbs...) || s.Begins("(") }

// Split returns the statements that semicolons part, less empty ones.
func (s *Statement) Split() []*Statement {
	tokens := s.Tokens()
	if len(tokens) > 0 && !sqltext.Has(tokens[:len(tokens)-1], ";") && !s.Begins(";") {
		return []*Statement{s}
	}
	var parts []*Statement
	first := 0
	for i := range len(tokens) + 1 {
		if i == len(tokens) || tokens[i].Is(";") {
			if first < i {
				parts = append(parts, Analyze(s.span(first, i-1)))
			}
			first = i + 1
		}
	}
	return parts
}

// Parameters returns the $name tokens.
func (s *Statement) Parameters() []sqltext.Token {
	if !strings.Contains(s.Text, "$") {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Tokens()), func(t sqltext.Token) bool { return t.Kind != sqltext.Variable })
}

// Qualifies reports whether name stands before a dot anywhere, as a schema or a database does.
func (s *Statement) Qualifies(name string) bool {
	if !strings.Contains(Fold(s.Text), Fold(name)) {
		return false
	}
	for i, t := range s.Tokens() {
		if s.Token(i+1).Is(".") && SameName(t.Name(), name) {
			return true
		}
	}
	return false
}

// WholeRelation returns NAME, as it is written, if the statement is FROM NAME or SELECT * FROM NAME.
func (s *Statement) WholeRelation() (string, bool) {
	from := 0
	if s.Begins("SELECT") && s.Token(1).Is("*") {
		from = 2
	}
	path, last := s.pathAt(from + 1)
	if !s.Token(from).Is("FROM") || path == nil || last != len(s.tokens)-1 || s.tokens[last].Open {
		return "", false
	}
	return s.span(from+1, last), true
}

// Unfinished reports whether more must follow: the text ends inside quotes, a comment or brackets, or on a word
// or an operator that cannot end a statement. open tells the first two from the rest.
func (s *Statement) Unfinished() (unfinished, open bool) {
	last := s.Token(len(s.Tokens()) - 1)
	for t := sqltext.Next(s.Text, last.Start); t.Kind != sqltext.End; t = sqltext.Next(s.Text, t.End) {
		if t.Open {
			return true, true
		}
	}
	depth := 0
	for _, t := range s.tokens {
		if opens(t) {
			depth++
		} else if closes(t) {
			depth--
		}
	}
	dangling := last.Is(",", "=", "<", ">", "+", "-", "/", ".", "SELECT", "FROM", "WHERE", "AND", "OR", "JOIN", "ON", "BY", "AS", "WITH")
	return !last.Is(";") && (depth > 0 || dangling), false
}
