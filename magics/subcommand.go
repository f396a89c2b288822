package magics

import (
	"context"
	"maps"
	"slices"
	"strings"

	"scaup/internal/text/suggest"
)

// subcommands are the forms of a magic, by their first word. The empty word is the magic alone.
type subcommands map[string]subcommand

type subcommand struct {
	// args names the arguments after the word. A last one that ends in ... may repeat.
	args string
	// flags lists those of the magic's flags that apply.
	flags string
	// run sees only the arguments after the word.
	run func(context.Context, *Call) error
}

func (all subcommands) run(ctx context.Context, c *Call) error {
	var word string
	if len(c.Args) > 0 {
		word, c.Args = c.Args[0], c.Args[1:]
	}
	sub, known := all[word]
	if !known {
		return c.Misuse("there is no command %q.%s", word, suggest.Hint(word, c.magic.Choices))
	}
	name := c.magic.spelling() + " " + word
	for _, flag := range slices.Sorted(maps.Keys(c.flags)) {
		if !slices.Contains(strings.Fields(sub.flags), flag) {
			return c.Misuse("--%s does not go with %s", flag, strings.TrimSpace(name))
		}
	}
	switch wanted := len(strings.Fields(sub.args)); {
	case wanted == 0 && len(c.Args) > 0:
		return c.Misuse("%s takes nothing more", word)
	case len(c.Args) < wanted:
		return c.Misuse("%s takes %s", word, sub.args)
	case len(c.Args) > wanted && !strings.HasSuffix(sub.args, "..."):
		return c.Misuse("%s takes only %s. Put quotes around text with spaces", word, sub.args)
	}
	return sub.run(ctx, c)
}
