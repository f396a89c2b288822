package load

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"scaup/internal/sql/sqltext"
	"scaup/internal/sys/folder"
)

// isClean reports whether DuckDB can read the file itself and give what the plan says.
func (g *grid) isClean() bool {
	utf16 := strings.HasPrefix(g.source.head, "\xff\xfe") || strings.HasPrefix(g.source.head, "\xfe\xff")
	if g.splitter == nil || !g.splitter.standard() || g.settings.Encoding != "" || utf16 || g.trimmed || g.ragged || len(g.columns) != g.width {
		return false
	}
	return !slices.ContainsFunc(g.columns, func(c *column) bool {
		rewritten := c.reading.kind != kindText && (c.restyled || c.markers.seen() || c.reading.way != 0)
		return rewritten || c.padded.seen() || c.decomposed.seen()
	})
}

func (g *grid) directQuery(fields []*field) string {
	compression := "none"
	if g.source.gzipped {
		compression = "gzip"
	}
	return csvQuery(g.source.path, fields, g.splitter.longest, g.splitter.multiline,
		fmt.Sprintf("header = true, delim = %s, compression = '%s'", sqltext.Literal(g.splitter.delimiter), compression))
}

// csvQuery leaves DuckDB nothing to guess. Its parallel reader can lose its place among quoted line ends.
func csvQuery(path string, fields []*field, longestLine int, multiline bool, options string) string {
	const defaultLineBytes = 2_000_000
	expressions, types := make([]string, len(fields)), make([]string, len(fields))
	for i, f := range fields {
		expressions[i], types[i] = f.expression(i), fmt.Sprintf("c%d: '%s'", i, f.sqlType)
	}
	if longestLine >= defaultLineBytes/2 {
		options += fmt.Sprintf(", max_line_size = %d, buffer_size = %d", 2*longestLine, 4*longestLine)
	}
	return fmt.Sprintf(`SELECT %s FROM system.main.read_csv(%s, auto_detect = false, hive_partitioning = false, quote = '"', escape = '"', parallel = %t, columns = {%s}, %s)`,
		strings.Join(expressions, ", "), pathLiteral(path), !multiline, strings.Join(types, ", "), options)
}

// pathLiteral names one file to DuckDB, which would take brackets and stars for a glob.
func pathLiteral(path string) string {
	return sqltext.Literal(strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(path))
}

// tempFile makes a file that lasts as long as the load.
func (l *loader) tempFile() (*os.File, error) {
	held, err := folder.Temp("", "load")
	if err != nil {
		return nil, err
	}
	out, err := os.Create(filepath.Join(held.Dir, "data"))
	l.cleanups = append(l.cleanups, func() { _, _ = out.Close(), held.Remove() })
	return out, err
}

// stage writes the rows of all the grids to one tidy CSV file, and returns a query that reads it.
func (l *loader) stage(ctx context.Context, grids []*grid, fields []*field) (string, error) {
	out, err := l.tempFile()
	if err != nil {
		return "", err
	}
	w := &stager{out: bufio.NewWriterSize(out, chunkBytes), fields: fields, settings: l.settings}
	// DuckDB would take a first value that starts with U+FEFF for a byte-order mark, were there no header.
	_, _ = w.out.WriteString(strings.Repeat("c,", len(fields)-1) + "c\n")
	for i, g := range grids {
		if err := g.each(ctx, func(r record) error { return w.write(i, r) }); err != nil {
			return "", err
		}
	}
	if err := errors.Join(w.out.Flush(), out.Close()); err != nil {
		return "", err
	}
	return csvQuery(out.Name(), fields, w.longest, w.multiline, `header = true, delim = ',', new_line = '\n', compression = 'none', allow_quoted_nulls = false`), nil
}

type stager struct {
	out      *bufio.Writer
	fields   []*field
	settings *settings

	line      []byte
	longest   int
	multiline bool
}

func (w *stager) write(fileIndex int, r record) error {
	w.line = w.line[:0]
	for _, f := range w.fields {
		if c := f.columns[fileIndex]; c != nil && c.index < len(r.cells) {
			if text, ok := c.convert(r.cells[c.index], w.settings); ok {
				w.add(text, f.sqlType == "VARCHAR")
			}
		}
		w.line = append(w.line, ',')
	}
	w.line[len(w.line)-1] = '\n'
	w.longest = max(w.longest, len(w.line))
	_, err := w.out.Write(w.line)
	return err
}

func (w *stager) add(text string, quoted bool) {
	if !quoted {
		w.line = append(w.line, text...)
		return
	}
	w.multiline = w.multiline || strings.ContainsAny(text, "\r\n")
	w.line = append(append(append(w.line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}
