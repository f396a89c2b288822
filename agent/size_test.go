package agent_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"scaup/agent"
	"scaup/internal/llm"
	"scaup/internal/llm/llmtest"
	"scaup/internal/table"
)

func (f *fixture) offered(name string) bool {
	return slices.ContainsFunc(f.lastRequest().Tools, func(tool llm.ToolSpec) bool { return tool.Name == name })
}

func TestALargeModelSeesMoreAndWorksLonger(t *testing.T) {
	f := newFixture(t, large, "")
	f.addTables(300)
	steps := []llmtest.Step{query("SELECT range AS n, 'shop ' || n AS shop, DATE '2026-01-01' + n::INT AS day FROM range(600)")}
	for i := range 15 {
		steps = append(steps, query("SELECT "+strconv.Itoa(i)))
	}
	f.ask("Go", append(steps, done)...)
	f.contains(f.results()[0], "shop 599")
	f.contains(f.lastRequest().System, "state your assumption", "CREATE TABLE ledger_299")
}

func TestASmallModelHearsOfAdvancedToolsOnlyByChoice(t *testing.T) {
	f := newFixture(t, large+"\nsize = 'small'", "permissions.ask_user = 'allow'")
	f.ask("Go", done)
	if !f.offered("ask_user") || f.offered("propose_cell") || !f.offered("save_query") {
		t.Error(f.lastRequest().Tools)
	}
	f.lacks(f.lastRequest().System, "# How to work", "# Skills")
}

func TestOnlyALargeModelHearsOfPythonCells(t *testing.T) {
	for size, hears := range map[string]bool{"large": true, "small": false} {
		f := newFixture(t, large+"\nsize = '"+size+"'", "")
		f.ask("Go", done)
		told := slices.ContainsFunc(f.lastRequest().Tools, func(tool llm.ToolSpec) bool { return strings.Contains(tool.Description, "%%python") })
		if told = told || strings.Contains(f.lastRequest().System, "%%python"); told != hears {
			t.Errorf("a %s model: %t", size, told)
		}
	}
}

func TestASmallModelIsShownTheUsersQueryOnlyIfAskedAboutIt(t *testing.T) {
	ran := agent.Statement{SQL: "SELECT region FROM sales ORDER BY amount", Columns: []table.Column{{Name: "region", Type: "VARCHAR"}}}
	failed := agent.Statement{SQL: ran.SQL, Err: errors.New("no")}
	for _, c := range []struct {
		question  string
		statement agent.Statement
		shown     bool
	}{
		{"Which region sold most, and what is that amount?", ran, false},
		{"Chart this", ran, false},
		{"Explain that query.", ran, true},
		{"Why?", failed, true},
	} {
		f := newFixture(t, "size = 'small'", "")
		_, err := f.try(agent.Question{Text: c.question, Statements: []agent.Statement{c.statement}}, done)
		if f.check(err); c.shown {
			f.contains(f.lastQuestion(), ran.SQL)
		} else {
			f.lacks(f.lastQuestion(), "SELECT")
			f.contains(f.lastQuestion(), "the table _ (region VARCHAR)")
		}
	}
}

// cramped has less room than it first claims, and learns so from a refusal.
type cramped struct {
	llm.Model
	info llm.Info
}

func (m *cramped) Info() llm.Info { return m.info }

func (m *cramped) Chat(ctx context.Context, r llm.Request, onText func(string)) (llm.Reply, error) {
	if size(r) > 4096 {
		m.info = llm.Config{}.Info(4096)
		return llm.Reply{}, errors.New("too long")
	}
	return m.Model.Chat(ctx, r, onText)
}

func TestARequestIsRebuiltForTheWindowThatARefusalTells(t *testing.T) {
	f := newFixture(t, "", "")
	f.addTables(200)
	f.OpenModel = func(context.Context, llm.Config) (llm.Model, error) {
		return &cramped{f.model.Model(), llm.Config{}.Info(128_000)}, nil
	}
	f.ask("Sum amount_117", query("FROM sales"), done)
	f.contains(f.lastQuestion(), "CREATE TABLE ledger_117")
}

func TestSQLMayStandInAFence(t *testing.T) {
	for _, sql := range []string{
		"```sql\nSELECT 42\n```", " ```\nSELECT 42;\n```\n", "```sql SELECT 42```", "```SELECT\n42```", "````DuckDB\r\nSELECT 42\r\n````",
	} {
		f := newFixture(t, "", "")
		answer := f.ask("Go", llmtest.Call("query_sql", `{"sql": `+strconv.Quote(sql)+`}`), done)
		if len(answer.Queries) != 1 || answer.Queries[0].Result.Cells[0][0].Text != "42" {
			t.Errorf("%q gave %v", sql, f.results())
		}
	}
}

func TestAskUser(t *testing.T) {
	for _, c := range []struct {
		replies []string
		want    string
	}{
		{[]string{" 2 "}, "The user answers: net"}, {[]string{"1"}, "The user answers: 1"}, {[]string{"both"}, "The user answers: both"},
		{[]string{""}, "state that assumption"}, {nil, "No one is at the keyboard"},
	} {
		f := newFixture(t, "", "")
		f.out.replies = c.replies
		f.ask("Revenue?", llmtest.Call("ask_user", `{"question": "Which?\nAllow it?\u001b", "choices": ["gross", "net", "1"]}`), done)
		if f.contains(f.results()[0], c.want); c.replies != nil {
			f.contains(f.out.prompts[0], "The agent asks:\n  | Which?\n  | Allow it?\\x1b\n  | 1. gross\n")
		}
	}
}
