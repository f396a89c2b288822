package catalog

import (
	"context"

	"scaup/internal/sql"
)

// View is a view that someone defined. SQL is its CREATE statement.
type View struct {
	Database, Schema, Name, SQL string
}

// Query returns the query that defines the view.
func (v View) Query() string { return sql.Analyze(v.SQL).AfterAs() }

// Macro is a macro that someone defined.
type Macro struct {
	Database, Schema, Name string
	GivesTable             bool
	// Body is a query, also for a macro that gives a value.
	Body *sql.Statement
	// Shadows is set if a function of DuckDB's own has the same name.
	Shadows bool
}

// Definitions are the views and macros of every database. They are looked up by their bare name, in any case.
type Definitions struct {
	views      map[string][]View
	viewBodies map[string][]*sql.Statement
	macros     map[string][]Macro
	// Shadowing lists the macros that take the name of a function of DuckDB's own.
	Shadowing []Macro
}

// ViewsNamed returns the views of that name.
func (d Definitions) ViewsNamed(name string) []View { return d.views[sql.Fold(name)] }

// MacrosNamed returns the macros of that name.
func (d Definitions) MacrosNamed(name string) []Macro { return d.macros[sql.Fold(name)] }

// Views implements sql.Definitions.
func (d Definitions) Views(name string) []*sql.Statement { return d.viewBodies[sql.Fold(name)] }

// Macros implements sql.Definitions.
func (d Definitions) Macros(name string) []*sql.Statement {
	var bodies []*sql.Statement
	for _, m := range d.MacrosNamed(name) {
		bodies = append(bodies, m.Body)
	}
	return bodies
}

// Definitions returns the present views and macros.
func (c *Catalog) Definitions(ctx context.Context) (Definitions, error) {
	if c.staleViews {
		if err := c.loadViews(ctx); err != nil {
			return Definitions{}, err
		}
	}
	if c.staleMacros {
		if err := c.loadMacros(ctx); err != nil {
			return Definitions{}, err
		}
	}
	return c.definitions, nil
}

func (c *Catalog) loadViews(ctx context.Context) error {
	found, err := c.query(ctx, `SELECT database_name, schema_name, view_name, sql FROM system.main.duckdb_views() WHERE NOT internal`)
	if err != nil {
		return err
	}
	d := &c.definitions
	d.views, d.viewBodies, c.staleViews = map[string][]View{}, map[string][]*sql.Statement{}, false
	for _, row := range found.Cells {
		view := View{Database: row[0].Text, Schema: row[1].Text, Name: row[2].Text, SQL: row[3].Text}
		key := sql.Fold(view.Name)
		d.views[key], d.viewBodies[key] = append(d.views[key], view), append(d.viewBodies[key], sql.Analyze(view.Query()))
	}
	return nil
}

// macrosQuery calls no function by a bare name, which a macro could take.
const macrosQuery = `
WITH f AS MATERIALIZED (SELECT function_name, function_type, macro_definition, internal, database_name, schema_name FROM system.main.duckdb_functions())
SELECT function_name, function_type, macro_definition,
	system.main.lower(function_name) IN (SELECT system.main.lower(function_name) FROM f WHERE internal), database_name, schema_name
FROM f WHERE NOT internal AND macro_definition IS NOT NULL ORDER BY function_name`

func (c *Catalog) loadMacros(ctx context.Context) error {
	found, err := c.query(ctx, macrosQuery)
	if err != nil {
		return err
	}
	d := &c.definitions
	d.macros, d.Shadowing, c.staleMacros = map[string][]Macro{}, nil, false
	for _, row := range found.Cells {
		m := Macro{Database: row[4].Text, Schema: row[5].Text, Name: row[0].Text, GivesTable: row[1].Text != "macro", Shadows: row[3].Text == "true"}
		if m.Body = sql.Analyze(row[2].Text); !m.GivesTable {
			m.Body = sql.Analyze("SELECT " + row[2].Text)
		}
		d.macros[sql.Fold(m.Name)] = append(d.macros[sql.Fold(m.Name)], m)
		if m.Shadows {
			d.Shadowing = append(d.Shadowing, m)
		}
	}
	return nil
}

// Finds reports whether a call by this name would reach the macro.
func (c *Catalog) Finds(ctx context.Context, m Macro, name sql.Path) (bool, error) {
	place, err := c.query(ctx, "SELECT system.main.in_search_path($1, $2), $1 = system.main.current_database()", m.Database, m.Schema)
	if err != nil {
		return false, err
	}
	r := Relation{Database: m.Database, Schema: m.Schema, Name: m.Name,
		inPath: place.Cells[0][0].Text == "true", inCurrentDatabase: place.Cells[0][1].Text == "true"}
	return r.AnswersTo(name), nil
}

// Sequences tells how merely reading a table could advance a sequence.
type Sequences struct {
	Exist bool
	// generated holds the expressions of generated columns, as queries, by the name of their table.
	generated map[string][]*sql.Statement
}

// GeneratedColumns returns what runs when a table of that name is read. It is empty if no sequence exists.
func (s *Sequences) GeneratedColumns(table string) []*sql.Statement {
	return s.generated[sql.Fold(table)]
}

// Sequences costs nothing until a statement may have made a sequence.
func (c *Catalog) Sequences(ctx context.Context) (*Sequences, error) {
	if c.sequences != nil {
		return c.sequences, nil
	}
	sequences := &Sequences{generated: map[string][]*sql.Statement{}}
	if c.hadSequences {
		found, err := c.query(ctx, "SELECT 1 FROM system.main.duckdb_sequences() LIMIT 1")
		if err != nil {
			return nil, err
		}
		sequences.Exist = len(found.Cells) > 0
	}
	if sequences.Exist {
		found, err := c.query(ctx, "SELECT table_name, sql FROM system.main.duckdb_tables() WHERE system.main.contains(sql, 'GENERATED')")
		if err != nil {
			return nil, err
		}
		for _, row := range found.Cells {
			key := sql.Fold(row[0].Text)
			for _, expression := range sql.Analyze(row[1].Text).GeneratedColumns() {
				sequences.generated[key] = append(sequences.generated[key], sql.Analyze("SELECT "+expression))
			}
		}
	}
	c.sequences = sequences
	return sequences, nil
}
