package load

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"scaup/internal/sql/sqltext"
)

const (
	// A file larger than aheadBytes is read by DuckDB with the types of its first headRows, while the survey checks the rest.
	aheadBytes, headRows = 1 << 20, 2000
	// maxDirectLine and maxDirectMarkers bound what DuckDB is left to read by itself.
	maxDirectLine, maxDirectMarkers = 1_000_000, 8
)

// engineRead is DuckDB's reading of a file into a table, which may still be under way.
type engineRead struct {
	query, table string
	cancel       func()
	done         chan error
}

func (l *loader) startRead(ctx context.Context, query string) *engineRead {
	running, cancel := context.WithCancel(ctx)
	r := &engineRead{query, l.scratchTable(ctx), cancel, make(chan error, 1)}
	go func() {
		r.done <- l.db.Exec(running, "CREATE TABLE "+r.table+" AS "+query)
		close(r.done)
	}()
	l.cleanups = append(l.cleanups, r.stop)
	return r
}

func (r *engineRead) stop() {
	r.cancel()
	<-r.done
}

// readAhead starts DuckDB on a large file whose head is clean. Nothing comes of it unless the survey arrives at the same query.
func (l *loader) readAhead(ctx context.Context, f file) {
	if len(l.files) > 1 || f.info.Size() < aheadBytes || l.settings.area.given {
		return
	}
	head := l.settings.area
	head.bottom = head.top + headRows
	if b, err := textReaders[f.format](ctx, f, l.settings, head); err == nil {
		if fields, err := plan([]*block{b}, &remarks{}); err == nil {
			if query := l.directQuery(b, fields); query != "" {
				l.ahead = l.startRead(ctx, query)
			}
		}
	}
}

// store puts the rows of the blocks into a table. DuckDB reads a clean file itself, and is given any other value by value.
func (l *loader) store(ctx context.Context, blocks []*block, fields []*field) (string, error) {
	query, read := "", l.ahead
	if len(blocks) == 1 {
		query = l.directQuery(blocks[0], fields)
	}
	if read != nil && read.query != query {
		read.stop()
		read = nil
	}
	if read == nil && query != "" {
		read = l.startRead(ctx, query)
	}
	if read != nil && <-read.done == nil {
		if rows, err := countRows(ctx, l.db, read.table); err != nil || rows == blocks[0].rows {
			return read.table, err
		}
	}
	return l.convert(ctx, blocks, fields)
}

func (l *loader) directQuery(b *block, fields []*field) string {
	// A reading that fails would abort the user's transaction.
	if b.direct == nil || b.untidy || l.db.InTransaction() || l.settings.Encoding != "" || b.source.isUTF16() || len(b.columns) < len(b.names) {
		return ""
	}
	if slices.ContainsFunc(b.columns, func(c *column) bool {
		rewritten := c.kind != kindText && (c.restyled || c.convention != 0 || len(c.markerTexts) > maxDirectMarkers)
		return rewritten || c.padded.seen() || c.decomposed.seen() || c.declared.seen()
	}) {
		return ""
	}
	return b.direct(b, fields)
}

// readerQuery states every name and type, so that DuckDB has nothing to guess. names are the fields as its reader knows them.
func readerQuery(reader string, f file, fields []*field, names []string, options string) string {
	expressions, types := make([]string, len(fields)), make([]string, len(fields))
	for i, field := range fields {
		value, readAs := sqltext.Ident(names[i]), field.sqlType
		if c := field.columns[0]; field.shape != nil {
			readAs = field.shape.sqlType()
		} else if c.kind != kindText && c.markers.seen() {
			for _, marker := range slices.Sorted(slices.Values(c.markerTexts)) {
				value = "nullif(" + value + ", " + sqltext.Literal(marker) + ")"
			}
			value, readAs = value+"::"+readAs, "VARCHAR"
		}
		expressions[i], types[i] = value+" AS "+sqltext.Ident(field.name), sqltext.Literal(names[i])+": "+sqltext.Literal(readAs)
	}
	return fmt.Sprintf("SELECT %s FROM system.main.%s(%s, auto_detect = false, hive_partitioning = false, compression = '%s', columns = {%s}, %s)",
		strings.Join(expressions, ", "), reader, pathLiteral(f.path), cmp.Or(f.compression, "uncompressed"), strings.Join(types, ", "), options)
}

// pathLiteral names one file to DuckDB, which would take brackets and stars for a glob.
func pathLiteral(path string) string {
	return sqltext.Literal(strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(path))
}

func (s *splitter) directQuery(b *block, fields []*field) string {
	if !s.standard() || s.longest > maxDirectLine || s.multiline && b.first > 2 || b.settings.area.given {
		return ""
	}
	names := make([]string, len(fields))
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	// DuckDB's parallel reader can lose its place among quoted line ends.
	return readerQuery("read_csv", b.source, fields, names,
		fmt.Sprintf(`delim = %s, quote = '"', escape = '"', header = false, skip = %d, parallel = %t`, sqltext.Literal(s.delimiter), b.first-1, !s.multiline))
}

func (j *jsonReader) directQuery(b *block, fields []*field) string {
	for i, c := range b.columns {
		// DuckDB would print a number afresh as text, and would pass a long one through a DOUBLE.
		reprinted := c.unquoted && (c.kind == kindText || c.markers.seen()) || c.numbers.extent(0).pastDouble && fields[i].sqlType != "BIGINT"
		if c.name != j.keys[i] || reprinted || c.kind == kindNumber && c.numbers.written || !c.shape.isPlain() {
			return ""
		}
	}
	format := "newline_delimited"
	if j.lists == 1 && !j.loose {
		format = "array"
	} else if j.lists > 0 || j.multiline {
		return ""
	}
	if j.scalars || j.wrapper != "" || j.longest > maxDirectLine || strings.HasPrefix(b.source.head, "\ufeff") {
		return ""
	}
	return readerQuery("read_json", b.source, fields, j.keys, "records = true, format = '"+format+"'")
}

// convert gives DuckDB each value as text in the form that its type reads.
func (l *loader) convert(ctx context.Context, blocks []*block, fields []*field) (string, error) {
	columns, expressions := make([]arrow.Field, len(fields)), make([]string, len(fields))
	for i, f := range fields {
		columns[i] = arrow.Field{Name: fmt.Sprint("c", i), Type: arrow.BinaryTypes.String, Nullable: true}
		if expressions[i] = columns[i].Name + "::" + f.sqlType; f.shape != nil {
			expressions[i] = f.shape.parse(columns[i].Name)
		}
		expressions[i] += " AS " + sqltext.Ident(f.name)
	}
	c := &converter{builder: array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(columns, nil)), fields: fields, blocks: blocks, index: -1}
	defer c.close()
	read := func() (arrow.RecordBatch, error) { return c.batch(ctx) }
	return l.storeArrow(ctx, blocks[0].file, &batchReader{schema: c.builder.Schema(), read: read}, strings.Join(expressions, ", "))
}

type converter struct {
	builder *array.RecordBuilder
	fields  []*field
	blocks  []*block
	index   int // of the block that rows and next read
	rows    *cursor
	next    func() (record, bool)
}

func (c *converter) close() {
	if c.rows != nil {
		c.rows.close()
	}
}

func (c *converter) batch(ctx context.Context) (arrow.RecordBatch, error) {
	const maxRows, maxBytes = 2048, 16 << 20
	n := 0
	for size := 0; n < maxRows && size < maxBytes; {
		if c.rows == nil {
			if c.index+1 == len(c.blocks) {
				break
			}
			c.index++
			c.rows, c.next = c.blocks[c.index].records(ctx)
		}
		if r, ok := c.next(); ok {
			n, size = n+1, size+c.add(r)
			continue
		}
		if err := c.rows.fault(); err != nil {
			return nil, err
		}
		c.close()
		c.rows = nil
	}
	if n == 0 {
		return nil, io.EOF
	}
	return c.builder.NewRecordBatch(), nil
}

func (c *converter) add(r record) (size int) {
	for i, f := range c.fields {
		out, column := c.builder.Field(i).(*array.StringBuilder), f.columns[c.index]
		text, ok := "", false
		if column != nil && column.index < len(r.cells) {
			text, ok = column.convert(r.cells[column.index])
		}
		if size += len(text) + 4; ok {
			out.Append(text)
		} else {
			out.AppendNull()
		}
	}
	return size
}
