// Package workbook streams the stored values of .xlsx, .xls and .ods files. It knows nothing of headers or tables.
package workbook

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
)

// The size of the largest sheet that a spreadsheet program makes.
const (
	MaxRows    = 1 << 20
	MaxColumns = 1 << 14
)

// OLEMagic starts an .xls file, and an .xlsx file with a password.
const OLEMagic = "\xd0\xcf\x11\xe0"

// ErrPassword is Open's error for an encrypted workbook.
var ErrPassword = errors.New("it has a password")

// Kind is what a workbook states about a cell.
type Kind uint8

// Dates, times and booleans are Text, in the form that SQL reads.
const (
	Text     Kind = iota
	Number        // with a decimal point
	Code          // digits that the cell's format pads with zeros
	Duration      // as H:MM:SS
	Error         // such as #DIV/0!
)

// Cell is a filled cell. Rows count from 1 and columns from 0.
type Cell struct {
	Row, Column int
	Kind        Kind
	Text        string
}

// Merge is a cell that spans the rows from Top to Bottom.
type Merge struct{ Column, Top, Bottom int }

// Details are what a sheet holds beside its values.
type Details struct {
	Merges []Merge
	// Hidden lists rows that are hidden or filtered out, and Unsaved those with a formula that has no saved value.
	Hidden, Unsaved []int
}

// Sheet is one worksheet.
type Sheet struct {
	Name   string
	Hidden bool
	read   func(context.Context, *output) error
}

// Open lists the sheets of a workbook, which are read from r. An archive must pass check before any of it is unpacked.
func Open(ctx context.Context, r io.ReaderAt, size int64, check func([]*zip.File) error) ([]Sheet, error) {
	magic := make([]byte, len(OLEMagic))
	if _, err := r.ReadAt(magic, 0); err == nil && string(magic) == OLEMagic {
		return openXLS(r, size)
	}
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, err
	}
	if err := check(archive.File); err != nil {
		return nil, err
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == odsContent }) {
		return openODS(ctx, archive)
	}
	return openXLSX(ctx, archive)
}

// Read passes the sheet's filled cells to emit, row by row.
func (s Sheet) Read(ctx context.Context, emit func(Cell) error) (Details, error) {
	out := &output{emit: emit}
	err := s.read(ctx, out)
	return out.Details, errors.Join(err, out.err)
}

// output takes what a reader finds, and keeps the first error.
type output struct {
	Details
	emit func(Cell) error
	row  int
	err  error
}

func (o *output) add(c Cell) {
	switch {
	case c.Text == "" || o.err != nil:
	case c.Row < max(o.row, 1) || c.Row > MaxRows || c.Column < 0 || c.Column >= MaxColumns:
		o.err = errors.New("a cell is out of order or outside the sheet")
	default:
		o.row, o.err = c.Row, o.emit(c)
	}
}

func (o *output) merge(column, top, bottom int) {
	if bottom > top {
		o.Merges = append(o.Merges, Merge{column, top, bottom})
	}
}
