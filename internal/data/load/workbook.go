package load

import (
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"scaup/internal/text/suggest"
)

// maxWorkbookBytes bounds a workbook once unzipped. A sheet is held in memory whole, at several times its size.
const maxWorkbookBytes = 512 << 20

// readWorkbook surveys one sheet of an xlsx file.
func readWorkbook(ctx context.Context, f file, s *settings) (*grid, error) {
	type outcome struct {
		sheet *sheet
		err   error
	}
	// excelize parses a sheet in one call that cannot be interrupted, so an interrupt leaves it behind.
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			if fault := recover(); fault != nil {
				o.err = notAWorkbook(f, fmt.Errorf("%v", fault))
			}
			done <- o
		}()
		o.sheet, o.err = openSheet(ctx, f, s.Sheet)
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case o := <-done:
		if o.err != nil {
			return nil, o.err
		}
		return o.sheet.survey(ctx, f, s)
	}
}

func notAWorkbook(f file, err error) error {
	return &refusal{f.path, "it cannot be read as a workbook of up to 512 MB unzipped (" + err.Error() + ")", "Save it again as .xlsx, or as CSV."}
}

func openSheet(ctx context.Context, f file, wanted string) (*sheet, error) {
	input, err := f.open()
	if err != nil {
		return nil, unreadable(f.path, err)
	}
	defer func() { _ = input.Close() }()
	book, err := excelize.OpenReader(io.LimitReader(input, maxWorkbookBytes),
		excelize.Options{RawCellValue: true, UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes})
	if err != nil {
		return nil, notAWorkbook(f, err)
	}
	defer func() { _ = book.Close() }()
	candidates, err := candidateSheets(book, f, wanted)
	if err != nil {
		return nil, err
	}
	var best *sheet
	for _, name := range candidates {
		next, err := readSheet(ctx, book, name)
		if err != nil {
			return nil, notAWorkbook(f, err)
		}
		if best == nil || len(best.rows) == 0 || next.holdsTable() {
			best = next
		}
		if best.holdsTable() {
			break
		}
	}
	if others := slices.DeleteFunc(book.GetSheetList(), func(name string) bool { return name == best.name }); wanted == "" && len(others) > 0 {
		best.note("Read the sheet %s. --sheet picks another: %s.", best.name, list(others))
	}
	return best, nil
}

// candidateSheets returns the wanted sheet, or else the visible ones.
func candidateSheets(book *excelize.File, f file, wanted string) ([]string, error) {
	names := book.GetSheetList()
	if wanted == "" {
		names = slices.DeleteFunc(names, func(name string) bool {
			visible, err := book.GetSheetVisible(name)
			_, notCells := book.GetRowVisible(name, 1)
			return err != nil || !visible || notCells != nil && strings.Contains(notCells.Error(), "not a worksheet")
		})
		if len(names) == 0 {
			return nil, &refusal{f.path, "it has no visible sheet", "Name one with --sheet."}
		}
		return names, nil
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(wanted)) }); i >= 0 {
		return names[i : i+1], nil
	}
	if position, err := strconv.Atoi(wanted); err == nil && position >= 1 && position <= len(names) {
		return names[position-1 : position], nil
	}
	return nil, fmt.Errorf("%s has no sheet %s.%s Its sheets are: %s", f.path, wanted, suggest.Hint(wanted, names), list(names))
}

// holdsTable tells a sheet of data from one of notes.
func (s *sheet) holdsTable() bool {
	wide := 0
	for _, r := range s.rows[:min(len(s.rows), sampleRows)] {
		if r.filled() > 1 || slices.ContainsFunc(r.cells, func(c cell) bool { return c.origin == numberCell }) {
			wide++
		}
	}
	return wide > 1
}

func (s *sheet) survey(ctx context.Context, f file, set *settings) (*grid, error) {
	g := &grid{place: place{f.path, "row"}, remarks: s.remarks, source: f, settings: set, records: set.area.crop(s.records), ragged: true}
	if err := g.readHeader(ctx); err != nil {
		return nil, err
	}
	s.fillMerged(g)
	if err := g.readTable(ctx); err != nil {
		return nil, err
	}
	if hidden := within(s.hidden, g); hidden.seen() {
		g.note("Rows that the sheet hides or filters out are loaded too: %s%s.", g.at(hidden.line), andMore(hidden.count-1))
	}
	if unsaved := within(s.unsaved, g); unsaved.seen() {
		g.warn("Formulas with no saved value are NULL: %s%s. Open the workbook in a spreadsheet program and save it.", g.at(unsaved.line), andMore(unsaved.count-1))
	}
	return g, nil
}

// within tallies the lines that lie in the table.
func within(lines []int, g *grid) (t tally) {
	for _, line := range lines {
		if line >= g.first && line <= g.settings.area.bottom {
			t.add(line, "")
		}
	}
	return t
}

func (s *sheet) records(ctx context.Context) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for _, r := range s.rows {
			if !yield(r, ctx.Err()) {
				return
			}
		}
	}
}

// fillMerged repeats a value down the rows that it is merged over, as a reader of the sheet does.
func (s *sheet) fillMerged(g *grid) {
	var filled tally
	for _, m := range s.merges {
		if m.top < g.first || m.top >= min(m.bottom, len(s.rows)) || m.left >= len(s.rows[m.top-1].cells) {
			continue
		}
		for i := m.top; i < min(m.bottom, len(s.rows)); i++ {
			if r := &s.rows[i]; r.first() >= 0 {
				r.cells = append(r.cells, make([]cell, max(0, m.left+1-len(r.cells)))...)
				r.cells[m.left] = s.rows[m.top-1].cells[m.left]
				filled.add(m.top, r.cells[m.left].text)
			}
		}
	}
	if filled.seen() {
		g.note("Repeated merged cells in each of their rows, such as %s.", g.cite(filled))
	}
}
