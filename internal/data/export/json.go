package export

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"

	"scaup/internal/table"
	"scaup/internal/text/lazy"
)

// writeJSON writes an object a line. DuckDB's own COPY would round long decimals, and write NaN, which is not JSON.
func (e *exporter) writeJSON(ctx context.Context, asList bool) error {
	draft, err := e.openDraft()
	if err != nil {
		return err
	}
	if !e.gzipped {
		return errors.Join(e.writeObjects(ctx, draft, asList), draft.Close())
	}
	zipped := gzip.NewWriter(draft)
	return errors.Join(e.writeObjects(ctx, zipped, asList), zipped.Close(), draft.Close())
}

func (e *exporter) writeObjects(ctx context.Context, to io.Writer, asList bool) error {
	query := e.selection(func(c table.Column, value string) string {
		switch c.Type {
		case "JSON", "FLOAT", "DOUBLE": // their text is JSON already, with its digits as they are
			return value + "::VARCHAR"
		}
		return "system.main.to_json(" + value + ")::VARCHAR"
	})
	keys := make([][]byte, len(e.columns))
	for i, c := range e.columns {
		keys[i], _ = json.Marshal(c.Name)
	}
	out := bufio.NewWriter(to)
	start, between, end := "", "\n", "\n"
	if asList {
		start, between, end = "[\n", ",\n", "\n]\n"
	}
	_, _ = out.WriteString(start)
	var line bytes.Buffer
	err := e.db.Each(ctx, query, func(_ []table.Column, rows [][]table.Cell) error {
		for _, row := range rows {
			if e.Rows++; e.Rows > 1 {
				line.WriteString(between)
			}
			if err := appendObject(&line, keys, row); err != nil {
				return err
			}
		}
		_, err := line.WriteTo(out)
		return err
	})
	_, _ = out.WriteString(end)
	return errors.Join(err, out.Flush())
}

func appendObject(line *bytes.Buffer, keys [][]byte, row []table.Cell) error {
	opening := byte('{')
	for i, c := range row {
		line.WriteByte(opening)
		line.Write(keys[i])
		line.WriteByte(':')
		if opening = ','; c.Null {
			c.Text = "null"
		}
		if json.Compact(line, []byte(c.Text)) != nil {
			if err := json.Compact(line, []byte(quoteNonFinite(c.Text))); err != nil {
				return err
			}
		}
	}
	return line.WriteByte('}')
}

var stringOrNonFinite = lazy.Regexp(`"(?:[^"\\]|\\.)*"|(?i:-?nan|-?inf(?:inity)?)`)

// quoteNonFinite makes strings of NaN and the infinities.
func quoteNonFinite(text string) string {
	return stringOrNonFinite().ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == '"' {
			return token
		}
		return strconv.Quote(token)
	})
}
