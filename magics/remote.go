package magics

import (
	"context"
	"fmt"
	"time"

	"scaup/display"
	"scaup/internal/data/remote"
	"scaup/magics/internal/complete"
)

var connectMagic = Magic{
	Name:    "connect",
	Usage:   "%connect [NAME URL]",
	Summary: "Connect to Spark or Trino for %%sql --on NAME, or list the connections.",
	Help: "URL is sc://HOST:PORT for Spark Connect, or trino://USER@HOST:PORT/CATALOG/SCHEMA. Add ?tls=true for TLS.\n" +
		"Credentials come from the environment: SCAUP_<NAME>_TOKEN, _USER, _PASSWORD and _CA_FILE.",
	Run: runConnect,
}

var onFlag = Flag{Name: "on", Value: "ENGINE", Help: "Run on an engine that %connect has named, in its dialect."}

func runConnect(ctx context.Context, c *Call) error {
	if len(c.Args) == 2 {
		engine, err := c.engines.Connect(ctx, c.Args[0], c.Args[1])
		if err == nil {
			c.notef("%s is %s at %s.", engine.Name, engine.Dialect.Name, engine.Host())
		}
		return err
	}
	if len(c.Args) != 0 || len(c.engines.All()) == 0 {
		return c.Misuse("it takes a name and a URL, such as: lake sc://localhost:15002")
	}
	var rows [][]string
	for _, engine := range c.engines.All() {
		rows = append(rows, []string{engine.Name, engine.Dialect.Name, engine.Host()})
	}
	c.ShowResult(display.Listing([]string{"name", "dialect", "server"}, rows))
	return nil
}

func runRemoteSQL(ctx context.Context, c *Call) error {
	engine, err := c.engines.Find(c.Flag("on"))
	if err != nil {
		return err
	}
	return c.eachStatement(engine.Dialect.Split(c.Body), func(sql string) error {
		name, query, stores := cutAssignment(sql)
		if !stores {
			table, err := engine.Page(ctx, c.DB(), remote.Statement{SQL: sql}, c.settings.maxRows, c.DB().ShowArrow)
			if table != nil && err == nil {
				c.ShowResult(display.Table(table, c.formats))
			}
			return err
		}
		table, err := engine.Save(ctx, c.DB(), query, name)
		if err != nil {
			return err
		}
		_, err = c.show(ctx, "FROM "+table)
		return err
	})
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
