package magics

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/session"
)

var tablesMagic = Magic{
	Name:    "tables",
	Usage:   "%tables [TEXT]",
	Summary: "List the tables and views, or those with TEXT in their name or a column's.",
	Run:     runTables,
}

// listedColumns is how many of a relation's columns %tables names.
const listedColumns = 8

// listedRelation is a row of %tables. engine is empty for one in DuckDB.
type listedRelation struct {
	duck.Relation
	engine string
}

func runTables(ctx context.Context, c *Call) error {
	if len(c.Args) > 1 {
		return c.Misuse("it takes one text to look for")
	}
	relations, err := c.DB().Relations(ctx)
	if err != nil {
		return err
	}
	var listed []listedRelation
	for _, r := range relations {
		listed = append(listed, listedRelation{Relation: r})
	}
	listed = append(listed, c.remoteRelations(ctx)...)
	wanted := strings.Join(c.Args, "")
	var rows [][]string
	headers := []string{"name", "kind", "rows", "columns"}
	for _, r := range listed {
		if r.Database == session.StoresDatabase || !mentions(r.Relation, wanted) {
			continue
		}
		kind, count, err := sizeOf(ctx, c.DB(), r)
		if err != nil {
			return err
		}
		if r.Comment != "" && !slices.Contains(headers, "comment") {
			headers = append(headers, "comment")
		}
		rows = append(rows, []string{r.SQL, kind, count, columnNames(r.Relation), r.Comment})
	}
	switch {
	case len(rows) > 0:
		c.ShowResult(display.Listing(headers, rows))
	case len(listed) > 0 && wanted != "":
		c.ShowResult(display.Note(fmt.Sprintf("No table or column has %q in its name.", wanted)))
	default:
		c.ShowResult(display.Note("There are no tables yet. Make one with %load FILE or name << QUERY."))
	}
	return nil
}

func mentions(r duck.Relation, text string) bool {
	has := func(name string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(text)) }
	return has(r.SQL) || slices.ContainsFunc(r.Columns, func(c duck.RelationColumn) bool { return has(c.Name) })
}

// sizeOf counts a table, since the catalog's figure includes deleted rows. A view could take any time to count,
// as could a table in another kind of database, for which the catalog has no figure.
func sizeOf(ctx context.Context, db *duck.DB, r listedRelation) (kind, count string, err error) {
	switch {
	case r.engine != "":
		return "on " + r.engine, "", nil
	case r.View:
		return "view", "", nil
	case r.Rows < 0:
		return "table", "", nil
	}
	counted, err := db.Query(duck.WithoutReads(ctx), "SELECT count(*) FROM "+r.SQL)
	if err != nil {
		return "", "", err
	}
	rows, err := strconv.ParseInt(counted.Cells[0][0].Text, 10, 64)
	return "table", display.Thousands(rows), err
}

func columnNames(r duck.Relation) string {
	var names []string
	for _, column := range r.Columns[:min(len(r.Columns), listedColumns)] {
		names = append(names, column.Name)
	}
	if more := len(r.Columns) - listedColumns; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}
