package eval

import (
	"context"
	"errors"
	"strings"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/duck"
	"scaup/internal/llm"
)

// Method is a way to answer a question.
type Method string

// The methods.
const (
	// Agent is the kernel's %agent.
	Agent Method = "agent"
	// Baseline is one request with the DDL, the notes and the question, and one query back.
	Baseline Method = "baseline"
)

func askAgent(ctx context.Context, a *agent.Agent, question string, o *Outcome) error {
	answer, err := a.Answer(ctx, agent.Question{Text: question}, unattended{})
	if err != nil {
		return err
	}
	o.Warnings = []string{}
	for _, warning := range answer.Warnings {
		o.Warnings = append(o.Warnings, warning.Kind)
	}
	for _, number := range answer.Numbers {
		if o.Numbers++; !number.Traced {
			o.Untraced++
		}
	}
	if o.SQL = mainQuery(answer); o.SQL == "" {
		return errors.New("the answer rests on no query")
	}
	return nil
}

// mainQuery is the query whose result the answer quotes most, and of equals the last.
// Scoring every query would reward an agent for merely trying many.
func mainQuery(answer answer.Answer) (sql string) {
	quotes := map[string]int{}
	for _, number := range answer.Numbers {
		quotes[number.Query]++
	}
	for _, name := range answer.Names {
		quotes[name.Query]++
	}
	most := 0
	for _, q := range answer.Queries {
		if quotes[q.ID] >= most {
			sql, most = q.SQL, quotes[q.ID]
		}
	}
	return sql
}

// unattended shows nothing, and refuses each call that needs approval.
type unattended struct{ display.Discard }

func (unattended) Ask(context.Context, string) (string, error) {
	return "Answer by querying the tables that are there.", nil
}

const baselineInstructions = "You are an expert in DuckDB SQL. Write one SELECT that answers the user's question " +
	"and returns exactly what was asked. Use only the tables and columns given. Their comments are business " +
	"definitions: follow them. Reply with the query alone, in a ```sql block."

func askBaseline(ctx context.Context, a *agent.Agent, db *duck.DB, question string, o *Outcome) error {
	rules, err := a.Rules()
	if err != nil {
		return err
	}
	parts := []string{baselineInstructions}
	for _, rule := range rules {
		parts = append(parts, rule.Text)
	}
	tables, err := ddl(ctx, db)
	if err != nil {
		return err
	}
	model, err := a.Model(ctx)
	if err != nil {
		return err
	}
	reply, err := llm.Complete(ctx, model, strings.Join(append(parts, tables), "\n\n"), question)
	if o.SQL = agent.FencedSQL(reply); o.SQL == "" {
		o.SQL = reply
	}
	return err
}

// ddl is written here, not taken from the agent, so that the baseline stays put when the agent changes.
func ddl(ctx context.Context, db *duck.DB) (string, error) {
	relations, err := db.Relations(ctx)
	var b strings.Builder
	for _, r := range relations {
		if r.Database != duck.OwnDatabase {
			continue
		}
		b.WriteString("CREATE TABLE " + r.SQL + " (\n")
		for i, column := range r.Columns {
			b.WriteString(" " + db.Quote(ctx, column.Name) + " " + column.Type)
			if i < len(r.Columns)-1 {
				b.WriteString(",")
			}
			if column.Comment != "" {
				b.WriteString(" -- " + strings.Join(strings.Fields(column.Comment), " "))
			}
			b.WriteString("\n")
		}
		b.WriteString(");\n")
	}
	return b.String(), err
}
