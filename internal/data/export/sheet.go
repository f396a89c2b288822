package export

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxBookBytes bounds, once unzipped, a workbook that is opened to keep its other sheets.
const maxBookBytes = 1 << 30

// openBook returns a workbook with an empty sheet for the rows. Without Options.Sheet it is a new one.
func (e *exporter) openBook() (book *excelize.File, sheet string, err error) {
	const firstSheet = "Sheet1"
	if e.Sheet == "" {
		return excelize.NewFile(), firstSheet, nil
	}
	switch book, err = excelize.OpenFile(e.path, excelize.Options{UnzipSizeLimit: maxBookBytes}); {
	case errors.Is(err, fs.ErrNotExist):
		book = excelize.NewFile()
		err = book.SetSheetName(firstSheet, e.Sheet)
	case err != nil:
		return nil, "", fmt.Errorf("it cannot be read as a workbook (%w), so its sheets cannot be kept. Choose another name, or leave out --sheet to replace it", err)
	default:
		err = e.emptySheet(book)
	}
	if err != nil {
		return nil, "", errors.Join(fmt.Errorf("the sheet %s cannot be made: %w", e.Sheet, err), book.Close())
	}
	return book, e.Sheet, nil
}

// emptySheet adds the sheet at the end, or puts it in the place of the one with its name, so that formulas elsewhere still find it.
func (e *exporter) emptySheet(book *excelize.File) error {
	names := book.GetSheetList()
	old := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, e.Sheet) })
	if old < 0 {
		_, err := book.NewSheet(e.Sheet)
		return err
	}
	if tables, _ := book.GetTables(names[old]); len(tables) > 0 {
		return fmt.Errorf("it holds the Excel table %s, on which formulas may depend. Export to another sheet", tables[0].Name)
	}
	// A workbook cannot lose its only sheet, so the new one comes first, under another name.
	const interim = "scaup export"
	active := book.GetActiveSheetIndex()
	_, err := book.NewSheet(interim)
	if err = errors.Join(err, book.DeleteSheet(names[old]), book.SetSheetName(interim, e.Sheet)); err == nil && old+1 < len(names) {
		err = book.MoveSheet(e.Sheet, names[old+1])
	}
	book.SetActiveSheet(active)
	// A print area or filter knows its sheet by position, which MoveSheet does not update.
	if defined := book.WorkBook.DefinedNames; defined != nil {
		for _, name := range defined.DefinedName {
			if name.LocalSheetID != nil && *name.LocalSheetID >= old {
				*name.LocalSheetID++
			}
		}
	}
	// The values that were saved with formulas are now out of date.
	return errors.Join(err, book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}))
}
