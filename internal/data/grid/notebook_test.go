package grid

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"scaup/internal/duck"
	"scaup/internal/table"
)

// big has too many rows to be kept whole, so the grid must go back to the table.
const big = "CREATE TABLE big AS SELECT range AS id, range % 7 AS k, 'n' || range % 1000 AS name FROM range(20_000)"

const sortByK = `"sort": [{"column": 1, "descending": true}]`

type notebook struct {
	testing.TB
	db     *duck.DB
	server Server
}

func open(t testing.TB, setup string) *notebook {
	db, err := duck.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	n := &notebook{TB: t, db: db}
	n.exec(setup)
	return n
}

func (n *notebook) check(err error) {
	n.Helper()
	if err != nil {
		n.Fatal(err)
	}
}

func (n *notebook) exec(sql string) { n.Helper(); n.check(n.db.Exec(n.Context(), sql)) }

func (n *notebook) show(sql string) *table.Table {
	n.Helper()
	result, err := n.db.Show(n.Context(), sql, 50)
	n.check(err)
	return result.Table
}

func (n *notebook) query(sql string) [][]table.Cell {
	n.Helper()
	table, err := n.db.Query(n.Context(), sql)
	n.check(err)
	return table.Cells
}

// ask sends a request as the extension does. fields are further members of its JSON object.
func (n *notebook) ask(op string, shown *table.Table, fields ...string) answer {
	n.Helper()
	fields = append(fields, fmt.Sprintf(`"op": %q, "id": %q`, op, shown.ID))
	data, buffers, err := n.server.Answer(n.Context(), n.db, []byte("{"+strings.Join(fields, ",")+"}"))
	n.check(err)
	var a answer
	n.check(json.Unmarshal(data, &a))
	for _, buffer := range buffers {
		reader, err := ipc.NewReader(bytes.NewReader(buffer))
		n.check(err)
		for reader.Next() {
			for i := range int(reader.RecordBatch().NumRows()) {
				var row []table.Cell
				for _, column := range reader.RecordBatch().Columns() {
					row = append(row, table.Cell{Text: strings.Clone(column.(*array.String).Value(i)), Null: column.IsNull(i)})
				}
				a.rows = append(a.rows, row)
			}
		}
	}
	return a
}

func (n *notebook) page(table *table.Table, offset, limit int, fields ...string) answer {
	n.Helper()
	return n.ask("page", table, append(fields, fmt.Sprintf(`"offset": %d, "limit": %d`, offset, limit))...)
}

func filter(column int, text string) string {
	quoted, _ := json.Marshal(text)
	return fmt.Sprintf(`"filters": [{"column": %d, "text": %s}]`, column, quoted)
}
