// Package catalog lists the tables, views and macros of a DuckDB connection, and keeps each listing until a
// statement may have changed it.
package catalog

import (
	"context"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// QueryFunc runs a query on the connection and returns all its rows.
type QueryFunc func(ctx context.Context, query string, args ...any) (*table.Table, error)

// Catalog is for one goroutine at a time: the one that holds the connection.
type Catalog struct {
	query QueryFunc

	// Each listing is nil until it is read, and again once it may be out of date.
	relations             []Relation
	sequences             *Sequences
	keywords, systemViews map[string]bool

	// Listing functions takes tens of milliseconds, so definitions are read again only after a few kinds of statement.
	definitions             Definitions
	staleViews, staleMacros bool
	// These are set once such a thing may exist.
	hadMacros, hadTemporary, hadSequences bool
}

// New returns the catalog of a database that is empty so far.
func New(query QueryFunc) Catalog { return Catalog{query: query} }

// Invalidate takes note of a statement that has run, and may have changed something.
func (c *Catalog) Invalidate(s *sql.Statement) {
	c.relations, c.sequences = nil, nil
	arrives := s.Has("ATTACH", "DATABASE", "EXECUTE", "import_database", "copy_database")
	shifts := s.Has("ROLLBACK", "ABORT", "COMMIT", "END", "DETACH", "DROP", "ALTER", "LOAD")
	namesMacro := s.Has("MACRO", "FUNCTION")
	c.hadMacros = c.hadMacros || namesMacro || len(c.definitions.macros) > 0
	c.hadTemporary = c.hadTemporary || s.Has("TEMP", "TEMPORARY")
	c.hadSequences = c.hadSequences || arrives || s.Has("SEQUENCE")
	c.staleViews = c.staleViews || arrives || s.Has("VIEW") || shifts && c.definitions.views != nil
	c.staleMacros = c.staleMacros || arrives || namesMacro || shifts && c.hadMacros
}

// InvalidateAll takes note that another connection may change anything.
func (c *Catalog) InvalidateAll() {
	c.relations, c.sequences = nil, nil
	c.staleViews, c.staleMacros, c.hadSequences = true, true, true
}

// Quote spells a name for people and models: quoted only where SQL needs it.
func (c *Catalog) Quote(ctx context.Context, name string) string {
	if c.loadKeywords(ctx) != nil {
		return sqltext.Ident(name)
	}
	return c.quote(name)
}

func (c *Catalog) quote(name string) string {
	if sqltext.IsWord(name) && !c.keywords[sql.Fold(name)] {
		return name
	}
	return sqltext.Ident(name)
}

func (c *Catalog) loadKeywords(ctx context.Context) error {
	return c.loadNames(ctx, &c.keywords,
		"SELECT keyword_name FROM system.main.duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')")
}

// IsSystemView reports whether one of DuckDB's own views, in any schema, has that name.
func (c *Catalog) IsSystemView(ctx context.Context, name string) (bool, error) {
	err := c.loadNames(ctx, &c.systemViews, "SELECT view_name FROM system.main.duckdb_views() WHERE internal")
	return c.systemViews[sql.Fold(name)], err
}

// loadNames fills a set, once, from a query's first column.
func (c *Catalog) loadNames(ctx context.Context, set *map[string]bool, query string) error {
	if *set != nil {
		return nil
	}
	found, err := c.query(ctx, query)
	if err != nil {
		return err
	}
	*set = map[string]bool{}
	for _, row := range found.Cells {
		(*set)[sql.Fold(row[0].Text)] = true
	}
	return nil
}
