// Package schema describes a database to a model, in as many tokens as the model can spare.
package schema

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"scaup/internal/duck"
	"scaup/internal/llm"
	"scaup/internal/sql/sqltext"
	"scaup/internal/text/suggest"
)

// Catalog describes one database. It keeps its texts until a statement may have changed them.
type Catalog struct {
	db *duck.DB

	mu          sync.Mutex
	changes     int64
	tables      []*table
	overviews   map[int]Overview
	foreignKeys map[tableName][]string
}

// table is a relation with what has been worked out about it so far.
type table struct {
	duck.Relation
	plain, sampled string
	words          map[string]float64
}

// Overview is the part of a schema that stands in every request.
type Overview struct {
	Text string
	// Whole is false if Text has only names, so that each question needs Relevant.
	Whole bool
	// Definitions holds each table's part of Text by its name, or "" if Text has only names.
	Definitions map[string]string
}

// Differences names the tables that are new or otherwise defined in later, and those that it lacks.
func (o Overview) Differences(later Overview) (changed, dropped []string) {
	for _, name := range slices.Sorted(maps.Keys(later.Definitions)) {
		if definition, had := o.Definitions[name]; !had || later.Whole && definition != later.Definitions[name] {
			changed = append(changed, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.Definitions)) {
		if _, has := later.Definitions[name]; !has {
			dropped = append(dropped, name)
		}
	}
	return changed, dropped
}

// New returns the catalog of db. It reads nothing yet.
func New(db *duck.DB) *Catalog { return &Catalog{db: db} }

func (c *Catalog) refresh(ctx context.Context) error {
	changes := c.db.Changes()
	if c.overviews != nil && c.changes == changes {
		return nil
	}
	relations, err := c.db.Relations(ctx)
	if err != nil {
		return err
	}
	if c.foreignKeys, err = foreignKeys(ctx, c.db); err != nil {
		return err
	}
	c.changes, c.tables, c.overviews = changes, nil, map[int]Overview{}
	for _, r := range relations {
		if !isKernels(r) {
			c.tables = append(c.tables, &table{Relation: r})
		}
	}
	return nil
}

type tableName struct{ database, schema, name string }

func foreignKeys(ctx context.Context, db *duck.DB) (map[tableName][]string, error) {
	found, err := db.Query(ctx, `SELECT database_name, schema_name, table_name, constraint_text
		FROM system.main.duckdb_constraints() WHERE constraint_type = 'FOREIGN KEY' ORDER BY constraint_index`)
	if err != nil {
		return nil, err
	}
	keys := map[tableName][]string{}
	for _, row := range found.Cells {
		name := tableName{row[0].Text, row[1].Text, row[2].Text}
		keys[name] = append(keys[name], row[3].Text)
	}
	return keys, nil
}

// isKernels is true of the tables that mirror findings, memory and objects, which are not the user's data.
func isKernels(r duck.Relation) bool { return r.Database == "scaup" }

// Overview defines every table with sample values if that fits in budget tokens, and otherwise names them.
func (c *Catalog) Overview(ctx context.Context, budget int) (Overview, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.refresh(ctx); err != nil {
		return Overview{}, err
	}
	overview, ok := c.overviews[budget]
	if ok {
		return overview, nil
	}
	definitions := make([]string, len(c.tables))
	if fit, spare := c.fitting(ctx, c.tables, budget); len(fit) == len(c.tables) {
		definitions = c.define(ctx, fit, spare)
		overview = Overview{Text: joined(definitions), Whole: true}
	} else {
		overview = Overview{Text: names(c.tables, budget/3)}
	}
	overview.Definitions = map[string]string{}
	for i, t := range c.tables {
		overview.Definitions[t.SQL] = definitions[i]
	}
	if ctx.Err() != nil {
		return Overview{}, ctx.Err()
	}
	c.overviews[budget] = overview
	return overview, nil
}

// Relevant defines the tables that match text best, in budget tokens. It returns "" if none matches.
func (c *Catalog) Relevant(ctx context.Context, text string, budget int) (string, error) {
	const most = 8
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.refresh(ctx); err != nil {
		return "", err
	}
	ranked := rank(c.tables, text)
	if len(c.tables) == 1 {
		ranked = c.tables
	}
	fit, spare := c.fitting(ctx, ranked[:min(len(ranked), most)], budget)
	if len(fit) == 0 && len(ranked) > 0 {
		return c.outline(ctx, ranked[0], text, budget), ctx.Err()
	}
	return joined(c.define(ctx, fit, spare)), ctx.Err()
}

// fitting returns the first tables whose plain definitions fit in budget, and the tokens that they leave.
func (c *Catalog) fitting(ctx context.Context, tables []*table, budget int) (fit []*table, spare int) {
	for i, t := range tables {
		cost := llm.EstimateTokens(c.plain(ctx, t))
		if cost > budget {
			return tables[:i], budget
		}
		budget -= cost
	}
	return tables, budget
}

// define writes the tables, with sample values for as many as spare tokens allow.
func (c *Catalog) define(ctx context.Context, tables []*table, spare int) (definitions []string) {
	for _, t := range tables {
		definition, sampled := c.plain(ctx, t), c.sampled(ctx, t)
		if extra := llm.EstimateTokens(sampled) - llm.EstimateTokens(definition); extra <= spare {
			definition, spare = sampled, spare-extra
		}
		definitions = append(definitions, definition)
	}
	return definitions
}

func joined(definitions []string) string { return strings.TrimSpace(strings.Join(definitions, "")) }

func names(tables []*table, budget int) string {
	var shown []string
	for _, t := range tables {
		if budget -= llm.EstimateTokens(t.SQL + ", "); budget < 0 {
			break
		}
		shown = append(shown, t.SQL)
	}
	if left := len(tables) - len(shown); left > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", left))
	}
	return strings.Join(shown, ", ")
}

// Relations lists the user's tables and views: all of them in order of name, or those that match search, best first.
func (c *Catalog) Relations(ctx context.Context, search string) ([]duck.Relation, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.refresh(ctx); err != nil {
		return nil, err
	}
	tables := c.tables
	if search != "" {
		tables = rank(tables, search)
	}
	relations := make([]duck.Relation, len(tables))
	for i, t := range tables {
		relations[i] = t.Relation
	}
	return relations, nil
}

// Find returns the relation that name means, quoted or not. The last result, _, counts as one.
func (c *Catalog) Find(ctx context.Context, name string) (duck.Relation, error) {
	if name == duck.LastResult {
		return c.lastResult(ctx)
	}
	relations, err := c.db.Relations(ctx)
	if err != nil {
		return duck.Relation{}, err
	}
	bare := name
	if parts, ok := sqltext.QualifiedName(name); ok {
		bare = strings.Join(parts, ".")
	}
	// A temporary table takes the bare name from one that is listed before it.
	if i := slices.IndexFunc(relations, func(r duck.Relation) bool { return strings.EqualFold(r.SQL, name) }); i >= 0 {
		return relations[i], nil
	}
	known := make([]string, len(relations))
	for i, r := range relations {
		for _, spelling := range []string{r.Name, r.Schema + "." + r.Name, r.Database + "." + r.Name, r.Database + "." + r.Schema + "." + r.Name} {
			if strings.EqualFold(spelling, bare) {
				return r, nil
			}
		}
		known[i] = r.SQL
	}
	return duck.Relation{}, fmt.Errorf("there is no table %s.%s list_tables lists them", name, suggest.Hint(name, known))
}

func (c *Catalog) lastResult(ctx context.Context) (duck.Relation, error) {
	columns, err := c.db.Columns(ctx, "FROM "+duck.LastResult)
	r := duck.Relation{Name: duck.LastResult, SQL: duck.LastResult, View: true}
	for _, column := range columns {
		r.Columns = append(r.Columns, duck.RelationColumn{Name: column.Name, Type: column.Type})
	}
	return r, err
}
