package report

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
	"scaup/internal/table"
)

// Series is one line of a baseline block: what a column, or one value, was when the wording was written.
type Series struct {
	// Expr is a column of a query, or a value such as count(q1).
	formula.Expr
	// Margin is how far a number may move and count as the same, where that is more than the usual share.
	Margin float64
	Values []table.Cell
	// IsLabel is set if the values name rows. Words then holds how the prose writes some of them.
	IsLabel bool
	Words   map[string]string
}

func (s Series) String() string {
	text := s.Expr.String()
	if s.Margin > 0 {
		text += " ±" + strconv.FormatFloat(s.Margin, 'f', -1, 64)
	}
	text += ":"
	for _, v := range s.Values {
		switch wording, worded := s.Words[v.Text]; {
		case v.Null:
			text += " NULL"
		case worded:
			text += " " + strconv.Quote(v.Text) + "=" + strconv.Quote(wording)
		case s.IsLabel:
			text += " " + strconv.Quote(v.Text)
		default:
			text += " " + v.Text
		}
	}
	return text
}

func parseSeries(line string) (s Series, err error) {
	errForm := errors.New(`a baseline has lines such as top.region: "EU" "US" and top.total ±5: 1200 800`)
	if s.Expr, line, err = formula.ParseExpr(line); err != nil || len(s.Refs()) == 0 {
		return s, errForm
	}
	margin, line, found := strings.Cut(line, ":")
	if margin = strings.TrimPrefix(strings.TrimSpace(margin), "±"); margin != "" {
		s.Margin, err = strconv.ParseFloat(margin, 64)
	}
	for line = strings.TrimSpace(line); found && err == nil && line != ""; line = strings.TrimSpace(line) {
		var text string
		if !strings.HasPrefix(line, `"`) {
			text, line, _ = strings.Cut(line, " ")
			s.Values = append(s.Values, table.Cell{Text: strings.TrimPrefix(text, "NULL"), Null: text == "NULL"})
			continue
		}
		text, line, err = cutQuoted(line)
		s.Values, s.IsLabel = append(s.Values, table.Cell{Text: text}), true
		if rest, worded := strings.CutPrefix(line, "="); worded {
			if s.Words == nil {
				s.Words = map[string]string{}
			}
			s.Words[text], line, err = cutQuoted(rest)
		}
	}
	if err != nil || !found || !s.IsRef() && len(s.Values) != 1 {
		return s, errForm
	}
	return s, nil
}

func cutQuoted(text string) (inner, rest string, err error) {
	prefix, err := strconv.QuotedPrefix(text)
	if err == nil {
		inner, err = strconv.Unquote(prefix)
	}
	return inner, text[len(prefix):], err
}

// baseline is what the results were when a frozen report's wording was written.
type baseline struct {
	series []Series
	// compared holds, by query, how its result has changed since.
	compared map[string][]change
}

func (s Series) query() string { return strings.ToLower(s.Refs()[0].Name) }

func (r *run) readBaseline(b block) error {
	if r.baseline == nil {
		r.baseline = &baseline{compared: map[string][]change{}}
	}
	for i, text := range strings.Split(b.body, "\n") {
		if strings.TrimSpace(text) == "" {
			continue
		}
		s, err := parseSeries(text)
		if err != nil {
			return atLine(b.line+i, err)
		}
		r.baseline.series, r.picked[s.query()] = append(r.baseline.series, s), true
	}
	return nil
}

// wording returns a label as the prose wrote it, or else as it is.
func (b *baseline) wording(v formula.Value) string {
	if b == nil {
		return v.String()
	}
	for _, s := range b.series {
		if wording, found := s.Words[v.Text]; found && strings.EqualFold(s.Column, v.Column.Name) {
			return wording
		}
	}
	return v.String()
}

// changes returns how the queries of an unchanged() differ from the baseline, or "" if they are about the same.
// Of several changes it names the one that bears most on the values which the passage quotes.
func (r *run) changes(condition formula.Expr, quoted []answer.Number) (string, error) {
	if r.baseline == nil {
		return "", errors.New("unchanged compares with a ```baseline block, and this report has none")
	}
	var names []string
	for _, s := range r.baseline.series {
		wanted := len(condition.Args) == 0 || slices.ContainsFunc(condition.Args, func(arg formula.Expr) bool { return strings.EqualFold(arg.Name, s.query()) })
		if wanted && !slices.Contains(names, s.query()) {
			names = append(names, s.query())
		}
	}
	if len(names) < max(1, len(condition.Args)) {
		return "", fmt.Errorf("the baseline has no values for %s. Add them, or remove the condition", condition)
	}
	var reason string
	var most float64
	for _, name := range names {
		changes, known := r.baseline.compared[name]
		if !known {
			var err error
			if changes, err = r.compare(name); err != nil {
				return "", err
			}
			r.baseline.compared[name] = changes
		}
		for _, c := range changes {
			if bearing := c.bearing(name, quoted); bearing > most {
				reason, most = c.text, bearing
			}
		}
	}
	return reason, nil
}
