package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"scaup/internal/data/remote/sqlite"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// part is a query for the rows of one or more files. If it reads a scratch table whole, table names that.
type part struct{ file, query, table string }

func tablePart(file, table string) part { return part{file, "FROM " + table, table} }

// readTyped reads a Parquet, Arrow or SQLite file, whose types need no guess.
func (l *loader) readTyped(ctx context.Context, f file) (part, error) {
	input, size, err := l.openPlain(ctx, f)
	if err != nil {
		return part{}, err
	}
	var rows array.RecordReader
	switch whole := io.NewSectionReader(input, 0, size); {
	case f.format == parquetFormat:
		return part{file: f.name, query: "FROM system.main.read_parquet(" + pathLiteral(input.Name()) + ")"}, nil
	case f.format == sqliteFormat:
		if rows, err = l.openSQLite(ctx, f, input.Name()); err != nil {
			return part{}, err
		}
	case strings.HasPrefix(f.head, "ARROW1"):
		var file *ipc.FileReader
		if file, err = ipc.NewFileReader(whole); err == nil {
			rows = &batchReader{schema: file.Schema(), read: file.Read}
		}
	default:
		rows, err = ipc.NewReader(whole)
	}
	if err != nil {
		return part{}, engineFault(ctx, f.name, err)
	}
	defer rows.Release()
	table, err := l.storeArrow(ctx, f.name, rows, "*")
	return tablePart(f.name, table), err
}

// openSQLite reads a database's one table, or the one that is wanted.
func (l *loader) openSQLite(ctx context.Context, f file, path string) (array.RecordReader, error) {
	database, err := sqlite.OpenFile(path)
	if err != nil {
		return nil, unreadable(f.name, err)
	}
	l.cleanups = append(l.cleanups, func() { _ = database.Close() })
	names, err := database.TableNames(ctx)
	wanted := cmp.Or(f.part, f.sheet)
	i := find(names, cmp.Or(wanted, "1"))
	switch {
	case err != nil:
		return nil, unreadable(f.name, err)
	case len(names) == 0:
		return nil, &refusal{f.name, "it has no tables", "Check the export that made it."}
	case i < 0, wanted == "" && len(names) > 1:
		return nil, pickOne(f.name, "table", wanted, names)
	}
	if wanted != names[i] {
		l.note("Read the table %s.", names[i])
	}
	rows, err := database.ReadTable(ctx, names[i])
	if err != nil {
		return nil, engineFault(ctx, f.name, err)
	}
	return rows, nil
}

func (l *loader) storeArrow(ctx context.Context, file string, rows array.RecordReader, selection string) (string, error) {
	table := l.scratchTable(ctx)
	err := l.db.ExecArrow(ctx, rows, func(source string) string {
		return "CREATE TABLE " + table + " AS SELECT " + selection + " FROM " + source
	})
	if err != nil {
		return "", engineFault(ctx, file, err)
	}
	return table, nil
}

// batchReader reads batches until io.EOF. array.ReaderFromIter would crash, since DuckDB calls Next from C.
type batchReader struct {
	schema *arrow.Schema
	read   func() (arrow.RecordBatch, error)
	batch  arrow.RecordBatch
	err    error
}

func (r *batchReader) Next() bool {
	if r.batch, r.err = r.read(); errors.Is(r.err, io.EOF) {
		r.batch, r.err = nil, nil
	}
	return r.batch != nil
}

func (r *batchReader) Schema() *arrow.Schema          { return r.schema }
func (r *batchReader) RecordBatch() arrow.RecordBatch { return r.batch }
func (r *batchReader) Record() arrow.RecordBatch      { return r.batch }
func (r *batchReader) Err() error                     { return r.err }
func (r *batchReader) Retain()                        {}
func (r *batchReader) Release()                       {}

// unite stacks the parts by column name. Where their types differ, DuckDB's common type could round, so such a column is text.
func (l *loader) unite(ctx context.Context, parts []part) (part, error) {
	columns := make([][]table.Column, len(parts))
	types := map[string][]string{}
	var names []string
	for i, p := range parts {
		var err error
		if columns[i], err = l.db.Columns(ctx, p.query); err != nil {
			return part{}, engineFault(ctx, p.file, err)
		}
		for _, c := range columns[i] {
			key := strings.ToLower(c.Name)
			if types[key] == nil {
				names = append(names, c.Name)
			}
			types[key] = append(types[key], c.Type)
		}
	}
	mixed := l.mixedColumns(names, types, len(parts))
	queries := make([]string, len(parts))
	for i, p := range parts {
		expressions := make([]string, len(columns[i]))
		for j, c := range columns[i] {
			if expressions[j] = sqltext.Ident(c.Name); mixed[strings.ToLower(c.Name)] {
				expressions[j] += "::VARCHAR AS " + expressions[j]
			}
		}
		queries[i] = fmt.Sprintf("SELECT %s FROM (%s)", strings.Join(expressions, ", "), p.query)
	}
	return part{file: parts[0].file, query: strings.Join(queries, " UNION ALL BY NAME ")}, nil
}

// widenings are the sets of types whose common type holds each of them exactly.
var widenings = [][]string{
	{"TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT"},
	{"TINYINT", "SMALLINT", "INTEGER", "DOUBLE"},
	{"FLOAT", "DOUBLE"},
	{"DATE", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP", "TIMESTAMP_NS"},
}

func (l *loader) mixedColumns(names []string, types map[string][]string, parts int) map[string]bool {
	mixed := map[string]bool{}
	for _, name := range names {
		key := strings.ToLower(name)
		if len(types[key]) < parts {
			l.warn("%s is missing from some files, and is NULL there.", name)
		}
		found := slices.Compact(slices.Sorted(slices.Values(types[key])))
		found = slices.DeleteFunc(found, func(t string) bool { return t == `"NULL"` })
		widens := slices.ContainsFunc(widenings, func(set []string) bool {
			return !slices.ContainsFunc(found, func(t string) bool { return !slices.Contains(set, t) })
		})
		if mixed[key] = len(found) > 1 && !widens; mixed[key] {
			l.warn("%s is text, because its type differs between the files: %s. Cast it to the one you want.", name, list(found))
		}
	}
	return mixed
}
