package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// part is a query for the rows of one or more files.
type part struct{ file, query string }

// readColumnar reads a Parquet or Arrow file, whose types need no guess.
func (l *loader) readColumnar(ctx context.Context, f file) (part, error) {
	path, err := l.unzipped(ctx, f)
	if err != nil {
		return part{}, cmp.Or(ctx.Err(), unreadable(f.path, err))
	}
	if f.format == parquetFormat {
		return part{f.path, "FROM system.main.read_parquet(" + pathLiteral(path) + ")"}, nil
	}
	table := l.scratchTable(ctx)
	if err := l.importArrow(ctx, path, table, strings.HasPrefix(f.head, "ARROW1")); err != nil {
		return part{}, engineFault(ctx, f.path, err)
	}
	return part{f.path, "FROM " + table}, nil
}

// unzipped returns the path of the file's plain bytes, for readers that seek.
func (l *loader) unzipped(ctx context.Context, f file) (string, error) {
	if !f.gzipped {
		return f.path, nil
	}
	out, err := l.tempFile()
	if err != nil {
		return "", err
	}
	input, err := f.open()
	if err != nil {
		return "", err
	}
	// A small file can unzip without end, so an interrupt must stop the copy.
	defer context.AfterFunc(ctx, func() { _ = out.Close() })()
	_, err = io.Copy(out, input)
	return out.Name(), errors.Join(err, input.Close())
}

func (l *loader) importArrow(ctx context.Context, path, table string, hasFooter bool) error {
	input, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	var batches array.RecordReader
	if hasFooter {
		batches, err = readArrowFile(input)
	} else {
		batches, err = ipc.NewReader(input)
	}
	if err != nil {
		return err
	}
	defer batches.Release()
	return l.db.ExecArrow(ctx, batches, func(source string) string { return "CREATE TABLE " + table + " AS FROM " + source })
}

// arrowFile reads an Arrow file as a stream. array.ReaderFromIter would crash, since DuckDB calls Next from C.
type arrowFile struct {
	*ipc.FileReader
	batch arrow.RecordBatch
	err   error
}

func readArrowFile(input *os.File) (array.RecordReader, error) {
	reader, err := ipc.NewFileReader(input)
	return &arrowFile{FileReader: reader}, err
}

func (f *arrowFile) Next() bool {
	if f.batch, f.err = f.Read(); errors.Is(f.err, io.EOF) {
		f.batch, f.err = nil, nil
	}
	return f.batch != nil
}

func (f *arrowFile) RecordBatch() arrow.RecordBatch { return f.batch }
func (f *arrowFile) Record() arrow.RecordBatch      { return f.batch }
func (f *arrowFile) Err() error                     { return f.err }
func (f *arrowFile) Retain()                        {}
func (f *arrowFile) Release()                       { _ = f.Close() }

// unite stacks the parts by column name. Where their types differ, DuckDB's common type could round, so such a column is text.
func (l *loader) unite(ctx context.Context, parts []part) (string, error) {
	columns := make([][]table.Column, len(parts))
	types := map[string][]string{}
	var names []string
	for i, p := range parts {
		var err error
		if columns[i], err = l.db.Columns(ctx, p.query); err != nil {
			return "", engineFault(ctx, p.file, err)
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
	return strings.Join(queries, " UNION ALL BY NAME "), nil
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
