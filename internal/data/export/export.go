// Package export writes the rows of a query to a file, whole or not at all.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
	"scaup/internal/sys/folder"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

// Options adjust File. The zero value is the safe one.
type Options struct {
	// Formulas leaves CSV and TSV text such as =1+1 as it is, for a spreadsheet to run.
	Formulas bool
	// Sheet, if set, is the sheet of a workbook to add or replace. The file's other sheets are kept.
	Sheet string
	// Formats give a workbook its number formats and labels. Other files hold plain values and names.
	Formats cellfmt.Set
}

// Written tells what File wrote.
type Written struct {
	Rows  int64
	Notes []string
}

// exporter is one export in progress. It writes to a draft beside the file.
type exporter struct {
	Options
	Written
	db          *duck.DB
	source      string // the query, as it stands after FROM
	columns     []table.Column
	path, draft string
	gzipped     bool
}

// File writes all the rows of a query to a file, in the format that its extension names.
// The file appears whole or not at all.
func File(ctx context.Context, db *duck.DB, query, path string, options Options) (Written, error) {
	path, err := exportPath(path)
	if err != nil {
		return Written{}, err
	}
	e := &exporter{Options: options, db: db, path: path, source: sqltext.Subquery(query), gzipped: strings.EqualFold(filepath.Ext(path), ".gz")}
	write := e.writerFor(filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")))
	if write == nil {
		return Written{}, fmt.Errorf("cannot tell what to write to %s. End its name in .csv, .tsv, .json or .jsonl (each also with .gz), or in .parquet, .arrow or .xlsx", path)
	}
	if e.Sheet != "" && !strings.EqualFold(filepath.Ext(path), ".xlsx") {
		return Written{}, fmt.Errorf("--sheet goes with an .xlsx file, and %s is not one", path)
	}
	if e.columns, err = db.Columns(ctx, "FROM "+e.source); err != nil {
		return Written{}, err
	}
	draft, err := folder.NewDraft(path, 0o666)
	if err != nil {
		return Written{}, fmt.Errorf("%s was not written, since no file can be made in its folder: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	defer draft.Discard()
	e.draft = draft.Name()
	if err = write(ctx); err == nil {
		err = draft.Publish()
	}
	if err != nil && ctx.Err() == nil {
		// Not wrapped: the position in a DuckDB error would point into a statement that the user did not write.
		return Written{}, fmt.Errorf("%s was not written. %s", path, strings.ReplaceAll(err.Error(), e.draft, path))
	}
	return e.Written, err
}

func exportPath(path string) (string, error) {
	if strings.Contains(path, "://") {
		return "", fmt.Errorf("%s is not a local file. Use DuckDB's own COPY for an address", path)
	}
	path = folder.ExpandTilde(path, os.Getenv)
	if parent, err := os.Stat(filepath.Dir(path)); err != nil || !parent.IsDir() {
		here, _ := os.Getwd()
		return "", fmt.Errorf("there is no folder %s. Make it first. Paths start at %s", filepath.Dir(path), here)
	}
	if old, err := os.Stat(path); err == nil && !old.Mode().IsRegular() {
		return "", fmt.Errorf("%s exists and is not a file. Choose another name", path)
	}
	return path, nil
}

func (e *exporter) writerFor(ext string) func(context.Context) error {
	text := map[string]func(context.Context) error{
		".csv":    func(ctx context.Context) error { return e.writeDelimited(ctx, ",") },
		".tsv":    func(ctx context.Context) error { return e.writeDelimited(ctx, "\t") },
		".json":   func(ctx context.Context) error { return e.writeJSON(ctx, true) },
		".jsonl":  func(ctx context.Context) error { return e.writeJSON(ctx, false) },
		".ndjson": func(ctx context.Context) error { return e.writeJSON(ctx, false) },
	}
	if text[ext] != nil || e.gzipped {
		return text[ext]
	}
	return map[string]func(context.Context) error{
		".parquet": e.writeParquet, ".arrow": e.writeArrow, ".feather": e.writeArrow, ".xlsx": e.writeWorkbook,
	}[ext]
}

func (e *exporter) openDraft() (*os.File, error) { return os.OpenFile(e.draft, os.O_WRONLY, 0) }

// selection is a query for the columns, each passed through rewrite.
func (e *exporter) selection(rewrite func(c table.Column, value string) string) string {
	expressions := make([]string, len(e.columns))
	for i, c := range e.columns {
		expressions[i] = rewrite(c, "#"+strconv.Itoa(i+1))
	}
	return "SELECT " + strings.Join(expressions, ", ") + " FROM " + e.source
}

func as(value, name string) string { return value + " AS " + sqltext.Ident(name) }

func (e *exporter) copy(ctx context.Context, query, options string) error {
	if e.gzipped {
		options += ", COMPRESSION gzip"
	}
	written, err := e.db.Query(ctx, fmt.Sprintf("COPY (%s) TO %s (%s, USE_TMP_FILE false)", query, sqltext.Literal(e.draft), options))
	if err == nil {
		e.Rows, err = strconv.ParseInt(written.Cells[0][0].Text, 10, 64)
	}
	return err
}

// exactIntegers keeps 128-bit integers, such as any sum of integers, from becoming DOUBLE.
func exactIntegers(c table.Column, value string) string {
	if strings.Contains(c.Type, "HUGEINT") {
		value += "::" + sqltext.Rewrite(c.Type, func(t sqltext.Token) string {
			if t.Is("HUGEINT", "UHUGEINT") {
				return "DECIMAL(38,0)"
			}
			return t.Text
		})
	}
	return as(value, c.Name)
}

func (e *exporter) writeParquet(ctx context.Context) error {
	return e.copy(ctx, e.selection(exactIntegers), "FORMAT parquet")
}

func (e *exporter) writeArrow(ctx context.Context) error {
	out, err := e.openDraft()
	if err != nil {
		return err
	}
	var writer *ipc.FileWriter
	err = e.db.EachArrow(ctx, e.selection(exactIntegers), func(batch arrow.RecordBatch) (err error) {
		if writer == nil {
			if writer, err = ipc.NewFileWriter(out, ipc.WithSchema(batch.Schema())); err != nil {
				return err
			}
		}
		e.Rows += batch.NumRows()
		return writer.Write(batch)
	})
	if err == nil {
		err = writer.Close()
	}
	return errors.Join(err, out.Close())
}
