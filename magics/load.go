package magics

import (
	"context"
	"strings"

	"scaup/display"
	"scaup/internal/data/load"
)

var loadMagic = Magic{
	Name:    "load",
	Usage:   "%load FILE [as NAME]",
	Summary: "Read CSV, TSV, JSON, JSONL, Parquet, Arrow or xlsx into a table.",
	Help: "FILE may be in gzip, or be a glob such as logs/*.csv. Title rows, notes, separators and regional numbers and dates are found, " +
		"and each guess is printed. What is ambiguous loads as text with a warning, and a broken file changes nothing.",
	Flags: []Flag{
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
		{Name: "ragged", Help: "Pad short rows with NULL, and add columns for long ones."},
		{Name: "replace", Help: "Replace a table of this name even if %load did not make it."},
	},
	Run: runLoad,
}

// previewRows is enough to see that a file was read as meant.
const previewRows = 5

func runLoad(ctx context.Context, c *Call) error {
	options := load.Options{
		Sheet: c.Flag("sheet"), Range: c.Flag("range"), Skip: c.Flag("skip"), Header: c.Flag("header"),
		Encoding: c.settings.encoding, Delimiter: c.Flag("delimiter"), Quote: c.Flag("quote"),
		Decimal: c.Flag("decimal"), DateFormat: c.Flag("date-format"), Text: strings.Join(c.Flags("text"), ","),
		Ragged: c.Has("ragged"), Replace: c.Has("replace"),
	}
	// A report loads through this sink.
	_, options.KeepEdits = c.Out.(withoutTables)
	if c.Has("encoding") {
		options.Encoding = c.Flag("encoding")
	}
	switch {
	case len(c.Args) == 3 && strings.EqualFold(c.Args[1], "as"):
		options.Table = c.Args[2]
	case len(c.Args) != 1:
		return c.Misuse("name one file or glob, in quotes if it has spaces")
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
