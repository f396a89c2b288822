// Package pyliteral reads a cell of Python literal assignments, as papermill -l python injects, into SQL.
package pyliteral

import (
	"fmt"
	"strconv"
	"strings"

	"scaup/internal/sql/sqltext"
	"scaup/internal/text/lazy"
)

// Assignment gives a variable the value of a SQL expression.
type Assignment struct{ Name, SQL string }

// maxDepth bounds lists and dicts inside each other.
const maxDepth = 100

// Detect reports whether cell is Python assignments. No SQL starts with # or with name =.
func Detect(cell string) bool {
	first := sqltext.Next(cell, 0)
	for first.Kind == sqltext.Comment {
		first = sqltext.Next(cell, first.End)
	}
	return first.Is("#") || first.Kind == sqltext.Word && sqltext.Next(cell, first.End).Is("=")
}

// Parse reads every assignment of a cell.
func Parse(cell string) ([]Assignment, error) {
	p := &parser{cell: cell, rest: cell}
	var assignments []Assignment
	for p.skip(); p.rest != ""; p.skip() {
		name := sqltext.Next(p.rest, 0)
		if name.Kind == sqltext.Word {
			p.rest = p.rest[name.End:]
		}
		if name.Kind != sqltext.Word || !p.take("=") {
			return nil, p.errorf("a cell of parameters holds only lines such as region = \"EU\". SQL goes in another cell, and its comments start with --")
		}
		value, err := p.value(0)
		if err != nil {
			return nil, err
		}
		p.take(";")
		assignments = append(assignments, Assignment{Name: name.Text, SQL: value})
	}
	return assignments, nil
}

type parser struct{ cell, rest string }

func (p *parser) errorf(format string, args ...any) error {
	line := 1 + strings.Count(p.cell[:len(p.cell)-len(p.rest)], "\n")
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}

// skip passes space and comments, Python's and SQL's.
func (p *parser) skip() {
	for {
		p.rest = strings.TrimLeft(p.rest, " \t\r\n\uFEFF\u00A0")
		if !strings.HasPrefix(p.rest, "#") && !strings.HasPrefix(p.rest, "--") {
			return
		}
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	}
}

func (p *parser) take(text string) (taken bool) {
	p.skip()
	p.rest, taken = strings.CutPrefix(p.rest, text)
	return taken
}

var number = lazy.Regexp(`^[-+]?(\d[\d_]*\.?[\d_]*|\.\d[\d_]*)([eE][-+]?\d+)?`)

func (p *parser) value(depth int) (string, error) {
	switch {
	case depth > maxDepth:
		return "", p.errorf("the value is nested more than %d deep", maxDepth)
	case p.take("True"):
		return "true", nil
	case p.take("False"):
		return "false", nil
	case p.take("None"):
		return "NULL", nil
	case p.take("float("):
		items, _, err := p.items(")", depth, p.value)
		return "(" + strings.Join(items, ", ") + ")::DOUBLE", err
	case p.take("["):
		items, _, err := p.items("]", depth, p.value)
		return "[" + strings.Join(items, ", ") + "]", err
	case p.take("("):
		items, comma, err := p.items(")", depth, p.value)
		if len(items) == 1 && !comma {
			return items[0], err
		}
		return "[" + strings.Join(items, ", ") + "]", err
	case p.take("{"):
		entries, _, err := p.items("}", depth, p.entry)
		if len(entries) == 0 {
			return "MAP {}", err
		}
		return "{" + strings.Join(entries, ", ") + "}", err
	case p.atString():
		text, err := p.text()
		return "(" + strings.ReplaceAll(sqltext.Literal(text), "\x00", "' || chr(0) || '") + ")", err
	default:
		return p.number()
	}
}

func (p *parser) number() (string, error) {
	typed := number().FindString(p.rest)
	digits := strings.TrimLeft(typed, "+-")
	switch {
	case typed == "":
		return "", p.errorf("a parameter is a number, quoted text, True, False, None, a list or a dict. To store a result, write name << QUERY. For anything else use SET VARIABLE")
	case strings.ContainsAny(typed, ".eE"):
		p.rest = p.rest[len(typed):]
		return sqltext.Literal(strings.ReplaceAll(typed, "_", "")) + "::DOUBLE", nil
	case len(digits) > 1 && digits[0] == '0':
		return "", p.errorf("%s starts with a zero, which a number would lose. Write %q", typed, typed)
	}
	p.rest = p.rest[len(typed):]
	return typed, nil
}

func (p *parser) items(closing string, depth int, item func(int) (string, error)) (items []string, comma bool, err error) {
	for !p.take(closing) {
		if len(items) > 0 && !comma {
			return nil, false, p.errorf("a comma or %s is missing", closing)
		}
		value, err := item(depth + 1)
		if err != nil {
			return nil, false, err
		}
		items, comma = append(items, value), p.take(",")
	}
	return items, comma, nil
}

func (p *parser) entry(depth int) (string, error) {
	if !p.atString() {
		return "", p.errorf("a dict's keys must be quoted text")
	}
	key, err := p.text()
	if err != nil {
		return "", err
	}
	if !p.take(":") {
		return "", p.errorf("a colon is missing after the key %q", key)
	}
	value, err := p.value(depth)
	return sqltext.Ident(key) + ": " + value, err
}

func (p *parser) atString() bool {
	p.skip()
	return strings.HasPrefix(p.rest, `"`) || strings.HasPrefix(p.rest, "'")
}

// text reads strings that stand side by side as one, as Python does.
func (p *parser) text() (string, error) {
	var text strings.Builder
	for p.atString() {
		quote := p.rest[0]
		for p.rest = p.rest[1:]; p.rest == "" || p.rest[0] != quote; {
			if p.rest == "" || p.rest[0] == '\n' {
				return "", p.errorf("the quote is not closed")
			}
			text.WriteRune(p.character())
		}
		p.rest = p.rest[1:]
	}
	return text.String(), nil
}

// character reads one character. Unlike in Go, \xfc is a code point, and an unknown escape keeps its backslash.
func (p *parser) character() rune {
	quote := byte('"')
	if strings.HasPrefix(p.rest, `\'`) {
		quote = '\''
	}
	r, _, rest, err := strconv.UnquoteChar(p.rest, quote)
	if err != nil {
		r, rest = rune(p.rest[0]), p.rest[1:]
	}
	p.rest = rest
	return r
}
