package magics

import (
	"context"
	"fmt"
	"strings"

	"scaup/display"
	"scaup/internal/data/report"
)

var reportMagic = Magic{
	Name:    "report",
	Usage:   "%%report [--each RELATION]",
	Summary: "Show Markdown with live values, tables and charts.",
	Help: "A block fenced as ```sql top defines the query top. {{top.total}} is a value of its first row, {{top[2].total}} " +
		"of its second, {{top[region=\"EU\"].total}} of the row for EU, {{count(top)}} the number of rows and {{top}} the table. " +
		"{{top.total:,.2f}}, :.1% and :%B %Y are formats. \\{{ is plain braces.\n\n" +
		"A line with {{top[*].region}} repeats for each row. {{while top.total > 0}} marks its line as outdated once that is false.\n\n" +
		"A ```chart block holds the words of %chart, a ```load block those of %load, a ```format block those of %format, " +
		"and a ```finding SEVERITY block a finding. A ```tiles block has a headline figure on each line, as in " +
		"now.total --from before.total. A ```table block holds a query's name, with --columns a,b and --total if you like.",
	Flags:  []Flag{{Name: "each", Value: "RELATION", Help: "Repeat the report for each row, whose columns are its variables."}},
	Extent: WholeCell,
	Run:    runReport,
}

func runReport(ctx context.Context, c *Call) error {
	if strings.TrimSpace(c.Body) == "" {
		return c.Misuse("the report is empty. Write Markdown on the lines below")
	}
	env := report.Env{DB: c.DB(), Engines: c.engines, TableRows: c.settings.maxRows, Formats: c.formats, Colors: c.colors, Load: c.loadForReport, Keep: c.Session.AddFindings}
	result, err := c.report(ctx, env)
	for _, output := range result.Outputs {
		c.Out.Show(output)
	}
	if n := len(result.Outdated); n > 0 && (c.settings.strict || c.options.Strict) {
		first := result.Outdated[0]
		return fmt.Errorf("the report has %s, and strict is on. The first is %.200q: %s.\nReword it, or ask the question again and freeze the new answer",
			display.Count(int64(n), "outdated passage"), first.Text, first.Reason)
	}
	return err
}

func (c *Call) report(ctx context.Context, env report.Env) (report.Report, error) {
	if !c.Has("each") {
		return report.Run(ctx, env, c.Body)
	}
	relation, err := c.relation(ctx, c.Flag("each"))
	if err != nil {
		return report.Report{}, err
	}
	return report.RunEach(ctx, env, c.Body, relation)
}

func (c *Call) loadForReport(ctx context.Context, line string) error {
	reload := loadMagic
	reload.Run = runReload
	load := step{magic: &reload}
	if _, err := load.readWords(withoutTerminator(line)); err != nil {
		return err
	}
	return c.run(ctx, load, withoutTables{c.Out}, false)
}

// withoutTables keeps a load's guesses and warnings, and leaves out its preview.
type withoutTables struct{ display.Sink }

func (s withoutTables) Show(b display.Bundle) {
	if _, isTable := b.Data[display.TableMIME]; !isTable {
		s.Sink.Show(b)
	}
}
