package load

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/google/uuid"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// ExportOptions adjust Export. The zero value is the safe one.
type ExportOptions struct {
	// Formulas leaves CSV and TSV text such as =1+1 as it is, for a spreadsheet to run.
	Formulas bool
}

// Exported tells what Export wrote.
type Exported struct {
	Rows  int64
	Notes []string
}

// exporter is one export in progress. It writes to a draft beside the file.
type exporter struct {
	ExportOptions
	Exported
	db      *duck.DB
	source  string // the query, as it stands after FROM
	columns []table.Column
	draft   string
	gzipped bool
}

// Export writes all the rows of a query to a file, in the format that its extension names.
// The file appears whole or not at all.
func Export(ctx context.Context, db *duck.DB, query, path string, options ExportOptions) (Exported, error) {
	path, err := exportPath(path)
	if err != nil {
		return Exported{}, err
	}
	e := &exporter{ExportOptions: options, db: db, source: sqltext.Subquery(query), gzipped: strings.EqualFold(filepath.Ext(path), ".gz")}
	write := e.writerFor(extension(path))
	if write == nil {
		return Exported{}, fmt.Errorf("cannot tell what to write to %s. End its name in .csv, .tsv, .json or .jsonl (each also with .gz), or in .parquet, .arrow or .xlsx", path)
	}
	if e.columns, err = db.Columns(ctx, "FROM "+e.source); err != nil {
		return Exported{}, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	e.draft = filepath.Join(filepath.Dir(path), ".scaup-"+uuid.NewString())
	defer func() { _ = os.Remove(e.draft) }()
	if err = e.createDraft(path); err == nil {
		err = write(ctx)
	}
	if err == nil {
		err = e.publish(path)
	}
	if err != nil && ctx.Err() == nil {
		// Not wrapped: the position in a DuckDB error would point into a statement that the user did not write.
		return Exported{}, fmt.Errorf("%s was not written. %s", path, strings.ReplaceAll(err.Error(), e.draft, path))
	}
	return e.Exported, err
}

func exportPath(path string) (string, error) {
	path, err := localPath(path)
	if err != nil {
		return "", err
	}
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return "", fmt.Errorf("there is no folder %s%s. Make it first", filepath.Dir(path), searchedIn(path))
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

// createDraft gives the draft the permissions of the file that it will replace, before it holds any data.
func (e *exporter) createDraft(path string) error {
	if err := os.WriteFile(e.draft, nil, 0o666); err != nil { //nolint:gosec // the umask decides, as for any file that a user saves
		return err
	}
	if old, err := os.Stat(path); err == nil {
		return os.Chmod(e.draft, old.Mode().Perm())
	}
	return nil
}

func (e *exporter) openDraft() (*os.File, error) { return os.OpenFile(e.draft, os.O_WRONLY, 0) }

func (e *exporter) publish(path string) error {
	draft, err := e.openDraft()
	if err != nil {
		return err
	}
	if err := errors.Join(draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(e.draft, path)
}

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

// formulaStarts are the characters that make a spreadsheet run a field.
const formulaStarts = "=+-@\t\r"

func (e *exporter) writeDelimited(ctx context.Context, delimiter string) error {
	query := e.selection(func(c table.Column, value string) string {
		if e.Formulas {
			return as(value, c.Name)
		}
		if strings.ContainsAny(c.Name[:min(1, len(c.Name))], formulaStarts) {
			c.Name = "'" + c.Name
		}
		if c.Type == "VARCHAR" || c.Type == "BLOB" || strings.HasPrefix(c.Type, "ENUM") || strings.HasPrefix(c.Type, "UNION") || c.Type == "VARIANT" {
			// A signed number or a lone dash computes nothing.
			value = fmt.Sprintf(`CASE WHEN regexp_matches(%[1]s::VARCHAR, '^ *[-=+@\t\r]') AND NOT regexp_matches(%[1]s::VARCHAR, '^ *[-+][0-9., ]*$') `+
				`THEN '''' || %[1]s::VARCHAR ELSE %[1]s::VARCHAR END`, value)
		}
		return as(value, c.Name)
	})
	if err := e.copy(ctx, query, "FORMAT csv, HEADER, DELIMITER "+sqltext.Literal(delimiter)); err != nil || e.Formulas {
		return err
	}
	return e.noteDefused(ctx, delimiter)
}

// noteDefused looks in the draft, since a second run of the query could be costly or give other rows.
func (e *exporter) noteDefused(ctx context.Context, delimiter string) error {
	input, err := file{path: e.draft, gzipped: e.gzipped}.open()
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	split := &splitter{dialect: dialect{delimiter: delimiter, quote: '"'}}
	for r, err := range split.split(ctx, input) {
		if i := slices.IndexFunc(r.cells, isDefused); i >= 0 {
			e.Notes = append(e.Notes, fmt.Sprintf("Text that a spreadsheet would run as a formula now starts with an apostrophe, such as %s on line %d. --formulas leaves it as it is.",
				quote(r.cells[i].text), r.line))
			break
		}
		if err != nil {
			break
		}
	}
	return ctx.Err()
}

func isDefused(c cell) bool {
	rest, marked := strings.CutPrefix(c.text, "'")
	rest = strings.TrimLeft(rest, " ")
	return marked && rest != "" && strings.Contains(formulaStarts, rest[:1])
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
