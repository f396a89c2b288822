package agent_test

import (
	"encoding/json"
	"strings"
	"testing"

	"scaup/agent"
	"scaup/internal/llm/llmtest"
)

func (f *fixture) call(tool, args string) string {
	f.Helper()
	result, err := f.agent().Call(f.Context(), tool, json.RawMessage(args), f.out)
	f.check(err)
	return result.Text
}

func TestOutsideCallsDoNotTraceToResultsOfChangedData(t *testing.T) {
	f := newFixture(t, "", "")
	f.call("query_sql", `{"sql": "SELECT sum(amount) FROM sales"}`)
	f.contains(f.call("promote_finding", `{"content": "Sales came to 95."}`), "Recorded")
	f.exec("DELETE FROM sales")
	f.contains(f.call("promote_finding", `{"content": "Sales are still 95."}`), "not saved")
}

func TestAQuestionThatFailedLeavesChangesToBeTold(t *testing.T) {
	f := newFixture(t, "", "")
	f.ask("Go", query("FROM sales"), done)
	f.exec("DELETE FROM sales")
	_, err := f.try(agent.Question{Text: strings.Repeat("word ", 100_000)})
	f.failsWith(err, "too long")
	f.ask("Again", done)
	messages := f.lastRequest().Messages
	f.contains(messages[len(messages)-1].Text, "may have changed")
}

func TestATemporaryTableIsDescribedInPlaceOfTheOneItHides(t *testing.T) {
	f := newFixture(t, "", "")
	f.exec("CREATE TEMP TABLE sales AS SELECT 1 AS a, 2 AS b, 3 AS c")
	f.contains(f.call("describe_data", `{"table_name": "sales"}`), "sales: 1 row", "c INTEGER")
	f.contains(f.call("list_tables", `{}`), "memory.main.sales(region, amount)", "\nsales(a, b, c)")
}

func TestDelegatingBorrowsNoGrantOfAnotherProfile(t *testing.T) {
	f := newFixture(t, "", "subagents = { helper = 'other' }\n[profiles.other]\nmodels = ['m']")
	save := llmtest.Call("save_query", `{"sql": "FROM sales", "name": "kept"}`)
	other, err := f.Build(agent.Options{Session: f.session, Profile: "other"})
	f.check(err)
	f.out.replies = []string{"always"}
	f.model.Script(save, done)
	_, err = other.Answer(f.Context(), agent.Question{Text: "Keep it"}, f.out)
	f.check(err)

	_, err = f.try(agent.Question{Text: "Again"}, llmtest.Call("delegate", `{"agent": "helper", "task": "Keep it"}`), save)
	f.failsWith(err, "save_query needs approval")
}

func TestWhatATurnChangesExpiresItsResults(t *testing.T) {
	f := newFixture(t, "", `permissions.save_query = "allow"`)
	save := func(sql string) llmtest.Step { return llmtest.Call("save_query", `{"name": "top", "sql": "`+sql+`"}`) }
	f.ask("Go", save("SELECT 4711 AS n"), query("FROM top"), save("SELECT 1 AS n"), done)
	old := llmtest.Say("It is 4711.")
	if answer := f.ask("And now?", old, old); len(answer.Untraced()) != 1 {
		t.Errorf("a number of the replaced table is traced: %+v", answer.Numbers)
	}
}

func TestResultsFromAfterATurnsOwnChangeStillHold(t *testing.T) {
	f := newFixture(t, "", `permissions.save_query = "allow"`)
	f.ask("Go", llmtest.Call("save_query", `{"name": "top", "sql": "SELECT sum(amount) FROM sales"}`), query("FROM top"), done)
	if answer := f.ask("Again?", llmtest.Say("It is 95.")); len(answer.Numbers) != 1 || !answer.Numbers[0].Traced {
		t.Errorf("the numbers are %+v", answer.Numbers)
	}
}
