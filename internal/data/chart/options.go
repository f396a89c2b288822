package chart

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/display/plot"
)

// kindsOfFlag lists the kinds of chart that take a flag, for the flags that not all do.
var kindsOfFlag = map[string][]plot.Kind{
	"line":    {plot.Bar},
	"size":    {plot.Scatter},
	"band":    {plot.Bar, plot.Line, plot.Area, plot.Scatter, plot.Histogram, plot.Box},
	"rule":    {plot.Bar, plot.Line, plot.Area, plot.Scatter, plot.Histogram, plot.Box},
	"trend":   {plot.Bar, plot.Line, plot.Area, plot.Scatter},
	"log":     {plot.Bar, plot.Line, plot.Area, plot.Scatter, plot.Histogram, plot.Box},
	"stack":   {plot.Bar, plot.Area, plot.Histogram},
	"x-title": {plot.Bar, plot.Line, plot.Area, plot.Scatter, plot.Histogram, plot.Box, plot.Heatmap},
	"y-title": {plot.Bar, plot.Line, plot.Area, plot.Scatter, plot.Histogram, plot.Box, plot.Heatmap},
}

// impliedKind returns the kind that a flag settles, because no other takes it.
func (s Spec) impliedKind() plot.Kind {
	for _, flag := range Flags {
		if kinds := kindsOfFlag[flag.Name]; len(kinds) == 1 && s.flagWords(flag.Name) != nil {
			return kinds[0]
		}
	}
	return ""
}

// findLayerColumns finds the columns of --line, --size and --band. A band of two values has none.
func (j *job) findLayerColumns() error {
	low, high, _ := strings.Cut(j.spec.Band, ",")
	low, high = strings.TrimSpace(low), strings.TrimSpace(high)
	if _, err := j.find("band", low); err != nil && isValue(low) {
		low, high = "", ""
	} else if j.spec.Band != "" && (low == "" || high == "") {
		return errors.New("--band takes two columns or two values with no space between them, as in --band low,high")
	}
	for _, wanted := range []struct {
		flag, name string
		found      **column
	}{{"line", j.spec.Line, &j.line}, {"size", j.spec.Size, &j.size}, {"band", low, &j.low}, {"band", high, &j.high}} {
		c, err := j.find(wanted.flag, wanted.name)
		if err != nil {
			return err
		}
		if *wanted.found = c; c != nil && c.scale != plot.Number {
			return fmt.Errorf("--%s needs numbers, and %s is %s. Cast it in SQL", wanted.flag, c.Name, c.Type)
		}
	}
	return nil
}

// checkOptions refuses the layers and options that do not fit the chart, and then applies --log.
func (j *job) checkOptions() error {
	for _, flag := range Flags {
		if kinds := kindsOfFlag[flag.Name]; kinds != nil && j.spec.flagWords(flag.Name) != nil && !slices.Contains(kinds, j.spec.Kind) {
			return fmt.Errorf("--%s does not fit a %s chart. It is for %s", flag.Name, j.spec.Kind, listKinds(kinds))
		}
	}
	for _, check := range []func() error{j.checkStack, j.checkLayers, j.checkLog} {
		if err := check(); err != nil {
			return err
		}
	}
	if j.spec.logarithmic("x") {
		j.x = j.x.onLogAxis()
	}
	// Other kinds draw aggregates, and a row below zero may be part of a sum above it.
	if j.spec.logarithmic("y") && (j.spec.Kind == plot.Scatter || j.spec.Kind == plot.Box) {
		j.y = j.y.onLogAxis()
	}
	return nil
}

func listKinds(kinds []plot.Kind) string {
	var text string
	for i, kind := range kinds {
		switch {
		case i == 0:
		case i == len(kinds)-1:
			text += " and "
		default:
			text += ", "
		}
		text += string(kind)
	}
	return text + " charts"
}

func (j *job) checkStack() error {
	switch stack := plot.Stack(j.spec.Stack); {
	case stack == "":
		return nil
	case j.color == nil:
		return errors.New("--stack arranges colours, so it needs a --color or several --y columns")
	case stack == plot.StackNone && j.spec.Kind == plot.Histogram:
		return errors.New("a histogram always stacks its colours. Use --facet to keep them apart")
	case stack == plot.StackNone:
		return nil
	case !j.measure(j.y).additive():
		return fmt.Errorf("only sums and counts add up, so --stack does not go with --agg %s", j.spec.Agg)
	case j.spec.logarithmic("y"):
		return errors.New("on a log axis the parts of a stack do not keep their proportions. Leave out --stack or --log")
	case j.low != nil:
		return errors.New("an interval has no place on a stacked bar. Leave out --stack or --band")
	}
	return nil
}

func (j *job) checkLayers() error {
	switch kind := j.spec.Kind; {
	case j.low != nil && kind != plot.Line && kind != plot.Bar:
		return fmt.Errorf("a --band of two columns is for line and bar charts. A %s chart takes two values, as in --band 10,20", kind)
	case j.low != nil && kind == plot.Bar && j.listed != nil:
		return errors.New("a --band on bars belongs to one --y column, not several")
	case !j.spec.Trend:
		return nil
	case j.color != nil && (kind == plot.Bar || kind == plot.Area):
		return fmt.Errorf("--trend does not fit a %s chart with several colours. Use a line chart, or --facet", kind)
	case kind == plot.Scatter && (j.x.scale == plot.Category || j.y.scale != plot.Number):
		return errors.New("--trend on a scatter chart needs numbers or dates for --x, and numbers for --y")
	}
	return nil
}

func (j *job) checkLog() error {
	switch kind := j.spec.Kind; {
	case j.spec.logarithmic("x") && (kind == plot.Bar || kind == plot.Box):
		return fmt.Errorf("a %s chart has categories along --x. Use --log y for its values, whichever way it is turned", kind)
	case j.spec.logarithmic("x") && j.x.scale != plot.Number:
		return fmt.Errorf("--log x needs numbers, and %s is %s", j.x.Name, j.x.Type)
	case j.spec.logarithmic("y") && kind == plot.Scatter && j.y.scale != plot.Number:
		return fmt.Errorf("--log y needs numbers, and %s is %s", j.y.Name, j.y.Type)
	case j.spec.logarithmic("y") && kind == plot.Histogram && j.color != nil:
		return errors.New("a histogram stacks its colours, which --log y would distort. Use --facet for them")
	}
	return nil
}
