package magics

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"scaup/internal/data/chart"
	"scaup/internal/duck"
	"scaup/internal/text/suggest"
)

var chartMagic = Magic{
	Name:    "chart",
	Usage:   "%chart [KIND] [RELATION]",
	Summary: "Draw a table, or the last result.",
	Help: "KIND is bar, line, area, scatter, histogram, box, heatmap or pie. What you leave out is chosen from the data, so %chart alone draws _. " +
		"The chart says under its title what was summed, sampled, folded or left out.",
	Choices: chart.Kinds(),
	Flags:   chartFlags(),
	Run:     runChart,
}

func chartFlags() []Flag {
	flags := make([]Flag, len(chart.Flags))
	for i, flag := range chart.Flags {
		flags[i] = Flag(flag)
	}
	return flags
}

func runChart(ctx context.Context, c *Call) error {
	words := slices.Clone(c.Args)
	for _, flag := range chart.Flags {
		for _, value := range c.Flags(flag.Name) {
			if words = append(words, "--"+flag.Name); flag.Value != "" {
				words = append(words, value)
			}
		}
	}
	spec, err := chart.Parse(words)
	if err != nil {
		return c.Misuse("%v", err)
	}
	relation, err := c.relation(ctx, cmp.Or(spec.Relation, duck.LastResult))
	if err != nil {
		if hint := suggest.Hint(spec.Relation, chart.Kinds()); spec.Kind == "" && hint != "" {
			return fmt.Errorf("%s is neither a kind of chart nor a table.%s", spec.Relation, hint)
		}
		return err
	}
	bundle, err := chart.Draw(ctx, c.DB(), "FROM "+relation, spec, chart.Options{Formats: c.formats, Colors: c.colors, MaySave: true})
	if err != nil {
		return err
	}
	if spec.Save != "" {
		c.notef("Saved the chart to %s.", spec.Save)
	}
	c.ShowResult(bundle)
	return nil
}
