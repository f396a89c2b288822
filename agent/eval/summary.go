package eval

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"scaup/display"
)

// Line is an outcome in brief.
func (o Outcome) Line() string {
	verdict := "wrong"
	if o.Correct {
		verdict = "right"
	}
	why, _, _ := strings.Cut(o.Error, "\n")
	return strings.TrimSpace(fmt.Sprintf("%s  %-8s  %s/%s  %.1f s  %s", verdict, o.Method, o.Database, o.ID, o.Seconds, why))
}

// Summary gives each method's score by database and in all, and the share of untraced numbers.
func Summary(outcomes []Outcome, methods []Method) string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 3, ' ', 0)
	row := func(label string, cell func(Method) string) {
		for _, method := range methods {
			label += "\t" + cell(method)
		}
		_, _ = fmt.Fprintln(table, label)
	}
	row(outcomes[0].Model, func(m Method) string { return string(m) })
	for _, database := range slices.CompactFunc(slices.Clone(outcomes), func(a, b Outcome) bool { return a.Database == b.Database }) {
		row(database.Database, func(m Method) string { return total(outcomes, m, database.Database).score() })
	}
	row("all", func(m Method) string { return total(outcomes, m, "").score() })
	row("no result", func(m Method) string { return fmt.Sprint(total(outcomes, m, "").failed) })
	row("tokens written", func(m Method) string { return display.Thousands(total(outcomes, m, "").written) })
	_ = table.Flush()
	if t := total(outcomes, Agent, ""); t.numbers > 0 {
		fmt.Fprintf(&b, "Untraced numbers in the agent's answers: %s\n", share(t.untraced, t.numbers))
	}
	return b.String()
}

type tally struct {
	asked, right, failed, numbers, untraced int
	written                                 int64
}

// total adds up a method's outcomes on one database, or on all for "".
func total(outcomes []Outcome, method Method, database string) (t tally) {
	for _, o := range outcomes {
		if o.Method != method || database != "" && o.Database != database {
			continue
		}
		t.asked++
		t.numbers, t.untraced, t.written = t.numbers+o.Numbers, t.untraced+o.Untraced, t.written+int64(o.Usage.OutputTokens)
		if o.Correct {
			t.right++
		}
		if o.Error != "" {
			t.failed++
		}
	}
	return t
}

func (t tally) score() string { return share(t.right, t.asked) }

func share(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d (%.1f%%)", part, whole, 100*float64(part)/float64(whole))
}
