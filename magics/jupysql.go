package magics

import (
	"cmp"
	"context"
	"maps"
	"strconv"
	"strings"
	"sync"

	"scaup/internal/data/remote"
	"scaup/internal/sql/sqltext"
	"scaup/internal/text/lazy"
	"scaup/magics/internal/jupysql"
)

// jupysqlFlags are what JupySQL's own words on a %sql line become.
var jupysqlFlags = []Flag{
	{Name: "url", Value: "URL", Help: "Connect, and run this and every later %sql there, as JupySQL does. The flag's name may be left out."},
	{Name: "alias", Value: "NAME", Help: "Name that connection, so that %sql NAME returns to it."},
	{Name: "no-execute", Help: "With --save, keep the query and not its rows."},
}

// jupysqlState is what JupySQL keeps from one %sql to the next. Plain SQL cells follow none of it.
type jupysqlState struct {
	// engine is where %sql runs without --on, or "" for the notebook's own database.
	engine string
	// urls holds each alias's URL, and engines each URL's connection.
	urls    map[string]string
	engines map[string]*remote.Connection
	// snippets are by engine.
	snippets map[string]jupysql.Snippets
	// assigned holds a query for each result that Python is yet to take as a variable, by name.
	assigned map[string]string
	// caller is set while a %sql of a Python cell runs. Python's threads take turns through calling.
	caller  *pythonCaller
	calling sync.Mutex
}

func newJupysqlState() *jupysqlState {
	return &jupysqlState{
		urls: map[string]string{}, engines: map[string]*remote.Connection{},
		snippets: map[string]jupysql.Snippets{}, assigned: map[string]string{},
	}
}

func (j *jupysqlState) snippetsOn(engine string) jupysql.Snippets {
	if j.snippets[engine] == nil {
		j.snippets[engine] = jupysql.Snippets{}
	}
	return j.snippets[engine]
}

func (j *jupysqlState) translator() jupysql.Translator {
	return jupysql.Translator{Remote: j.engine != "", Snippets: j.snippets[j.engine]}
}

// switchConnection follows a URL or an alias on a %sql line, and reports whether there was one.
func (c *Call) switchConnection(ctx context.Context) (bool, error) {
	j, url, alias := c.jupysql, c.Flag("url"), c.Flag("alias")
	if first, rest, _ := strings.Cut(c.Body, "\n"); url == "" && j.urls[strings.TrimSpace(first)] != "" {
		alias = strings.TrimSpace(first)
		url, c.Body = j.urls[alias], rest
	}
	if url == "" {
		return false, nil
	}
	engine, err := c.reach(ctx, url, alias)
	if err != nil {
		return true, err
	}
	if engine != j.engine && engine != "" {
		c.notef("%%sql and %%%%sql now run on %s. Cells without them still run on DuckDB.", engine)
	}
	if j.engine = engine; alias != "" {
		j.urls[alias] = url
	}
	return true, nil
}

// reach returns the name of the URL's engine. One that is connected keeps its session, and so its tables in memory.
func (c *Call) reach(ctx context.Context, url, alias string) (string, error) {
	if jupysql.IsDuckDB(url) {
		for _, statement := range jupysql.Attach(url, alias) {
			if err := c.DB().Exec(ctx, statement); err != nil {
				return "", err
			}
		}
		return "", nil
	}
	if known := c.jupysql.engines[alias+" "+url]; known != nil {
		if found, _ := c.engines.Find(known.Name); found == known {
			return known.Name, nil
		}
	}
	base, address := jupysql.Engine(url, alias)
	name := base
	for n := 2; alias == "" && c.hasEngine(name); n++ {
		name = base + strconv.Itoa(n)
	}
	if err := connect(ctx, c, name, address); err != nil {
		return "", err
	}
	engine, err := c.engines.Find(name)
	c.jupysql.engines[alias+" "+url] = engine
	return name, err
}

func (c *Call) hasEngine(name string) bool {
	_, err := c.engines.Find(name)
	return err == nil
}

// engineOfSQL names the engine on which a %sql runs, or is "".
func (c *Call) engineOfSQL() string { return cmp.Or(c.Flag("on"), c.jupysql.engine) }

// bindJupysql turns a statement's {{name}} and :name into scaup's own variables.
func (c *Call) bindJupysql(ctx context.Context, sql string) (string, error) {
	if !jupysql.MayUseVariables(sql) {
		return sql, nil
	}
	variables, err := c.DB().Variables(ctx)
	if err != nil {
		return "", err
	}
	if caller := c.jupysql.caller; caller != nil {
		maps.Copy(variables, caller.values)
		return jupysql.BindParameters(sql, variables), nil
	}
	// A {{name}} may become a name or a part of a string, of which the SQL shows no trace. Bind reports any error.
	_, _, _ = c.expand(ctx, sql)
	return jupysql.Bind(sql, variables)
}

var shownAssignment = lazy.Regexp(`^(\w+)\s*=\s*<<`)

// sqlStatement is one statement of a %sql.
type sqlStatement struct {
	query string
	// name is what stood before <<. JupySQL makes that a variable of Python, and shows it too after name= <<.
	name      string
	showsName bool
	// save is the value of --save, and final is set, for the last statement.
	save  string
	final bool
}

func readSQLStatement(text string) sqlStatement {
	s := sqlStatement{query: text, showsName: shownAssignment().MatchString(text)}
	if name, query, ok := cutAssignment(shownAssignment().ReplaceAllString(text, "$1 <<")); ok {
		s.name, s.query = name, query
	}
	return s
}

// table is the name under which the rows are stored, or "".
func (s sqlStatement) table() string { return cmp.Or(s.save, s.name) }

// text is the statement as a plain cell would have it.
func (s sqlStatement) text() string {
	if s.table() == "" {
		return s.query
	}
	return sqltext.Ident(s.table()) + " << " + s.query
}
