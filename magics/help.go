package magics

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"scaup/display"
)

var help = Magic{
	Name:    "help",
	Usage:   "%help [NAME]",
	Summary: "List the magics, or explain one.",
	Run:     runHelp,
}

const overview = `A cell is SQL. name << QUERY stores a result as a table, and _ is the last result.
SET VARIABLE region = 'EU' sets a variable: $region binds it in SQL, and {{region}} gives its text elsewhere.
%help NAME explains a magic.`

func runHelp(_ context.Context, c *Call) error {
	if len(c.Args) > 1 {
		return c.Misuse("it explains one magic at a time")
	}
	if len(c.Args) == 1 {
		name := strings.TrimLeft(c.Args[0], "%")
		text := c.helpFor(name)
		if text == "" {
			return cellParser{magics: c.magics}.unknownMagic(name)
		}
		c.ShowResult(display.Preformatted(text))
		return nil
	}
	rows := make([][]string, len(c.magics))
	for i, m := range c.magics {
		rows[i] = []string{m.spelling(), m.Summary}
	}
	c.Out.Show(display.Note(overview))
	c.ShowResult(display.Listing([]string{"Magic", "Does"}, rows))
	return nil
}

// helpFor explains each form of the named magic, or gives "".
func (in *Interpreter) helpFor(name string) string {
	var forms []string
	for _, m := range in.magics {
		if m.Name == name {
			forms = append(forms, m.explain())
		}
	}
	return strings.Join(forms, "\n\n")
}

func (m *Magic) explain() string {
	var flags strings.Builder
	aligned := tabwriter.NewWriter(&flags, 0, 0, 2, ' ', 0)
	for _, f := range m.Flags {
		_, _ = fmt.Fprintf(aligned, "  --%s %s\t%s\n", f.Name, f.Value, f.Help)
	}
	_ = aligned.Flush()
	paragraphs := []string{m.Usage + "\n" + m.Summary}
	for _, paragraph := range []string{m.Help, flags.String()} {
		if paragraph != "" {
			paragraphs = append(paragraphs, strings.TrimRight(paragraph, "\n"))
		}
	}
	return strings.Join(paragraphs, "\n\n")
}
