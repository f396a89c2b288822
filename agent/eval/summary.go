package eval

import (
	"fmt"
	"math"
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

// Summary gives each method's score by database and in all, the agent's lead, and how often its answers were marked.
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
	return b.String() + warningRates(outcomes) + lead(outcomes)
}

func warningRates(outcomes []Outcome) string {
	answers, warned := map[bool]int{}, map[bool]int{}
	for _, o := range outcomes {
		if o.Warnings != nil {
			answers[o.Correct]++
			warned[o.Correct] += min(len(o.Warnings), 1)
		}
	}
	if len(answers) == 0 {
		return ""
	}
	return fmt.Sprintf("Wrong answers with a warning: %s\nRight answers with a warning: %s\n",
		share(warned[false], answers[false]), share(warned[true], answers[true]))
}

// lead compares the methods question by question. Its interval is Agresti and Min's, which adds half a
// question to each of the four combinations, and so does not shrink to nothing on a few that all agree.
func lead(outcomes []Outcome) string {
	var pairs, agentOnly, baselineOnly float64
	for _, a := range outcomes {
		i := slices.IndexFunc(outcomes, func(b Outcome) bool { return b.Method == Baseline && b.Database == a.Database && b.ID == a.ID })
		if a.Method != Agent || i < 0 {
			continue
		}
		switch pairs++; {
		case a.Correct && !outcomes[i].Correct:
			agentOnly++
		case !a.Correct && outcomes[i].Correct:
			baselineOnly++
		}
	}
	if pairs == 0 {
		return ""
	}
	n, difference := pairs+2, agentOnly-baselineOnly
	margin := 1.96 * math.Sqrt(agentOnly+baselineOnly+1-difference*difference/n)
	return fmt.Sprintf("The agent's lead: %.0f points (95%% interval: %.0f to %.0f)\n",
		100*difference/pairs, 100*max(difference-margin, -n)/n, 100*min(difference+margin, n)/n)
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
