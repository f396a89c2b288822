// Package chart turns a spec and a query into a chart. It groups, bins and samples in DuckDB,
// so that the size of the output does not depend on the size of the data.
package chart

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"scaup/display/plot"
	"scaup/internal/text/suggest"
)

const (
	maxBins  = 500
	maxRules = 8
)

var kinds = []plot.Kind{plot.Bar, plot.Line, plot.Area, plot.Scatter, plot.Histogram, plot.Box, plot.Heatmap, plot.Pie}

// Spec says what to draw. What is left empty is chosen from the data.
type Spec struct {
	Kind plot.Kind
	// Relation names the data as the user did. The caller turns it into the query that Draw takes.
	Relation              string
	X, Y, Color, Facet    string
	Agg                   string
	Bins                  int
	Title, XTitle, YTitle string
	// Line and Size name columns. Band is two columns or two values, with a comma between.
	Line, Size, Band string
	// Rules are reference lines, each written VALUE or VALUE=LABEL.
	Rules         []string
	Trend, Labels bool
	Log, Stack    string
	// Save is a file to write the chart to.
	Save string
}

// Flag describes one of the flags that Parse reads. Value is empty for a switch.
type Flag struct{ Name, Value, Help string }

const aggregates = "sum|avg|median|min|max|count"

// Flags lists the flags in the order that Words writes them.
var Flags = []Flag{
	{"x", "COLUMN", "The category or position."},
	{"y", "COLUMN", "The value. Several, as in revenue,cost, are drawn as series."},
	{"color", "COLUMN", "One colour for each value; in a heatmap, the value of a cell."},
	{"facet", "COLUMN", "One small chart for each value."},
	{"agg", aggregates, "How rows that share a mark combine. The default is sum."},
	{"bins", "N", "The number of bins in a histogram or along a heatmap's sides."},
	{"line", "COLUMN", "A line over the bars, on a second axis if its scale needs one."},
	{"size", "COLUMN", "The area of a scatter's points."},
	{"band", "LOW,HIGH", "An interval: two columns around a line or on bars, or two values to shade between."},
	{"rule", "VALUE", "A reference line, as in 100 or 100=Target. It may be repeated."},
	{"trend", "", "A straight line fitted by least squares."},
	{"labels", "", "Write each mark's value beside it."},
	{"log", "x|y|xy", "Make an axis logarithmic, or both."},
	{"stack", "percent|total|none", "Stack colours as shares or as they are, or keep them apart."},
	{"title", "TEXT", "The title."},
	{"x-title", "TEXT", "The title of the axis of --x."},
	{"y-title", "TEXT", "The title of the axis of --y."},
	{"save", "FILE", "Also write the chart to a .png or .svg file, at the quality of a slide."},
}

// field returns a pointer to the field behind a flag, or nil if there is no such flag.
func (s *Spec) field(flag string) any {
	return map[string]any{
		"x": &s.X, "y": &s.Y, "color": &s.Color, "facet": &s.Facet, "agg": &s.Agg, "bins": &s.Bins,
		"line": &s.Line, "size": &s.Size, "band": &s.Band, "rule": &s.Rules, "trend": &s.Trend, "labels": &s.Labels,
		"log": &s.Log, "stack": &s.Stack, "title": &s.Title, "x-title": &s.XTitle, "y-title": &s.YTitle, "save": &s.Save,
	}[flag]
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
		if _, isSwitch := s.field(name).(*bool); !isSwitch && !hasValue && i+1 < len(words) {
			i++
			value = words[i]
		}
		if slices.Contains(seen, name) && name != "rule" {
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
		words = append(words, s.flagWords(flag.Name)...)
	}
	return words
}

// flagWords returns a flag with its values, or nothing if it is not given.
func (s Spec) flagWords(name string) (words []string) {
	flag := "--" + name
	switch field := s.field(name).(type) {
	case *string:
		if *field != "" {
			return []string{flag, *field}
		}
	case *int:
		if *field != 0 {
			return []string{flag, strconv.Itoa(*field)}
		}
	case *bool:
		if *field {
			return []string{flag}
		}
	case *[]string:
		for _, value := range *field {
			words = append(words, flag, value)
		}
	}
	return words
}

func (s *Spec) set(flag, value string) error {
	switch field := s.field(flag).(type) {
	case nil:
		names := make([]string, len(Flags))
		for i, f := range Flags {
			names[i] = "--" + f.Name
		}
		return fmt.Errorf("a chart has no flag --%s.%s Its flags are %s", flag, suggest.Hint("--"+flag, names), strings.Join(names, ", "))
	case *bool:
		if *field = true; value != "" {
			return fmt.Errorf("--%s takes no value", flag)
		}
		return nil
	case *string:
		if *field = value; flag == "log" && value == "x,y" {
			*field = "xy"
		}
	case *[]string:
		*field = append(*field, value)
	case *int:
		if *field, _ = strconv.Atoi(value); value != "" && (*field < 1 || *field > maxBins) {
			return fmt.Errorf("--bins takes a whole number from 1 to %d, not %q", maxBins, value)
		}
	}
	if value == "" {
		return fmt.Errorf("--%s needs a value", flag)
	}
	return nil
}

// setPositional takes a lone word that is no kind for the relation.
func (s *Spec) setPositional(words []string) error {
	if len(words) > 0 && words[0] == "%chart" {
		return errors.New("leave out the word %chart here, and start with the kind")
	}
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
	for _, flag := range Flags {
		choices := strings.Split(flag.Value, "|")
		if value, ok := s.field(flag.Name).(*string); ok && len(choices) > 1 && *value != "" && !slices.Contains(choices, *value) {
			return fmt.Errorf("--%s takes one of %s, not %q", flag.Name, strings.Join(choices, ", "), *value)
		}
	}
	switch {
	case s.Band != "" && strings.Count(s.Band, ",") != 1:
		return fmt.Errorf("--band takes two columns or two values with one comma between them, as in --band low,high, not %q", s.Band)
	case len(s.Rules) > maxRules:
		return fmt.Errorf("a chart takes up to %d of --rule", maxRules)
	case s.Save != "" && !slices.Contains([]string{".png", ".svg"}, s.extension()):
		return fmt.Errorf("--save writes a .png or an .svg file, and %q is neither", s.Save)
	}
	return nil
}

func (s Spec) extension() string { return strings.ToLower(filepath.Ext(s.Save)) }

func (s Spec) logarithmic(axis string) bool { return strings.Contains(s.Log, axis) }

// Kinds returns the names of the kinds of chart.
func Kinds() []string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = string(kind)
	}
	return names
}
