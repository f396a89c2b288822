package magics

import (
	"context"
	"slices"
	"strings"

	"scaup/display"
	"scaup/internal/data/describe"
	"scaup/internal/data/load"
	"scaup/internal/duck"
)

var loadMagic = Magic{
	Name:    "load",
	Usage:   "%load FILE [as NAME]",
	Summary: "Read a file or a link into a table: CSV, JSON, Parquet, Arrow, a workbook, SQLite or zip.",
	Help: "FILE may be an https link, be in gzip, or be a glob such as logs/*.csv. Workbooks are xlsx, xls and ods. " +
		"Title rows, totals, notes, separators and regional numbers and dates are found, and each guess is printed. " +
		"What is ambiguous loads as text with a warning, and a broken file changes nothing.",
	Flags: append(slices.Clip(fileFlags), Flag{Name: "replace", Help: "Replace a table of this name even if %load did not make it."}),
	Run:   func(ctx context.Context, c *Call) error { return c.load(ctx, c.fileOptions()) },
}

// fileFlags say how a file is read.
var fileFlags = []Flag{
	{Name: "table", Value: "NAME", Help: "The table of a database, sheet or CSV file, or the file of a zip, by name or position."},
	{Name: "sheet", Value: "NAME", Help: "The sheet of a workbook, by name or position."},
	{Name: "range", Value: "A5:F15", Help: "Exactly these cells, header included. A5:F reads to the end."},
	{Name: "skip", Value: "N", Help: "The number of lines above the header."},
	{Name: "header", Value: "0|1|2", Help: "The number of header rows."},
	{Name: "encoding", Value: "NAME", Help: "Such as windows-1252, for a file that is not UTF-8 and has no byte-order mark."},
	{Name: "delimiter", Value: "TEXT", Help: "What separates fields, such as ';' or tab."},
	{Name: "quote", Value: "CHARACTER", Help: "What quotes fields, or none."},
	{Name: "decimal", Value: ".|,", Help: "The decimal mark."},
	{Name: "date-format", Value: "FORMAT", Help: "How dates are written, such as %d/%m/%Y."},
	{Name: "text", Value: "NAME,...", Help: "Columns to keep exactly as written."},
	{Name: "null", Value: "TEXT,...", Help: "Further marks for a missing value, such as -999."},
	{Name: "ragged", Help: "Pad short rows with NULL, and add columns for long ones."},
}

// previewRows is enough to see that a file was read as meant.
const previewRows = 5

func (c *Call) fileOptions() load.Options {
	options := load.Options{
		Part: c.Flag("table"), Sheet: c.Flag("sheet"), Range: c.Flag("range"), Skip: c.Flag("skip"), Header: c.Flag("header"),
		Encoding: c.settings.encoding, Delimiter: c.Flag("delimiter"), Quote: c.Flag("quote"), Decimal: c.Flag("decimal"),
		DateFormat: c.Flag("date-format"), Text: strings.Join(c.Flags("text"), ","), Null: strings.Join(c.Flags("null"), ","),
		Ragged: c.Has("ragged"), Replace: c.Has("replace"),
	}
	// A download's bar leaves a line behind, and only if it was slow.
	if c.settings.timings {
		options.Progress = c.Out
	}
	if c.Has("encoding") {
		options.Encoding = c.Flag("encoding")
	}
	return options
}

// runReload is a report's %load, which leaves an edited table as it is.
func runReload(ctx context.Context, c *Call) error {
	options := c.fileOptions()
	options.KeepEdits = true
	return c.load(ctx, options)
}

func (c *Call) load(ctx context.Context, options load.Options) error {
	switch {
	case len(c.Args) == 3 && strings.EqualFold(c.Args[1], "as"):
		options.Table = c.Args[2]
	case len(c.Args) != 1:
		return c.Misuse("name one file, link or glob, in quotes if it has spaces")
	}
	report, err := load.Load(ctx, c.DB(), c.Args[0], options)
	if err != nil {
		return err
	}
	return c.showLoad(ctx, report)
}

func (c *Call) showLoad(ctx context.Context, report *load.Report) error {
	report.Show(c.Out)
	if report.Kept != "" {
		return nil
	}
	preview, err := c.DB().Show(ctx, "FROM "+report.SQL, min(previewRows, c.settings.maxRows))
	if err != nil {
		return err
	}
	preview.Elapsed = 0
	c.ShowResult(display.Table(preview.Table, c.formats))
	return nil
}

// isFile reports whether name is meant as a file or link that %load reads, and not as a table.
func (c *Call) isFile(ctx context.Context, name string) (bool, error) {
	if !load.LooksLikeFile(name) {
		return false, nil
	}
	relations, err := c.DB().Relations(ctx)
	return !slices.ContainsFunc(relations, func(r duck.Relation) bool {
		return slices.ContainsFunc([]string{r.Name, r.Schema + "." + r.Name, r.Database + "." + r.Name}, func(n string) bool { return strings.EqualFold(n, name) })
	}), err
}

func (c *Call) describeFile(ctx context.Context, name string) error {
	return load.Read(ctx, c.DB(), name, c.fileOptions(), func(query string, report *load.Report) error {
		profile, err := describe.Relation(ctx, c.DB(), query)
		if err != nil {
			return err
		}
		report.Show(c.Out)
		c.ShowResult(display.Profile(profile))
		return nil
	})
}
