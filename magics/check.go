package magics

import (
	"context"
	"fmt"
	"strings"

	"scaup/display"
	"scaup/internal/sqltext"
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
	if sqltext.Next(message, 0).Is("SELECT", "FROM", "WITH") && !strings.Contains(message, " ") {
		return c.Misuse("a message in quotes must come before the query")
	}
	// A statement that changes data would return no rows, and so would pass.
	if _, err := c.DB().Columns(ctx, c.Body); err != nil {
		return err
	}
	result, err := c.DB().Page(ctx, c.Body, c.settings.maxRows)
	switch {
	case err != nil:
		return err
	case result.Table == nil:
		return c.Misuse("the statement must be a query")
	case result.Rows == 0:
		c.notef("Check passed: %s", message)
		return nil
	}
	c.Out.Show(result.Bundle())
	count := display.Count(result.Rows, "row")
	if !result.Exact {
		count = "at least " + count
	}
	return fmt.Errorf("%s: %s (%s)", checkFailed, message, count)
}

const checkFailed = "Check failed"
