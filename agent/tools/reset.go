package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/agent"
	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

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
	uninterrupted := context.WithoutCancel(ctx)
	for _, statement := range slices.Concat([]string{"BEGIN"}, drops, []string{"COMMIT"}) {
		if err := t.DB.Exec(uninterrupted, statement); err != nil {
			return agent.Result{}, errors.Join(err, t.DB.Exec(uninterrupted, "ROLLBACK"))
		}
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
