package magics

import (
	"context"
	"fmt"
	"strings"

	"scaup/display"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
)

var checkMagic = Magic{
	Name:    "check",
	Usage:   `%check "MESSAGE" QUERY`,
	Summary: "Fail the cell, showing the rows, if the query returns any.",
	Help:    "Write the query to find what must not be there. A failed check stops Run All, papermill and scaup run.",
	Extent:  ToStatementEnd,
	Words:   1,
	Run:     runCheck,
}

func runCheck(ctx context.Context, c *Call) error {
	if len(c.Args) == 0 || sqltext.Trim(c.Body) == "" {
		return c.Misuse("it takes a message and then a query")
	}
	message := c.Args[0]
	if sql.Analyze(message).IsQuery() && !strings.Contains(message, " ") {
		return c.Misuse("a message in quotes must come before the query")
	}
	// A statement that changes data returns no rows, and so would pass.
	if !sql.Analyze(c.Body).IsQuery() {
		return c.Misuse("what follows the message must be a query")
	}
	result, err := c.DB().Page(ctx, c.Body, c.settings.maxRows)
	switch {
	case err != nil:
		return err
	case result.Table == nil:
		return c.Misuse("what follows the message must be a query")
	case result.Rows == 0:
		c.notef("Check passed: %s", message)
		return nil
	}
	c.Out.Show(display.Table(result.Table, c.formats))
	count := display.Count(result.Rows, "row")
	if !result.Exact {
		count = "at least " + count
	}
	if row := result.Table.Cells; result.Rows == 1 && len(row) == 1 && len(row[0]) == 1 && (row[0][0].Text == "0" || row[0][0].Text == "true") {
		return fmt.Errorf("the check failed: %s (%s). Any row fails a check, so select the rows that must not be there", message, count)
	}
	return fmt.Errorf("the check failed: %s (%s)", message, count)
}
