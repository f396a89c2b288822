package cellfmt

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scaup/internal/table"
)

// Rule says how the columns of one name read.
type Rule struct {
	// Column is the name, which matches in any case.
	Column string
	// Spec is a format that Parse reads, and Label what the column is called. Either may be empty.
	Spec, Label string
}

// Set holds a notebook's rules. The zero Set has none. It never changes, so it may be copied and shared.
type Set struct{ rules map[string]Rule }

// Rule returns the rule for a column, which is empty if it has none.
func (s Set) Rule(column string) Rule { return s.rules[strings.ToLower(column)] }

// Rules lists the rules by column.
func (s Set) Rules() []Rule {
	var rules []Rule
	for _, name := range slices.Sorted(maps.Keys(s.rules)) {
		rules = append(rules, s.rules[name])
	}
	return rules
}

// With returns s with r in place of its column's rule.
func (s Set) With(r Rule) Set {
	rules := map[string]Rule{}
	maps.Copy(rules, s.rules)
	if rules[strings.ToLower(r.Column)] = r; r.Spec == "" && r.Label == "" {
		delete(rules, strings.ToLower(r.Column))
	}
	return Set{rules}
}

// Declare returns s changed by the words of one %format line: COLUMN,... [SPEC] [--label TEXT] [--clear].
// A format or label that the line does not give stays as it was.
func (s Set) Declare(words []string) (Set, error) {
	d, err := parseDeclaration(words)
	if err != nil {
		return s, err
	}
	for _, column := range d.columns {
		r := s.Rule(column)
		if d.clear {
			r = Rule{}
		}
		r.Column = column
		if d.spec != "" {
			r.Spec = d.spec
		}
		if d.label != "" {
			r.Label = d.label
		}
		s = s.With(r)
	}
	return s, nil
}

type declaration struct {
	columns     []string
	spec, label string
	clear       bool
}

func parseDeclaration(words []string) (d declaration, err error) {
	var positional []string
	for i := 0; i < len(words); i++ {
		switch flag, value, joined := strings.Cut(words[i], "="); {
		case flag == "--clear":
			d.clear = true
		case flag == "--label":
			if !joined && i+1 < len(words) {
				i++
				value = words[i]
			}
			if d.label = strings.Join(strings.Fields(value), " "); d.label == "" {
				return d, errors.New("--label needs a text")
			}
		case strings.HasPrefix(flag, "--"):
			return d, fmt.Errorf("there is no flag %s. The flags are --label and --clear", flag)
		default:
			positional = append(positional, words[i])
		}
	}
	// The list of columns may have spaces after its commas, and a date format spaces of its own.
	for more := true; more && len(positional) > 0; positional = positional[1:] {
		for name := range strings.SplitSeq(positional[0], ",") {
			if name = strings.TrimSpace(name); name != "" {
				d.columns = append(d.columns, name)
			}
		}
		more = strings.HasSuffix(positional[0], ",")
	}
	d.spec = strings.Join(positional, " ")
	return d, d.validate()
}

func (d declaration) validate() error {
	switch {
	case len(d.columns) == 0:
		return errors.New("name a column first")
	case d.spec == "" && d.label == "" && !d.clear:
		return errors.New("give a format after the column, such as $,.2f, or a --label")
	case d.label != "" && len(d.columns) > 1:
		return errors.New("a label is for one column. Give each its own line")
	}
	_, err := Parse(d.spec)
	return err
}

// Spec returns the format of a column, or "" if it has none that suits its type.
// A rule goes by name alone, so it meets columns of types that it was not meant for.
func (s Set) Spec(c table.Column) string {
	spec := s.Rule(c.Name).Spec
	if spec == "" {
		return ""
	}
	if _, forNumbers := ParseNumber(spec); forNumbers != c.Numeric() {
		return ""
	}
	return spec
}

// Heading returns what a reader is shown for a column: its label, or else its name without underscores.
func (s Set) Heading(column string) string {
	if label := s.Rule(column).Label; label != "" {
		return label
	}
	if spaced := strings.Join(strings.FieldsFunc(column, func(r rune) bool { return r == '_' }), " "); spaced != "" {
		return spaced
	}
	return column
}

// Lenient returns a function that writes values in a format, and leaves alone what the format cannot write.
func Lenient(spec string) func(value string) string {
	format, err := Parse(spec)
	return func(value string) string {
		if err == nil {
			if text, err := format(value); err == nil {
				return text
			}
		}
		return value
	}
}
