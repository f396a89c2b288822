package magics

import (
	"context"
	"fmt"
	"strings"

	"scaup/display"
	"scaup/internal/data/chart"
	"scaup/internal/duck"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/text/lazy"
)

var (
	quotedVariable = lazy.Regexp(`^(?:\$|\{\{ *)([\pL_][\pL\pN_]*)(?: *\}\})?$`)
	bracedName     = lazy.Regexp(`^\{\{ *([\pL_][\pL\pN_]*) *\}\}`)
)

// warnOfQuotedVariable speaks of '$region', which is that very text and so matches no row.
func (c *Call) warnOfQuotedVariable(ctx context.Context, statement string) {
	if !strings.Contains(statement, "'$") && !strings.Contains(statement, "'{{") {
		return
	}
	for _, t := range sqltext.Tokens(statement) {
		if t.Kind != sqltext.String {
			continue
		}
		if match := quotedVariable().FindStringSubmatch(t.Value()); match != nil {
			// If the variables cannot be read, the statement fails too.
			if v, _ := c.variable(ctx, match[1]); v.Type != "" {
				c.Out.Show(display.Warning(fmt.Sprintf("%s is plain text. For the variable, write $%s with no quotes.", t.Text, match[1])))
				return
			}
		}
	}
}

// warnOfChartAboveQuery speaks of a %chart that names no relation and is written as the heading of a query.
func warnOfChartAboveQuery(steps []step, out display.Sink) {
	if len(steps) < 2 || steps[0].magic == nil || steps[0].magic.Name != "chart" || steps[1].magic != nil {
		return
	}
	if spec, err := chart.Parse(steps[0].args); err == nil && spec.Relation == "" && sql.Analyze(steps[1].body).IsQuery() {
		out.Show(display.Warning("%chart draws the result before it. To draw this cell's query, put %chart below it."))
	}
}

// syntaxHint explains the syntax errors that come from scaup's own additions to SQL.
func syntaxHint(failure *duck.Error, s *sql.Statement) string {
	if failure.Kind != "Parser" {
		return ""
	}
	for i, t := range s.Tokens() {
		if match := bracedName().FindStringSubmatch(s.Text[t.Start:]); match != nil {
			return "\n\nIn SQL, a variable is written $" + match[1] + "."
		}
		if i == 0 || !strings.Contains(s.Text[s.Token(i-1).End:t.Start], "\n") {
			continue
		}
		if _, query, ok := cutAssignment(s.Text[t.Start:]); ok && sql.Analyze(query).IsQuery() {
			return "\n\nEnd the statement before " + t.Text + " << with a semicolon."
		}
	}
	return ""
}
