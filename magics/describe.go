package magics

import (
	"context"

	"scaup/display"
	"scaup/internal/data/describe"
	"scaup/internal/duck"
)

var describeMagic = Magic{
	Name:    "describe",
	Usage:   "%describe [RELATION] [--on ENGINE]",
	Summary: "Show each column's type, missing share, distinct count, range and distribution.",
	Help:    "RELATION is a table, a view or a file. Without one it is _, the last result. A ~ marks an estimate.",
	Flags:   []Flag{onFlag},
	Run:     runDescribe,
}

func runDescribe(ctx context.Context, c *Call) error {
	if c.Has("on") {
		return describeRemote(ctx, c)
	}
	name := duck.LastResult
	switch len(c.Args) {
	case 0:
	case 1:
		name = c.Args[0]
	default:
		return c.Misuse("it takes one table. To describe a query, run it and then %%describe _")
	}
	relation, err := c.relation(ctx, name)
	if err != nil {
		return err
	}
	profile, err := describe.Relation(ctx, c.DB(), "FROM "+relation)
	if err != nil {
		return err
	}
	c.noteRecomputed()
	c.ShowResult(display.Profile(profile))
	return nil
}
