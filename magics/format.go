package magics

import (
	"context"
	"slices"
)

var formatMagic = Magic{
	Name:    "format",
	Usage:   "%format COLUMN,... [SPEC]",
	Summary: "Say how the columns of a name read in tables, charts, reports and workbooks.",
	Help: "SPEC is a format as reports have them, such as $,.2f, .1%, compact or %b %Y. It holds from here on, " +
		"and stored, copied and exported values stay exact. %format alone lists the formats.",
	Flags: []Flag{
		{Name: "label", Value: "TEXT", Help: "What the column is called in headings, axes and legends."},
		{Name: "clear", Help: "Forget the format and the label."},
	},
	Run: runFormat,
}

func runFormat(_ context.Context, c *Call) error {
	words := slices.Clone(c.Args)
	if c.Has("label") {
		words = append(words, "--label", c.Flag("label"))
	}
	if c.Has("clear") {
		words = append(words, "--clear")
	}
	if len(words) == 0 {
		var rows [][]string
		for _, rule := range c.formats.Rules() {
			rows = append(rows, []string{rule.Column, rule.Spec, rule.Label})
		}
		c.showList([]string{"Column", "Format", "Label"}, rows, "No column has a format. Give one with %format revenue $,.2f")
		return nil
	}
	formats, err := c.formats.Declare(words)
	if err != nil {
		return c.Misuse("%v", err)
	}
	c.formats, c.agents.Formats = formats, formats
	return nil
}
