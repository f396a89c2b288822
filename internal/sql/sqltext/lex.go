// Package sqltext lexes and quotes SQL text in DuckDB's dialect without running it.
package sqltext

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is a class of token.
type Kind int

// The kinds of token.
const (
	End      Kind = iota // no text is left
	Word                 // a keyword or an unquoted name
	Quoted               // "a name"
	String               // 'text', E'text' or $$text$$
	Number               // 1, 1.5e3, 1_000
	Variable             // $name
	Comment
	Symbol // any other single character
)

// Token is a span of SQL text. Start and End are byte offsets.
type Token struct {
	Kind       Kind
	Text       string
	Start, End int
	// Open is set on a string, quoted name or block comment that the text ends inside.
	Open bool
}

// Is reports whether t is one of the given keywords or symbols, in any case.
func (t Token) Is(texts ...string) bool {
	if t.Kind != Word && t.Kind != Symbol {
		return false
	}
	for _, text := range texts {
		if strings.EqualFold(t.Text, text) {
			return true
		}
	}
	return false
}

// Name is the name that a Word, Quoted or Variable token stands for, and "" for any other.
func (t Token) Name() string {
	switch t.Kind {
	case Word:
		return t.Text
	case Variable:
		return t.Text[1:]
	case Quoted:
		inner := t.Text[1:]
		if !t.Open {
			inner = inner[:len(inner)-1]
		}
		return strings.ReplaceAll(inner, `""`, `"`)
	default:
		return ""
	}
}

// Value is the text of a String token, and "" for any other. Backslash escapes are left as they are.
func (t Token) Value() string {
	if t.Kind != String {
		return ""
	}
	if t.Text[0] == '$' {
		tag := t.Text[:strings.Index(t.Text[1:], "$")+2]
		return strings.TrimSuffix(t.Text[len(tag):], tag)
	}
	_, inner, _ := strings.Cut(t.Text, "'")
	if !t.Open {
		inner = inner[:len(inner)-1]
	}
	return strings.ReplaceAll(inner, "''", "'")
}

// Has reports whether any of tokens is one of the given keywords or symbols.
func Has(tokens []Token, texts ...string) bool {
	return slices.ContainsFunc(tokens, func(t Token) bool { return t.Is(texts...) })
}

// Tokens returns the tokens of sql, less its comments.
func Tokens(sql string) []Token {
	var tokens []Token
	for t := Next(sql, 0); t.Kind != End; t = Next(sql, t.End) {
		if t.Kind != Comment {
			tokens = append(tokens, t)
		}
	}
	return tokens
}

// Next returns the first token at or after byte offset from.
func Next(sql string, from int) Token {
	rest := strings.TrimLeftFunc(sql[from:], isSpace)
	start := len(sql) - len(rest)
	kind, length := scan(rest)
	open := length < 0
	if open {
		length = len(rest)
	}
	return Token{Kind: kind, Text: rest[:length], Start: start, End: start + length, Open: open}
}

// scan classifies the token that s starts with. The length is negative if it is never closed.
func scan(s string) (Kind, int) {
	first, size := utf8.DecodeRuneInString(s)
	switch {
	case s == "":
		return End, 0
	case strings.HasPrefix(s, "--"):
		return Comment, span(s, func(r rune) bool { return r != '\n' && r != '\r' })
	case strings.HasPrefix(s, "/*"):
		return Comment, blockComment(s)
	case first == '\'':
		return String, quoted(s, 0, false)
	case first == '"':
		return Quoted, quoted(s, 0, false)
	case strings.HasPrefix(s, "e'"), strings.HasPrefix(s, "E'"):
		return String, quoted(s, 1, true)
	case first == '$':
		return dollar(s)
	case isDigit(first), first == '.' && len(s) > 1 && isDigit(rune(s[1])):
		return Number, number(s)
	case isNamePart(first):
		return Word, span(s, func(r rune) bool { return isNamePart(r) || r == '$' })
	default:
		return Symbol, size
	}
}

func blockComment(s string) int {
	depth := 0
	for i := 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
			if depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

func quoted(s string, opening int, backslashEscapes bool) int {
	quote := s[opening]
	for i := opening + 1; i < len(s); i++ {
		switch {
		case backslashEscapes && s[i] == '\\':
			i++
		case s[i] != quote:
		case i+1 < len(s) && s[i+1] == quote:
			i++
		default:
			return i + 1
		}
	}
	return -1
}

func dollar(s string) (Kind, int) {
	length := 1 + span(s[1:], isNamePart)
	switch {
	case length > 1 && isDigit(rune(s[1])):
		return Symbol, 1
	case length < len(s) && s[length] == '$':
		tag := s[:length+1]
		body := strings.Index(s[len(tag):], tag)
		if body < 0 {
			return String, -1
		}
		return String, body + 2*len(tag)
	case length > 1:
		return Variable, length
	default:
		return Symbol, 1
	}
}

func number(s string) int {
	length := span(s, func(r rune) bool { return isDigit(r) || r == '_' || r == '.' })
	if length == len(s) || s[length] != 'e' && s[length] != 'E' {
		return length
	}
	exponent := length + 1
	if exponent < len(s) && (s[exponent] == '+' || s[exponent] == '-') {
		exponent++
	}
	if digits := span(s[exponent:], isDigit); digits > 0 {
		return exponent + digits
	}
	return length
}

func span(s string, accept func(rune) bool) int {
	return len(s) - len(strings.TrimLeftFunc(s, accept))
}

// DuckDB reads no-break and zero-width spaces, which pasted text often holds, as spaces.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u2060' || '\u200B' <= r && r <= '\u200F'
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isNamePart(r rune) bool {
	return r == '_' || isDigit(r) || 'a' <= r|0x20 && r|0x20 <= 'z' || r >= utf8.RuneSelf && !isSpace(r)
}
