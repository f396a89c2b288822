package report

import (
	"fmt"
	"strconv"
	"strings"

	"scaup/internal/table/cellfmt"
)

// maxNesting bounds references within the conditions of references.
const maxNesting = 8

// scanner reads placeholders. Its first error sticks, and after that it accepts nothing.
type scanner struct {
	rest string
	err  error
}

// placeholder reads what follows {{, through its }}.
func (s *scanner) placeholder() *Placeholder {
	p := &Placeholder{}
	switch {
	case s.accept("count("):
		p.Count, p.Name = true, s.name()
		s.expect(")")
	case strings.HasPrefix(strings.TrimLeft(s.rest, " "), `untraced "`):
		s.accept("untraced")
		if p.Untraced = s.name(); p.Untraced == "" {
			s.fail("a number")
		}
		s.expect("}}")
		return p
	default:
		p.Ref = s.ref(0)
	}
	if p.IsCell() && s.accept("for ") {
		p.For = s.conditions(0)
	}
	if s.accept(":") {
		// A space at the start groups digits, so only the end is trimmed.
		p.Format = strings.TrimRight(s.take(func(r rune) bool { return r != '}' && r != '\n' }), " ")
		_, s.err = cellfmt.Parse(p.Format)
	}
	s.expect("}}")
	return p
}

func (s *scanner) ref(depth int) Ref {
	if depth > maxNesting {
		s.fail(fmt.Sprintf("at most %d levels of references", maxNesting))
	}
	r := Ref{Name: s.name()}
	picked := s.accept("[")
	if picked {
		if r.Row = s.integer(); r.Row == 0 {
			r.Where = s.conditions(depth)
		}
		s.expect("]")
	}
	if !s.accept(".") {
		if picked {
			s.fail("a column, as in top[2].total")
		}
	} else if r.Position = s.integer(); r.Position == 0 {
		r.Column = s.name()
	}
	return r
}

func (s *scanner) conditions(depth int) []Condition {
	var all []Condition
	for more := true; more; more = s.accept(",") {
		c := Condition{Column: s.name()}
		s.expect("=")
		switch {
		case s.accept("$"):
			c.Ref = new(s.ref(depth + 1))
		case s.accept("'"):
			c.Text = s.take(func(r rune) bool { return r != '\'' && r != '\n' })
			s.expect("'")
		case strings.HasPrefix(s.rest, `"`):
			c.Text = s.quoted()
		default:
			if c.Text = s.take(func(r rune) bool { return isNamePart(r) || r == '-' || r == '.' }); c.Text == "" {
				s.fail("a value")
			}
		}
		all = append(all, c)
	}
	return all
}

// integer returns 0 if there is none.
func (s *scanner) integer() int {
	s.accept("")
	text := s.take(func(r rune) bool { return r == '-' || '0' <= r && r <= '9' })
	n, err := strconv.Atoi(text)
	if text != "" && (n == 0 || err != nil) {
		s.rest = text + s.rest
		s.fail("a number that counts from 1")
		return 0
	}
	return n
}

func (s *scanner) name() string {
	s.accept("")
	var name string
	if strings.HasPrefix(s.rest, `"`) {
		name = s.quoted()
	} else {
		name = s.take(isNamePart)
	}
	if name == "" {
		s.fail("a name")
	}
	return name
}

func (s *scanner) quoted() string {
	prefix, err := strconv.QuotedPrefix(s.rest)
	if err != nil {
		s.fail("text with a closing quote")
		return ""
	}
	s.rest = s.rest[len(prefix):]
	text, _ := strconv.Unquote(prefix) // QuotedPrefix has checked it
	return text
}

func (s *scanner) take(belongs func(rune) bool) string {
	rest := strings.TrimLeftFunc(s.rest, belongs)
	taken := s.rest[:len(s.rest)-len(rest)]
	s.rest = rest
	return taken
}

// accept skips spaces and then the symbol, if that comes next.
func (s *scanner) accept(symbol string) bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(s.rest, " "), symbol)
	if !found || s.err != nil {
		return false
	}
	s.rest = rest
	return true
}

func (s *scanner) expect(symbol string) {
	if !s.accept(symbol) {
		s.fail(symbol)
	}
}

func (s *scanner) fail(wanted string) {
	if s.err != nil {
		return
	}
	found := "the end of the line"
	if line, _, _ := strings.Cut(s.rest, "\n"); line != "" {
		found = fmt.Sprintf("%.20q", line)
	}
	s.err = fmt.Errorf(`expected %s but found %s. A value looks like {{top.total:,.2f}}; write \{{ for plain braces`, wanted, found)
}
