package export

import (
	"compress/gzip"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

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
	draft, err := os.Open(e.draft)
	if err != nil {
		return err
	}
	defer func() { _ = draft.Close() }()
	var input io.Reader = draft
	if e.gzipped {
		if input, err = gzip.NewReader(draft); err != nil {
			return err
		}
	}
	rows := csv.NewReader(input)
	rows.Comma, rows.ReuseRecord = rune(delimiter[0]), true
	for fields, err := rows.Read(); err == nil && ctx.Err() == nil; fields, err = rows.Read() {
		if i := slices.IndexFunc(fields, isDefused); i >= 0 {
			line, _ := rows.FieldPos(i)
			e.Notes = append(e.Notes, fmt.Sprintf("Text that a spreadsheet would run as a formula now starts with an apostrophe, such as %q on line %d. --formulas leaves it as it is.",
				runewidth.Truncate(fields[i], 60, "…"), line))
			break
		}
	}
	return ctx.Err()
}

func isDefused(field string) bool {
	rest, marked := strings.CutPrefix(field, "'")
	rest = strings.TrimLeft(rest, " ")
	return marked && rest != "" && strings.Contains(formulaStarts, rest[:1])
}
