package chart

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"scaup/display/plot"
	"scaup/internal/text/lazy"
)

// writtenNumber is a number as a format writes it, such as -$1,200.50, 80% or 1.5M.
var writtenNumber = lazy.Regexp(`^([-+]?)\p{Sc}?((?:\d{1,3}(?:,\d{3})+|[\d_]*)(?:\.\d+)?)([eE][-+]?\d+|[%kKMB]?)$`)

func parseNumber(text string) (float64, bool) {
	m := writtenNumber().FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	exponent := strings.NewReplacer("%", "e-2", "k", "e3", "K", "e3", "M", "e6", "B", "e9").Replace(m[3])
	v, err := strconv.ParseFloat(m[1]+strings.NewReplacer(",", "", "_", "").Replace(m[2])+exponent, 64)
	return v, err == nil && math.Abs(v) < largest
}

func parseTime(text string) (float64, bool) {
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01"} {
		if t, err := time.Parse(layout, text); err == nil {
			return float64(t.UnixMilli()), true
		}
	}
	return 0, false
}

// splitAxis takes the x: or y: off a value that names its axis.
func splitAxis(text string) (axis, value string) {
	if axis, value, _ := strings.Cut(text, ":"); axis == "x" || axis == "y" {
		return axis, value
	}
	return "", text
}

// isValue reports whether text is a value for a rule, and so not a column.
func isValue(text string) bool {
	axis, _ := splitAxis(text)
	_, isNumber := parseNumber(text)
	_, isTime := parseTime(text)
	return axis != "" || isNumber || isTime
}

// placeRules reads each --rule, and a --band of two values.
func (j *job) placeRules() error {
	for _, text := range j.spec.Rules {
		value, name, _ := strings.Cut(text, "=")
		r, err := j.rule(strings.TrimSpace(value))
		if err != nil {
			return fmt.Errorf("--rule %s: %w", value, err)
		}
		r.Label = label(name)
		j.figure.Rules = append(j.figure.Rules, r)
	}
	if j.spec.Band == "" || j.low != nil {
		return nil
	}
	r, err := j.shadedRange()
	if err != nil {
		return fmt.Errorf("--band %s: %w", j.spec.Band, err)
	}
	j.figure.Rules = append(j.figure.Rules, r)
	return nil
}

func (j *job) shadedRange() (plot.Rule, error) {
	values, name, _ := strings.Cut(j.spec.Band, "=")
	low, high, _ := strings.Cut(values, ",")
	r, err := j.rule(strings.TrimSpace(low))
	if err != nil {
		return r, err
	}
	_, high = splitAxis(strings.TrimSpace(high))
	r.Label = label(name)
	switch r.To, err = j.ruleValue(high, r.OnX); {
	case err != nil:
		return r, err
	case r.OnX && j.figure.X.Scale == plot.Category:
		return r, errors.New("a range along --x needs a continuous axis, and this one has categories. Use a line chart, or --rule")
	case r.To <= r.From:
		return r, errors.New("the lower value comes first")
	}
	return r, nil
}

// rule puts a number on the axis of the values, which for a histogram is X, and anything else on X.
func (j *job) rule(text string) (r plot.Rule, err error) {
	axis, value := splitAxis(text)
	_, isNumber := parseNumber(value)
	r.OnX = axis == "x" || axis == "" && (!isNumber || j.figure.Kind == plot.Histogram || j.figure.Y.Scale != plot.Number)
	r.From, err = j.ruleValue(value, r.OnX)
	r.To = r.From
	return r, err
}

func (j *job) ruleValue(text string, onX bool) (float64, error) {
	f := j.figure.Y
	if onX {
		f = j.figure.X
	}
	moment, isTime := parseTime(text)
	v, isNumber := parseNumber(text)
	switch {
	case onX && f.Scale == plot.Category:
		named := slices.IndexFunc(f.Levels, func(level string) bool { return strings.EqualFold(level, text) })
		placed := slices.IndexFunc(j.xLevels, func(l level) bool { return isTime && l.position == moment || isNumber && l.position == v })
		if at := max(named, placed); at >= 0 {
			return float64(at), nil
		}
		return 0, fmt.Errorf("that is neither a number for the values nor one of the categories of %s", f.Name)
	case onX && f.Scale == plot.Time && isTime:
		return moment, nil
	case onX && f.Scale == plot.Time:
		return 0, errors.New("write a number for the values, or a date such as 2025-03-01")
	case !isNumber || f.Scale != plot.Number:
		return 0, errors.New("write a number, such as 100 or 80%, for an axis of numbers")
	case f.Log && v <= 0:
		return 0, errors.New("a log axis shows only values above zero")
	case !onX && j.figure.Stack == plot.StackPercent && (v < 0 || v > 1):
		return 0, errors.New("a percent stack runs from 0% to 100%, so write the value with its sign, as in 50%")
	}
	return v, nil
}
