// Package words reads and writes the arguments of a magic.
//
// A word may be wrapped in single or double quotes, inside which a doubled quote stands for one, as in SQL.
// A backslash is an ordinary character, as Windows paths need, except before a space.
package words

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Word is one argument, with its byte offsets in the line.
type Word struct {
	Text       string
	Start, End int
	// Quoted is set if it starts with a quote, so that it is never a flag.
	Quoted bool
}

// Split returns the text of each word in line.
func Split(line string) ([]string, error) {
	var texts []string
	for from := 0; ; {
		word, found, err := Next(line, from)
		if err != nil || !found {
			return texts, err
		}
		texts, from = append(texts, word.Text), word.End
	}
}

// Next returns the first word at or after byte offset from. A lone -- starts a comment.
func Next(line string, from int) (word Word, found bool, err error) {
	rest := strings.TrimLeftFunc(line[from:], unicode.IsSpace)
	if rest == "" || rest == "--" || strings.HasPrefix(rest, "-- ") {
		return Word{}, false, nil
	}
	word = Word{Start: len(line) - len(rest), Quoted: isQuote(rest[0])}
	var text strings.Builder
	i := 0
	for i < len(rest) {
		r, size := utf8.DecodeRuneInString(rest[i:])
		part := rest[i : i+size]
		switch {
		case unicode.IsSpace(r):
			word.Text, word.End = text.String(), word.Start+i
			return word, true, nil
		case strings.HasPrefix(rest[i:], `\ `):
			part, size = " ", 2
		case r == '{' && placeholderLength(rest[i:]) > 0:
			size = placeholderLength(rest[i:])
			part = rest[i : i+size]
		case isQuote(rest[i]) && (i == 0 || rest[i-1] == '=' || rest[i-1] == '.' && r == '"'):
			if part, size, err = unquote(rest[i:]); err != nil {
				return word, false, err
			}
			// In schema."my table" the quotes are SQL's.
			if i > 0 && rest[i-1] == '.' {
				part = rest[i : i+size]
			}
		}
		text.WriteString(part)
		i += size
	}
	word.Text, word.End = text.String(), len(line)
	return word, true, nil
}

func isQuote(b byte) bool { return b == '"' || b == '\'' }

func unquote(s string) (text string, length int, err error) {
	quote := s[:1]
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] != s[0]:
		case strings.HasPrefix(s[i+1:], quote):
			i++
		default:
			return strings.ReplaceAll(s[1:i], quote+quote, quote), i + 1, nil
		}
	}
	return "", 0, fmt.Errorf("the quote in %.40s is not closed", s)
}

// Join writes texts as a line that Split reads back.
func Join(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return strings.Join(quoted, " ")
}

// Quote wraps text in quotes if it needs them to stay one word.
func Quote(text string) string {
	if text != "" && text != "--" && !strings.ContainsAny(text, `"';\{`) && !strings.ContainsFunc(text, unicode.IsSpace) {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
