package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/mattn/go-runewidth"
	"github.com/xuri/excelize/v2"

	"scaup/display"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

const (
	// excelDigits is how many digits of a number Excel keeps.
	excelDigits = 15
	// widthRows is how many rows decide the width of a column.
	widthRows          = 200
	millisecondsPerDay = 24 * 60 * 60 * 1000
)

// workbookWriter streams rows into one sheet.
type workbookWriter struct {
	*exporter
	stream  *excelize.StreamWriter
	styles  map[string]int // by column type
	formats []int          // by column: the style that %format gives it, or 0
	// The columns in which some value had to be written as text, or lost a character.
	asText, mangled []string
	begun           bool
	// date1904 is set for a workbook that counts its days from 1904, as Excel for Mac once did.
	date1904 bool
}

func (e *exporter) writeWorkbook(ctx context.Context) error {
	if len(e.columns) > excelize.MaxColumns {
		return fmt.Errorf("a sheet holds %d columns and the result has %d. Export to .csv or .parquet", excelize.MaxColumns, len(e.columns))
	}
	book, sheet, err := e.openBook()
	if err != nil {
		return err
	}
	defer func() { _ = book.Close() }()
	w, err := newWorkbookWriter(e, book, sheet)
	if err != nil {
		return err
	}
	if err := e.db.Each(ctx, "FROM "+e.source, func(_ []table.Column, rows [][]table.Cell) error { return w.write(rows) }); err != nil {
		return err
	}
	if err := errors.Join(w.write(nil), w.stream.Flush()); err != nil {
		return err
	}
	if len(w.asText) > 0 {
		e.Notes = append(e.Notes, strings.Join(w.asText, ", ")+": values that Excel would change, such as numbers of over 15 digits or dates before March 1900, are written as text.")
	}
	if len(w.mangled) > 0 {
		e.Notes = append(e.Notes, strings.Join(w.mangled, ", ")+": control characters, which a workbook cannot hold, are written as \uFFFD.")
	}
	out, err := e.openDraft()
	if err != nil {
		return err
	}
	return errors.Join(book.Write(out), out.Close(), ctx.Err())
}

func newWorkbookWriter(e *exporter, book *excelize.File, sheet string) (w *workbookWriter, err error) {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	w = &workbookWriter{exporter: e, styles: map[string]int{}, date1904: properties.Date1904 != nil && *properties.Date1904}
	if w.styles["header"], err = book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}}); err != nil {
		return nil, err
	}
	for _, style := range [][2]string{{"DATE", "yyyy-mm-dd"}, {"TIMESTAMP", "yyyy-mm-dd hh:mm:ss"}, {"TIME", "hh:mm:ss"}, {"BIGINT", "0"}, {"VARCHAR", "@"}} {
		if w.styles[style[0]], err = book.NewStyle(&excelize.Style{CustomNumFmt: &style[1]}); err != nil {
			return nil, err
		}
	}
	w.formats = make([]int, len(e.columns))
	for i, c := range e.columns {
		if code := e.Formats.Excel(c); code != "" {
			if w.formats[i], err = book.NewStyle(&excelize.Style{CustomNumFmt: &code}); err != nil {
				return nil, err
			}
		}
	}
	w.stream, err = book.NewStreamWriter(sheet)
	return w, err
}

// begin writes a frozen header, with columns wide enough for the first rows.
func (w *workbookWriter) begin(rows [][]table.Cell) error {
	header := make([]any, len(w.columns))
	for i, c := range w.columns {
		label := cmp.Or(w.Formats.Rule(c.Name).Label, c.Name)
		header[i] = excelize.Cell{StyleID: w.styles["header"], Value: label}
		width, shown := runewidth.StringWidth(label), cellfmt.Lenient(w.Formats.Spec(c))
		for _, row := range rows[:min(len(rows), widthRows)] {
			width = max(width, runewidth.StringWidth(shown(row[i].Text)))
		}
		if err := w.stream.SetColWidth(i+1, i+1, float64(min(max(width, 8), 60)+2)); err != nil {
			return err
		}
	}
	if err := w.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	return w.stream.SetRow("A1", header)
}

func (w *workbookWriter) write(rows [][]table.Cell) error {
	if !w.begun {
		w.begun = true
		if err := w.begin(rows); err != nil {
			return err
		}
	}
	values := make([]any, len(w.columns))
	for _, row := range rows {
		if w.Rows++; w.Rows >= excelize.TotalRows {
			return fmt.Errorf("a sheet holds %s rows under its header, and the result has more. Export to .csv or .parquet", display.Thousands(excelize.TotalRows-1))
		}
		for i, c := range row {
			// excelize would cut the text without a word.
			if len(c.Text) > excelize.TotalCellChars && len(utf16.Encode([]rune(c.Text))) > excelize.TotalCellChars {
				return fmt.Errorf("a cell holds %s characters, and %s has more in row %d. Shorten it, or export to .csv or .parquet",
					display.Thousands(excelize.TotalCellChars), w.columns[i].Name, w.Rows)
			}
			values[i] = w.value(i, c)
		}
		if err := w.stream.SetRow("A"+strconv.FormatInt(w.Rows+1, 10), values); err != nil {
			return err
		}
	}
	return nil
}

func (w *workbookWriter) value(i int, c table.Cell) any {
	column := w.columns[i]
	if c.Null {
		return nil
	}
	native, style, typed := w.nativeValue(column, c.Text)
	if native != nil {
		return excelize.Cell{StyleID: cmp.Or(w.formats[i], w.styles[style]), Value: native}
	}
	if typed && !slices.Contains(w.asText, column.Name) {
		w.asText = append(w.asText, column.Name)
	}
	if strings.ContainsFunc(c.Text, isForbiddenInXML) && !slices.Contains(w.mangled, column.Name) {
		w.mangled = append(w.mangled, column.Name)
	}
	return excelize.Cell{StyleID: w.styles["VARCHAR"], Value: c.Text}
}

func isForbiddenInXML(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }

// nativeValue returns the value as Excel stores its type, or nil if Excel has no such type or would change the value.
func (w *workbookWriter) nativeValue(column table.Column, text string) (value any, style string, typed bool) {
	switch column.Type {
	case "BOOLEAN":
		return text == "true", "", true
	case "DATE":
		return w.serialDays(time.DateOnly, text), "DATE", true
	case "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS":
		return w.serialDays(time.DateTime, text), "TIMESTAMP", true
	case "TIME":
		if t, err := time.Parse(time.DateTime, "1970-01-01 "+text); err == nil && t.Nanosecond()%1e6 == 0 {
			return float64(t.UnixMilli()) / millisecondsPerDay, "TIME", true
		}
		return nil, "", true
	}
	if !column.Numeric() {
		return nil, "", false
	}
	number, err := strconv.ParseFloat(text, 64)
	floating := column.Type == "DOUBLE" || column.Type == "FLOAT"
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	switch {
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
		return nil, "", true
	case !floating && len(strings.TrimLeft(whole+strings.TrimRight(fraction, "0"), "0")) > excelDigits:
		return nil, "", true
	case !floating && fraction == "": // the General format would show 1.23457E+11
		return number, "BIGINT", true
	}
	// Excel cuts further digits off, so that 36629.999999999985 would show as 36629.9999999999.
	if rounded, err := strconv.ParseFloat(strconv.FormatFloat(number, 'g', excelDigits, 64), 64); err == nil {
		number = rounded
	}
	return number, "", true
}

func (w *workbookWriter) serialDays(layout, text string) any {
	unixEpochDay, firstSafeDay := int64(25569), 61.0
	if w.date1904 {
		unixEpochDay, firstSafeDay = 24107, 1
	}
	t, err := time.Parse(layout, text)
	days := float64(t.UnixMilli()+unixEpochDay*millisecondsPerDay) / millisecondsPerDay
	if err != nil || days < firstSafeDay {
		return nil
	}
	return days
}
