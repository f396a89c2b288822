package magics

import (
	"context"

	"scaup/display"
	"scaup/internal/data/export"
)

var exportMagic = Magic{
	Name:    "export",
	Usage:   "%export RELATION FILE",
	Summary: "Write every row of a table, a view or _ to a file.",
	Help: "The file's name gives the format: .csv, .tsv, .json or .jsonl (each also with .gz), .parquet, .arrow or .xlsx. " +
		"A file of that name is replaced, and only once the new one is whole. A workbook takes its number formats and labels from %format.",
	Flags: []Flag{
		{Name: "sheet", Value: "NAME", Help: "Add or replace this sheet of an .xlsx file, and keep the others."},
		{Name: "formulas", Help: "Leave CSV text such as =1+1 for a spreadsheet to run. Otherwise it gets an apostrophe."},
	},
	Run: runExport,
}

func runExport(ctx context.Context, c *Call) error {
	if len(c.Args) != 2 {
		return c.Misuse("name a table, or _ for the last result, and then a file")
	}
	if c.Has("sheet") && c.Flag("sheet") == "" {
		return c.Misuse("--sheet needs a name")
	}
	relation, err := c.relation(ctx, c.Args[0])
	if err != nil {
		return err
	}
	written, err := export.File(ctx, c.DB(), "FROM "+relation, c.Args[1], export.Options{Formulas: c.Has("formulas"), Sheet: c.Flag("sheet"), Formats: c.formats})
	if err != nil {
		return err
	}
	target := c.Args[1]
	c.DB().NoteExport(target)
	if c.Has("sheet") {
		target = "the sheet " + c.Flag("sheet") + " of " + target
	}
	c.notef("Wrote %s to %s.", display.Count(written.Rows, "row"), target)
	for _, note := range written.Notes {
		c.Out.Show(display.Warning(note))
	}
	return nil
}
