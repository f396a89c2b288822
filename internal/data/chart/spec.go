// Package chart turns a spec and a query into a chart. It groups, bins and samples in DuckDB,
// so that the size of the output does not depend on the size of the data.
package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/display/plot"
)

// Usage is the form of the words that Parse reads.
const Usage = "[KIND] [RELATION] [--x COLUMN] [--y COLUMN] [--color COLUMN] [--facet COLUMN] [--agg NAME] [--bins N] [--title TEXT]"

const maxBins = 500

var (
	kinds      = []plot.Kind{plot.Bar, plot.Line, plot.Area, plot.Scatter, plot.Histogram, plot.Box, plot.Heatmap, plot.Pie}
	aggregates = []string{"sum", "avg", "median", "min", "max", "count"}
)

// Spec says what to draw. What is left empty is chosen from the data.
type Spec struct {
	Kind plot.Kind
	// Relation names the data as the user did. The caller turns it into the query that Draw takes.
	Relation           string
	X, Y, Color, Facet string
	Agg                string
	Bins               int
	Title              string
}

// Flag describes one of the flags that Parse reads.
type Flag struct{ Name, Value, Help string }

// Flags lists the flags in the order that Words writes them.
var Flags = []Flag{
	{"x", "COLUMN", "The category or position."},
	{"y", "COLUMN", "The value. Several, as in revenue,cost, are drawn as series."},
	{"color", "COLUMN", "One colour for each value; in a heatmap, the value of a cell."},
	{"facet", "COLUMN", "One small chart for each value."},
	{"agg", "sum|avg|median|min|max|count", "How rows that share a mark combine. The default is sum."},
	{"bins", "N", "The number of bins in a histogram or along a heatmap's sides."},
	{"title", "TEXT", "The title."},
}

// Parse reads a spec from words that are already split and unquoted, such as bar top --x region.
func Parse(words []string) (Spec, error) {
	var s Spec
	var positional, seen []string
	for i := 0; i < len(words); i++ {
		flag, isFlag := strings.CutPrefix(words[i], "--")
		if !isFlag {
			positional = append(positional, words[i])
			continue
		}
		name, value, hasValue := strings.Cut(flag, "=")
		if !hasValue && i+1 < len(words) {
			i++
			value = words[i]
		}
		if slices.Contains(seen, name) {
			return Spec{}, fmt.Errorf("--%s is given twice", name)
		}
		seen = append(seen, name)
		if err := s.set(name, value); err != nil {
			return Spec{}, err
		}
	}
	if err := s.setPositional(positional); err != nil {
		return Spec{}, err
	}
	return s, s.validate()
}

// Words returns what Parse reads back as s. The caller quotes them.
func (s Spec) Words() []string {
	words := slices.DeleteFunc([]string{string(s.Kind), s.Relation}, func(w string) bool { return w == "" })
	for _, flag := range Flags {
		if text := s.text(flag.Name); text != nil && *text != "" {
			words = append(words, "--"+flag.Name, *text)
		} else if text == nil && s.Bins != 0 {
			words = append(words, "--bins", strconv.Itoa(s.Bins))
		}
	}
	return words
}

// text returns the field behind a flag whose value is text, or nil.
func (s *Spec) text(flag string) *string {
	return map[string]*string{"x": &s.X, "y": &s.Y, "color": &s.Color, "facet": &s.Facet, "agg": &s.Agg, "title": &s.Title}[flag]
}

func (s *Spec) set(flag, value string) error {
	text := s.text(flag)
	switch {
	case text == nil && flag != "bins":
		return fmt.Errorf("a chart has no flag --%s. Its words are: %s", flag, Usage)
	case value == "":
		return fmt.Errorf("--%s needs a value", flag)
	case text != nil:
		*text = value
		return nil
	}
	bins, err := strconv.Atoi(value)
	if err != nil || bins < 1 || bins > maxBins {
		return fmt.Errorf("--bins takes a whole number from 1 to %d, not %q", maxBins, value)
	}
	s.Bins = bins
	return nil
}

// setPositional takes a lone word that is no kind for the relation.
func (s *Spec) setPositional(words []string) error {
	if len(words) > 2 {
		return fmt.Errorf("a chart takes a kind and one relation, so %q is one word too many. Put quotes around a title or a column name that has spaces", words[2])
	}
	if len(words) == 0 {
		return nil
	}
	if kind := plot.Kind(strings.ToLower(words[0])); len(words) == 2 || slices.Contains(kinds, kind) {
		s.Kind, words = kind, words[1:]
	}
	s.Relation = cmp.Or(words...)
	return nil
}

func (s Spec) validate() error {
	if s.Kind != "" && !slices.Contains(kinds, s.Kind) {
		return fmt.Errorf("%q is not a kind of chart. The kinds are %s", s.Kind, strings.Join(Kinds(), ", "))
	}
	if s.Agg != "" && !slices.Contains(aggregates, s.Agg) {
		return fmt.Errorf("--agg takes one of %s, not %q", strings.Join(aggregates, ", "), s.Agg)
	}
	return nil
}

// Kinds returns the names of the kinds of chart.
func Kinds() []string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = string(kind)
	}
	return names
}
