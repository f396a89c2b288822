package magics

import (
	"context"
	"slices"

	"scaup/display"
	"scaup/internal/data/describe"
	"scaup/internal/duck"
)

var describeMagic = Magic{
	Name:    "describe",
	Usage:   "%describe [RELATION] [--on ENGINE]",
	Summary: "Show each column's type, missing share, distinct count, range and distribution.",
	Help:    "RELATION is a table, a view, or a file or link, which is read as %load reads it. Without one it is _, the last result. A ~ marks an estimate.",
	Flags:   append([]Flag{onFlag}, fileFlags...),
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
	if isFile, err := c.isFile(ctx, name); err != nil {
		return err
	} else if isFile {
		return c.describeFile(ctx, name)
	}
	if i := slices.IndexFunc(fileFlags, func(f Flag) bool { return c.Has(f.Name) }); i >= 0 {
		return c.Misuse("--%s goes with a file, and %s is not one", fileFlags[i].Name, name)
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
