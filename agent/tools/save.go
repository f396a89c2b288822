package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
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
	if !sqltext.IsWord(a.Name) || a.Name == duck.LastResult {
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
	table, err := t.DB.Store(duck.Restrict(ctx), a.Name, a.SQL)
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
