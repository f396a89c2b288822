package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/sqltext"
)

// savedComment marks the tables that save_query made, which are the only ones that it may replace.
const savedComment = "Saved by the agent."

var saveQuery = agent.Tool{
	Name:        "save_query",
	Description: "Store a SELECT's result as a table, when the user asks to keep it.",
	Default:     agent.Ask,
	Handler:     agent.Func(runSaveQuery),
}

type saveQueryArgs struct {
	SQL  string `json:"sql"`
	Name string `json:"name"`
}

// Detail spares the user a question about a call that would fail.
func (a saveQueryArgs) Detail(ctx context.Context, t *agent.Turn) (string, error) {
	replaces, err := a.check(ctx, t)
	if replaces {
		return "This replaces the table that the agent saved under that name.", err
	}
	return "", err
}

func (a saveQueryArgs) check(ctx context.Context, t *agent.Turn) (replaces bool, err error) {
	if name := sqltext.Next(a.Name, 0); name.Kind != sqltext.Word || name.Text != a.Name || a.Name == duck.LastResult {
		return false, errors.New("name must be one word of letters, digits and underscores")
	}
	if err := t.DB.Guard(ctx, a.SQL); err != nil {
		return false, err
	}
	relations, err := t.DB.Relations(ctx)
	for _, r := range relations {
		if !strings.EqualFold(r.Name, a.Name) {
			continue
		}
		if r.Comment != savedComment {
			return false, fmt.Errorf("the user already has a table %s, which is left as it is. Choose another name", r.SQL)
		}
		replaces = true
	}
	return replaces, err
}

func runSaveQuery(ctx context.Context, t *agent.Turn, a saveQueryArgs) (agent.Result, error) {
	if _, err := a.check(ctx, t); err != nil {
		return agent.Result{}, err
	}
	table, err := t.DB.Store(ctx, a.Name, a.SQL)
	if err != nil {
		return agent.Result{}, err
	}
	if err := t.DB.Exec(context.WithoutCancel(ctx), "COMMENT ON TABLE "+table+" IS "+sqltext.Literal(savedComment)); err != nil {
		return agent.Result{}, err
	}
	t.Evidence.AddSaved(a.SQL, a.Name)
	saved, err := t.Catalog.Find(ctx, table)
	if err != nil {
		return agent.Result{}, err
	}
	t.Progress(display.Count(saved.Rows, "row"))
	return agent.Textf("Saved %s(%s).", saved.SQL, columnNames(ctx, t, saved)), nil
}

var resetAnalysis = agent.Tool{
	Name:        "reset_analysis",
	Description: "Drop every table, only when the user asks to start over.",
	Default:     agent.Ask,
	Handler:     agent.Func(runResetAnalysis),
}

type resetArgs struct{}

// Detail names what would be lost.
func (resetArgs) Detail(ctx context.Context, t *agent.Turn) (string, error) {
	_, names, err := ownRelations(ctx, t)
	return "This drops " + strings.Join(names, ", ") + ". Attached databases, findings and memory stay.", err
}

func runResetAnalysis(ctx context.Context, t *agent.Turn, _ resetArgs) (agent.Result, error) {
	drops, names, err := ownRelations(ctx, t)
	if err != nil {
		return agent.Result{}, err
	}
	// An interrupt must not leave the transaction open.
	steady := context.WithoutCancel(ctx)
	if err := t.DB.Exec(steady, "BEGIN; "+strings.Join(drops, "; ")+"; COMMIT"); err != nil {
		return agent.Result{}, errors.Join(err, t.DB.Exec(steady, "ROLLBACK"))
	}
	return agent.Textf("Dropped %s.", strings.Join(names, ", ")), nil
}

// ownRelations gives the statements that drop the session's own tables and views. The newest goes
// first, because a foreign key always points at an older table.
func ownRelations(ctx context.Context, t *agent.Turn) (drops, names []string, err error) {
	found, err := t.DB.Query(ctx, `SELECT * FROM (
			SELECT 'TABLE', database_name, schema_name, table_name, table_oid AS oid FROM system.main.duckdb_tables() WHERE NOT internal
			UNION ALL SELECT 'VIEW', database_name, schema_name, view_name, view_oid FROM system.main.duckdb_views() WHERE NOT internal
		) WHERE database_name IN (?, 'temp') ORDER BY oid DESC`, duck.OwnDatabase)
	if err != nil {
		return nil, nil, err
	}
	if len(found.Cells) == 0 {
		return nil, nil, errors.New("the session has no tables of its own to drop")
	}
	for _, row := range found.Cells {
		drops = append(drops, fmt.Sprintf("DROP %s %s.%s.%s", row[0].Text, sqltext.Ident(row[1].Text), sqltext.Ident(row[2].Text), sqltext.Ident(row[3].Text)))
		names = append(names, row[3].Text)
	}
	slices.Sort(names)
	return drops, names, nil
}
