package magics

import (
	"context"
	"errors"
	"strings"
	"time"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/data/remote"
	"scaup/internal/duck"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

var saveFlag = Flag{Name: "save", Value: "NAME", Help: "Store the last result as a table, as NAME << QUERY does."}

var sqlLine = Magic{
	Name:    "sql",
	Usage:   "%sql QUERY",
	Summary: "Run one statement. A cell is SQL without it too.",
	Extent:  ToStatementEnd,
	Flags:   append([]Flag{saveFlag, onFlag}, jupysqlFlags...),
	Run:     runSQL,
}

var sqlCell = Magic{
	Name:    "sql",
	Usage:   "%%sql [--save NAME] [--on ENGINE]",
	Summary: "Run the cell as SQL, here or on a remote engine.",
	Extent:  WholeCell,
	Flags:   append([]Flag{saveFlag, onFlag}, jupysqlFlags...),
	Run:     runSQL,
}

func runSQL(ctx context.Context, c *Call) error {
	if switched, err := c.switchConnection(ctx); err != nil || switched && sqltext.Trim(c.Body) == "" {
		return err
	}
	if c.engineOfSQL() != "" {
		return runRemoteSQL(ctx, c)
	}
	steps, _, err := parseCell(nil, c.Body)
	if err != nil {
		return c.Misuse("it takes SQL and nothing else")
	}
	statements := make([]string, len(steps))
	for i, s := range steps {
		statements[i] = s.body
	}
	if waits, err := c.awaitsFrames(ctx, statements); waits || err != nil {
		return err
	}
	return c.eachStatement(statements, func(s sqlStatement) error { return c.runHere(ctx, s) })
}

func (c *Call) runHere(ctx context.Context, s sqlStatement) (err error) {
	written := s.query
	if s.query, err = c.bindJupysql(ctx, s.query); err != nil {
		return err
	}
	if s.query, err = c.withPythonValues(ctx, s.query); err != nil {
		return err
	}
	switch {
	case s.save != "" && c.Has("no-execute"):
		err = c.runStatement(ctx, "CREATE OR REPLACE VIEW "+duck.OwnTable(s.save)+" AS "+s.query)
	case c.jupysql.caller.takesRows(s):
		err = c.sendToPython(ctx, s)
	default:
		err = c.runStatement(ctx, s.text())
	}
	if s.save != "" && err == nil {
		c.jupysql.snippetsOn("").Save(s.save, written)
	}
	return err
}

// eachStatement runs the statements of a %sql in order. --save is for the last one.
func (c *Call) eachStatement(statements []string, run func(sqlStatement) error) error {
	if len(statements) == 0 {
		return c.Misuse("there is no SQL to run")
	}
	lastOfCell := c.last
	for i, text := range statements {
		s := readSQLStatement(text)
		if s.final = i == len(statements)-1; s.final {
			s.save = c.Flag("save")
		}
		c.last = lastOfCell && s.final
		if err := run(s); err != nil {
			return err
		}
		if s.name != "" && !c.jupysql.caller.takesRows(s) {
			c.jupysql.assigned[s.name] = "FROM " + duck.OwnTable(s.table())
		}
	}
	return nil
}

const maxHistory = 20

func (c *Call) runStatement(ctx context.Context, sql string) (err error) {
	past, began := agent.Statement{SQL: sql}, time.Now()
	defer func() {
		// A mistyped %connect, or an ATTACH, may hold a password.
		if past.SQL = remote.HideSecrets(past.SQL); err != nil {
			past.Err = present(err)
		}
		c.history = append(c.history[max(0, len(c.history)-maxHistory+1):], past)
	}()
	c.warnOfQuotedVariable(ctx, sql)
	if name, query, ok := cutAssignment(sql); ok {
		past.Name, past.SQL = name, query
		if sql, err = c.store(ctx, name, query); err != nil {
			return err
		}
	}
	table, err := c.show(ctx, c.DB().RewriteForRerun(ctx, sql), began)
	if table != nil {
		past.Columns = table.Columns
	}
	return err
}

// cutAssignment splits name << QUERY.
func cutAssignment(sql string) (name, query string, ok bool) {
	first := sqltext.Next(sql, 0)
	query, ok = strings.CutPrefix(strings.TrimSpace(sql[first.End:]), "<<")
	return first.Name(), strings.TrimSpace(query), ok && (first.Kind == sqltext.Word || first.Kind == sqltext.Quoted)
}

// store returns the query that shows the stored table.
func (c *Call) store(ctx context.Context, name, query string) (string, error) {
	if sqltext.Trim(query) == "" {
		return "", errors.New("a query must follow " + name + " <<")
	}
	table, err := c.DB().Store(ctx, name, query)
	if err != nil {
		return "", err
	}
	return "FROM " + table, c.warnIfShadowed(ctx, name)
}

func (c *Call) warnIfShadowed(ctx context.Context, name string) error {
	warning, err := c.DB().ShadowWarning(ctx, name)
	if warning != "" {
		c.Out.Show(display.Warning(warning))
	}
	return err
}

// show runs a statement and shows its result, which becomes _, with the time since the work for it began.
func (c *Call) show(ctx context.Context, text string, began time.Time) (*table.Table, error) {
	statement := sql.Analyze(text)
	result, err := c.DB().ShowStatement(ctx, statement, c.settings.maxRows)
	if err != nil {
		return nil, err
	}
	c.noteRecomputed()
	switch {
	case result.ReadLast && statement.CreatesView():
		c.Out.Show(display.Warning("This view reads whatever _ is when it is queried. To keep these rows, use name << FROM _"))
	case result.Table == nil:
		if result.Changed >= 0 && statement.Begins("UPDATE", "DELETE", "MERGE") {
			c.Out.Show(display.Note(display.Count(result.Changed, "row") + " changed."))
		}
	case statement.Begins("EXPLAIN"):
		c.ShowResult(planBundle(result.Table))
	default:
		c.DB().TimeFrom(began, result.Table)
		c.showLast(result.Table)
	}
	return result.Table, nil
}

// showLast shows the result that has become _, which it is in Python too.
func (c *Call) showLast(result *table.Table) {
	c.jupysql.assigned[duck.LastResult] = "FROM " + duck.LastResult
	c.ShowResult(display.Table(result, c.formats))
}

// planBundle shows a plan as the drawing that it is.
func planBundle(table *table.Table) display.Bundle {
	var plans []string
	for _, row := range table.Cells {
		plans = append(plans, row[len(row)-1].Text)
	}
	return display.Preformatted(strings.Join(plans, "\n"))
}
