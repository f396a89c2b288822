package formula

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/table/cellfmt"
)

const (
	// maxNesting bounds references within the filters of references, and parentheses within parentheses.
	maxNesting = 8
	// maxTerms bounds one formula, whose exact arithmetic takes longer with each term.
	maxTerms = 200
)

var functions = []string{Count, Sum, Avg, Min, Max, Abs, RowNumber, Highest, Lowest, Latest, Earliest, Unchanged}

// Parse reads what follows {{, through its }}, and returns the text after that.
func Parse(text string) (p *Placeholder, rest string, err error) {
	s := scanner{rest: text}
	p = s.placeholder()
	return p, s.rest, s.err
}

// ParseRef reads the reference that text starts with.
func ParseRef(text string) (r Ref, rest string, err error) {
	s := scanner{rest: text}
	r = s.ref(0)
	return r, s.rest, s.err
}

// ParseExpr reads the value that text starts with.
func ParseExpr(text string) (e Expr, rest string, err error) {
	s := scanner{rest: text}
	e = s.sum(0)
	return e, s.rest, s.err
}

// scanner reads placeholders. Its first error sticks, and after that it accepts nothing.
type scanner struct {
	rest  string
	terms int
	err   error
}

func (s *scanner) placeholder() *Placeholder {
	p := &Placeholder{}
	switch {
	case s.keyword("untraced"):
		p.Untraced = s.name()
	case s.keyword("doubt"):
		p.Doubt = s.name()
	case s.keyword("while"):
		for more := true; more; more = s.accept(",") {
			p.While = append(p.While, s.condition())
		}
	default:
		s.value(p)
	}
	s.expect("}}")
	return p
}

// keyword takes a word that something follows, so that a variable of that name still works.
func (s *scanner) keyword(word string) bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(s.rest, " "), word+" ")
	if rest = strings.TrimLeft(rest, " "); !found || rest == "" || strings.ContainsAny(rest[:1], "}:.[+-*/") {
		return false
	}
	s.rest = rest
	return true
}

func (s *scanner) value(p *Placeholder) {
	// A quoted name and a quoted text look alike, and a value is never a text.
	if p.Expr = s.sum(0); p.IsText && p.Constant != "" {
		p.Expr = Expr{Ref: Ref{Name: p.Constant}}
	}
	if len(p.Refs()) == 0 {
		s.fail("a name")
	}
	if p.IsRef() && p.IsCell() && s.accept("for ") {
		p.For = s.filters(0)
	}
	if s.accept(":") {
		// A space at the start groups digits, so only the end is trimmed.
		p.Format = strings.TrimRight(s.take(func(r rune) bool { return r != '}' && r != '\n' }), " ")
		if !IsChoice(p.Format) && p.Format != Worded {
			_, s.err = cellfmt.Parse(p.Format)
		}
	}
}

func (s *scanner) condition() Expr {
	left := s.sum(0)
	if left.IsRef() && !left.IsCell() && left.Name == Unchanged {
		return Call(Unchanged)
	}
	for _, op := range []string{"<=", ">=", "<", ">", "=", "~"} {
		if s.accept(op) {
			return Call(op, left, s.sum(0))
		}
	}
	if !slices.Contains([]string{Highest, Lowest, Latest, Earliest, Unchanged}, left.Op) {
		s.fail("a comparison such as > 0")
	}
	return left
}

func (s *scanner) sum(depth int) Expr {
	return s.chain("+", "-", func() Expr { return s.chain("*", "/", func() Expr { return s.term(depth) }) })
}

func (s *scanner) chain(op, inverse string, operand func() Expr) Expr {
	for e := operand(); ; {
		switch {
		case s.accept(op):
			e = Call(op, e, operand())
		case s.accept(inverse):
			e = Call(inverse, e, operand())
		default:
			return e
		}
	}
}

func (s *scanner) term(depth int) Expr {
	if s.terms++; depth > maxNesting || s.terms > maxTerms {
		s.fail("a shorter formula")
		return Expr{}
	}
	if s.accept("(") {
		e := s.sum(depth + 1)
		s.expect(")")
		return e
	}
	if s.accept("-") {
		e := s.term(depth + 1)
		if e.Constant == "" || e.IsText || e.Constant[0] == '-' {
			return Call("-", Number(0), e)
		}
		return Expr{Constant: "-" + e.Constant}
	}
	s.accept("")
	if digits := s.take(func(r rune) bool { return r == '.' || '0' <= r && r <= '9' }); digits != "" {
		if _, err := strconv.ParseFloat(digits, 64); err != nil {
			s.fail("a number")
		}
		return Expr{Constant: digits}
	}
	for _, name := range functions {
		if s.accept(name + "(") {
			return s.call(name, depth)
		}
	}
	quoted := strings.HasPrefix(s.rest, `"`)
	if quoted && strings.HasPrefix(s.rest, `""`) {
		return Text(s.quoted())
	}
	r := s.ref(0)
	if quoted && !r.IsCell() {
		return Text(r.Name)
	}
	return Expr{Ref: r}
}

func (s *scanner) call(name string, depth int) Expr {
	e := Call(name)
	for more := true; more; more = s.accept(",") {
		e.Args = append(e.Args, s.sum(depth+1))
	}
	first := &e.Args[0]
	if name == Count && first.IsText && first.Constant != "" {
		*first = Expr{Ref: Ref{Name: first.Constant}}
	}
	switch name {
	case Abs:
	case Count, Unchanged:
		if slices.ContainsFunc(e.Args, func(arg Expr) bool { return !arg.IsRef() }) {
			s.fail("the name of a query in " + name + "()")
		}
	default:
		if !first.IsRef() || !first.IsCell() {
			s.fail("a column in " + name + "(), such as top.total")
		}
	}
	if len(e.Args) > 1 && name != Unchanged && name != Highest && name != Lowest {
		s.fail("one argument in " + name + "()")
	}
	s.expect(")")
	return e
}

func (s *scanner) ref(depth int) Ref {
	if depth > maxNesting {
		s.fail(fmt.Sprintf("at most %d levels of references", maxNesting))
	}
	r := Ref{Name: s.name()}
	picked := s.accept("[")
	if picked {
		s.rows(&r, depth)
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

func (s *scanner) rows(r *Ref, depth int) {
	if r.Each = s.accept("*"); r.Each {
		return
	}
	if r.Row = s.integer(); r.Row == 0 {
		r.Where = s.filters(depth)
	} else if r.Each = s.accept(".."); r.Each {
		if r.LastRow = s.integer(); r.Row < 0 || r.LastRow < r.Row {
			s.fail("a range of rows such as 1..3")
		}
	}
}

func (s *scanner) filters(depth int) []Filter {
	var all []Filter
	for more := true; more; more = s.accept(",") {
		if s.accept("'") {
			all = append(all, Filter{Text: s.singleQuoted()})
			continue
		}
		// A row's key may be empty, though a name may not.
		if s.accept(`""`) {
			all = append(all, Filter{})
			continue
		}
		f := Filter{Column: s.name()}
		switch {
		case !s.accept("="):
			f = Filter{Text: f.Column}
		case s.accept("$"):
			f.Ref = new(s.ref(depth + 1))
		case s.accept("'"):
			f.Text = s.singleQuoted()
		case strings.HasPrefix(s.rest, `"`):
			f.Text = s.quoted()
		default:
			if f.Text = s.take(func(r rune) bool { return IsNamePart(r) || r == '-' || r == '.' }); f.Text == "" {
				s.fail("a value")
			}
		}
		all = append(all, f)
	}
	return all
}

func (s *scanner) singleQuoted() string {
	text := s.take(func(r rune) bool { return r != '\'' && r != '\n' })
	s.expect("'")
	return text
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
		name = s.take(IsNamePart)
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
