package magics

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"scaup/display"
	"scaup/internal/data/describe"
	"scaup/internal/data/remote"
	"scaup/internal/duck"
	"scaup/magics/internal/complete"
)

var connectMagic = Magic{
	Name:    "connect",
	Usage:   "%connect [NAME URL]",
	Summary: "Connect to a database or cluster for %%sql --on NAME, or list the connections.",
	Help: "URL starts with postgresql://, mysql://, sqlite:///, sc:// for Spark Connect, or trino://. $VARIABLE takes it from the environment.\n" +
		"Any other, such as snowflake://, goes to its SQLAlchemy dialect or ADBC driver in Python. adbc+ or sqlalchemy+ before it picks one.\n" +
		"Credentials come from SCAUP_<NAME>_PASSWORD, _TOKEN, _USER and _CA_FILE, or from the database's own variables and .pgpass.",
	Run: runConnect,
}

var onFlag = Flag{Name: "on", Value: "ENGINE", Help: "Run on an engine that %connect has named, in its dialect."}

func runConnect(ctx context.Context, c *Call) error {
	if len(c.Args) == 2 {
		return connect(ctx, c, c.Args[0], c.Args[1])
	}
	if len(c.Args) != 0 || len(c.engines.All()) == 0 {
		return c.Misuse("it takes a name and a URL, such as: shop postgresql://ana@localhost/shop")
	}
	var rows [][]string
	for _, engine := range c.engines.All() {
		rows = append(rows, []string{engine.Name, engine.Dialect.Name, engine.Location})
	}
	c.ShowResult(display.Listing([]string{"name", "dialect", "server"}, rows))
	return nil
}

func connect(ctx context.Context, c *Call, name, url string) error {
	if err := refuseSecretInVariable(ctx, c, url); err != nil {
		return err
	}
	engine, warning, err := c.engines.Connect(ctx, name, url)
	if err != nil {
		return err
	}
	if warning != "" {
		c.Out.Show(display.Warning(warning))
	}
	c.notef("%s is %s at %s.", engine.Name, engine.Dialect.Name, engine.Location)
	return nil
}

// refuseSecretInVariable fails if a variable of the notebook holds the URL's secret, or a part of it.
func refuseSecretInVariable(ctx context.Context, c *Call, url string) error {
	hidden := remote.HideSecrets(url)
	if hidden == url {
		return nil
	}
	variables, err := c.DB().Variables(ctx)
	for name, v := range variables {
		if v.Type == "VARCHAR" && len(v.Text) >= shortestSecret && strings.Contains(url, v.Text) && !strings.Contains(hidden, v.Text) {
			return fmt.Errorf("the password in the variable %s would reach the agent and the saved session. "+
				"RESET VARIABLE %[1]s, put the URL in the environment, and write $NAME in its place", name)
		}
	}
	return err
}

// shortestSecret keeps a variable such as 'EU' from being taken for a part of the password.
const shortestSecret = 5

// describedRows bounds what %describe brings from an engine.
const describedRows = 1_000_000

func describeRemote(ctx context.Context, c *Call) (err error) {
	engine, err := c.engines.Find(c.Flag("on"))
	if err != nil {
		return err
	}
	if len(c.Args) != 1 {
		return c.Misuse("with --on it takes one of that engine's tables")
	}
	if c.DB().InTransaction() {
		return errors.New("its rows must be copied here first. COMMIT or ROLLBACK in DuckDB, then try again")
	}
	copied, err := engine.CopyAside(ctx, c.DB(), c.Args[0], describedRows)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.DB().DropAside(ctx, copied)) }()
	profile, err := describe.Relation(ctx, c.DB(), "FROM "+copied)
	if err != nil {
		return err
	}
	if profile.Rows == describedRows {
		c.Out.Show(display.Warning(fmt.Sprintf("Only the first %s are described. To describe all, store them with %%%%sql --on %s --save NAME.",
			display.Count(describedRows, "row"), engine.Name)))
	}
	c.ShowResult(display.Profile(profile))
	return nil
}

func runRemoteSQL(ctx context.Context, c *Call) error {
	engine, err := c.engines.Find(c.engineOfSQL())
	if err != nil {
		return err
	}
	if caller := c.jupysql.caller; caller != nil && caller.Local {
		return fmt.Errorf("%%sql now runs on %s, and a frame can only be stored in the notebook's own database. "+
			"Use scaup.save for that, or the frame's to_sql to write there", engine.Name)
	}
	return c.eachStatement(engine.Dialect.Split(c.Body), func(s sqlStatement) error { return c.runThere(ctx, engine, s) })
}

func (c *Call) runThere(ctx context.Context, engine *remote.Connection, s sqlStatement) (err error) {
	snippets, caller := c.jupysql.snippetsOn(engine.Name), c.jupysql.caller
	statement := remote.Statement{SQL: snippets.Expand(s.query, s.save)}
	// JupySQL's --save names a query, for later ones on the same database.
	if s.save != "" && (!c.Has("on") || c.Has("no-execute")) {
		if snippets.Save(s.save, s.query); c.Has("no-execute") {
			return nil
		}
		s.save = ""
	}
	if caller != nil {
		statement.Values = caller.values
	}
	if caller != nil || !c.Has("on") {
		if statement.SQL, err = c.bindJupysql(ctx, statement.SQL); err != nil {
			return err
		}
	}
	switch {
	case caller.takesRows(s):
		return c.sendFromEngine(ctx, engine, s, statement)
	case s.table() != "":
		began := time.Now()
		table, err := engine.Save(ctx, c.DB(), statement, s.table())
		if err == nil {
			err = c.warnIfShadowed(ctx, s.table())
		}
		if err == nil {
			_, err = c.show(ctx, "FROM "+table, began)
		}
		return err
	}
	result, err := engine.Show(ctx, c.DB(), statement, c.settings.maxRows)
	if err == nil && result.Changed >= 0 {
		c.Out.Show(display.Note(display.Count(result.Changed, "row") + " changed."))
	}
	if err == nil && result.Table != nil {
		c.showLast(result.Table)
	}
	return err
}

// connectHint points to %connect when DuckDB lacks its extension for a database that scaup reaches without one.
func connectHint(failure *duck.Error) string {
	if !regexp.MustCompile(`(?is)extension.*(postgres|mysql|sqlite)_scanner`).MatchString(failure.Message) {
		return ""
	}
	return "\n\n%connect NAME URL reaches PostgreSQL, MySQL and SQLite with no extension. See %help connect"
}

// remoteRelations lists every engine's tables for %tables. One that cannot be reached does not hide the others.
func (c *Call) remoteRelations(ctx context.Context) []listedRelation {
	var listed []listedRelation
	for _, engine := range c.engines.All() {
		tables, err := engine.Tables(ctx, true)
		if err != nil && ctx.Err() == nil {
			c.Out.Show(display.Warning(fmt.Sprintf("the tables on %s are not listed: %v", engine.Name, err)))
		}
		for _, table := range tables {
			listed = append(listed, listedRelation{Relation: table, engine: engine.Name})
		}
	}
	return listed
}

// remoteCatalogTimeout is how long a key press may wait for an engine's first listing.
const remoteCatalogTimeout = 5 * time.Second

// completeRemote serves the body of a %sql whose line names an engine.
func (in *Interpreter) completeRemote(ctx context.Context, here place, cursor int) Completion {
	found := Completion{Start: cursor, End: cursor}
	engine, err := in.engines.Find(here.engine)
	if err != nil {
		return found
	}
	ctx, cancel := context.WithTimeout(ctx, remoteCatalogTimeout)
	defer cancel()
	tables, _ := engine.Tables(ctx, false)
	matches, start := complete.Among(tables, here.text, cursor-here.start)
	found.Matches, found.Start = matches, here.start+start
	return found
}
