package remote

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Syntax is how a dialect quotes and comments, beyond 'text', "names", -- and /* */. DuckDB's lexer would
// misread each of these, and so take text for code or code for text.
type Syntax struct {
	// Backslash escapes a quote in any string. With EscapeStrings it does so in E'...' alone.
	Backslash, EscapeStrings bool
	// BacktickEscapes is set where a backslash escapes in `name` too.
	BacktickEscapes bool
	// RawStrings are r'...', in which a backslash escapes nothing.
	RawStrings bool
	// DollarQuotes are $tag$...$tag$, Backticks `name` and Brackets [name].
	DollarQuotes, Backticks, Brackets bool
	NestedComments                    bool
	// MySQLComments start with # too, need a space after --, and are code if they start with /*!.
	MySQLComments bool
	// HashComments start with #, and SlashComments with //.
	HashComments, SlashComments bool
	// TripleQuotes are BigQuery's strings in three quotes, and QQuotes are Oracle's q'[...]'.
	TripleQuotes, QQuotes bool
	// ReturnEndsComment is set where a lone carriage return ends a line.
	ReturnEndsComment bool
}

type tokenKind int

const (
	symbol tokenKind = iota
	word
	quoted
	comment
	// executableComment is MySQL's /*! ... */.
	executableComment
)

type token struct {
	kind  tokenKind
	text  string
	start int
}

func (t token) end() int { return t.start + len(t.text) }

func (t token) is(texts ...string) bool {
	return t.kind <= word && slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(text, t.text) })
}

// tokenAt returns an empty token past either end.
func tokenAt(tokens []token, i int) token {
	if i < 0 || i >= len(tokens) {
		return token{}
	}
	return tokens[i]
}

// tokens leaves out spaces and comments.
func (s Syntax) tokens(sql string) []token {
	var tokens []token
	for at := 0; at < len(sql); {
		kind, length := s.scan(sql[at:])
		if kind != comment && sql[at] > ' ' {
			tokens = append(tokens, token{kind: kind, text: sql[at : at+length], start: at})
		}
		at += length
	}
	return tokens
}

func (s Syntax) scan(text string) (tokenKind, int) {
	if kind, length := s.scanComment(text); length > 0 {
		return kind, length
	}
	if length := s.scanQuoted(text); length > 0 {
		return quoted, length
	}
	if length := len(text) - len(strings.TrimLeftFunc(text, isNamePart)); length > 0 {
		return word, length
	}
	if strings.HasPrefix(text, "->>") {
		return symbol, len("->>")
	}
	return symbol, 1
}

func (s Syntax) scanComment(text string) (tokenKind, int) {
	dashes := strings.HasPrefix(text, "--") && (!s.MySQLComments || len(text) == 2 || text[2] <= ' ' || text[2] == 0x7f)
	switch {
	case dashes, (s.MySQLComments || s.HashComments) && text[0] == '#', s.SlashComments && strings.HasPrefix(text, "//"):
		if end := strings.IndexFunc(text, func(r rune) bool { return r == '\n' || r == '\r' && s.ReturnEndsComment }); end >= 0 {
			return comment, end
		}
		return comment, len(text)
	case s.MySQLComments && (strings.HasPrefix(text, "/*!") || strings.HasPrefix(text, "/*M!")):
		return executableComment, through(text, 2, "*/")
	case strings.HasPrefix(text, "/*") && s.NestedComments:
		return comment, nestedComment(text)
	case strings.HasPrefix(text, "/*"):
		return comment, through(text, 2, "*/")
	}
	return symbol, 0
}

func nestedComment(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func (s Syntax) scanQuoted(text string) int {
	if length := s.scanDelimited(text); length > 0 {
		return length
	}
	prefix := strings.ToLower(text[:min(2, len(text))])
	switch first := text[0]; {
	case first == '\'' || first == '"':
		return closingQuote(text, 1, first, s.Backslash)
	case first == '`' && s.Backticks:
		return closingQuote(text, 1, first, s.BacktickEscapes)
	case first == '[' && s.Brackets:
		return closingQuote(text, 1, ']', false)
	case prefix == "e'" && s.EscapeStrings:
		return closingQuote(text, 2, '\'', true)
	case (prefix == "r'" || prefix == `r"`) && s.RawStrings:
		return through(text, 2, prefix[1:])
	}
	return 0
}

// scanDelimited reads the strings whose closing is longer than one quote.
func (s Syntax) scanDelimited(text string) int {
	start := strings.ToLower(text[:min(3, len(text))])
	switch {
	case s.TripleQuotes && (start == "'''" || start == `"""`):
		for i := 3; i < len(text); i++ {
			if text[i] == '\\' {
				i++
			} else if strings.HasPrefix(text[i:], start) {
				return i + 3
			}
		}
		return len(text)
	case s.QQuotes && (strings.HasPrefix(start, "q'") || start == "nq'"):
		opening := strings.IndexByte(text, '\'') + 1
		_, width := utf8.DecodeRuneInString(text[opening:])
		closing := strings.NewReplacer("[", "]", "(", ")", "{", "}", "<", ">").Replace(text[opening : opening+width])
		return through(text, opening+width, closing+"'")
	case s.DollarQuotes && text[0] == '$':
		if end := 1 + strings.IndexFunc(text[1:], func(r rune) bool { return r == '$' || !isNamePart(r) }); end > 0 && text[end] == '$' {
			return through(text, end+1, text[:end+1])
		}
	}
	return 0
}

// closingQuote returns the length of text up to the end of the quotation whose content starts at an offset.
func closingQuote(text string, from int, quote byte, backslash bool) int {
	for i := from; i < len(text); i++ {
		switch {
		case text[i] == '\\' && backslash, text[i] == quote && i+1 < len(text) && text[i+1] == quote:
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return len(text)
}

// through returns the length of text up to the first closing after an offset, or all of it.
func through(text string, from int, closing string) int {
	if at := strings.Index(text[from:], closing); at >= 0 {
		return from + at + len(closing)
	}
	return len(text)
}

func isNamePart(r rune) bool {
	return r == '_' || r == '$' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' || r >= utf8.RuneSelf
}
