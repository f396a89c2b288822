package agent_test

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"scaup/agent"
	"scaup/internal/llm"
	"scaup/internal/llm/llmtest"
)

// size counts a request apart from the agent's own sums.
func size(r llm.Request) int {
	text := r.System
	for _, tool := range r.Tools {
		text += tool.Name + tool.Description + strings.ReplaceAll(string(tool.Schema), `"`, "")
	}
	for _, m := range r.Messages {
		text += m.Text
		for _, c := range m.ToolCalls {
			text += c.Name + c.Arguments
		}
	}
	return llm.EstimateTokens(text)
}

func (f *fixture) checkAllFit(tokens int) {
	f.Helper()
	for i, r := range f.model.Requests() {
		checkPairs(f, r)
		if size(r) > tokens {
			f.Fatalf("request %d has %d tokens", i+1, size(r))
		}
	}
}

func (f *fixture) addTables(n int) {
	var script strings.Builder
	for i := range n {
		fmt.Fprintf(&script, "CREATE TABLE ledger_%d (id INT, booked DATE, note VARCHAR, amount_%[1]d DOUBLE);", i)
	}
	f.exec(script.String())
}

// oneQuery is a model that runs sql once for each question.
func oneQuery(sql string) func(llm.Request) llmtest.Step {
	return func(r llm.Request) llmtest.Step {
		switch {
		case len(r.Tools) == 0:
			return llmtest.Say("Condensed notes.")
		case r.Messages[len(r.Messages)-1].Role == llm.RoleUser:
			return query(sql)
		default:
			return done
		}
	}
}

func TestEachRequestExtendsTheLast(t *testing.T) {
	f := newFixture(t, "", "")
	f.model.Respond(oneQuery("FROM sales"))
	f.ask("First")
	f.exec("CREATE TABLE scratch (a INT); DROP TABLE scratch; INSERT INTO sales VALUES ('Nord', 30)")
	f.ask("Second")
	requests := f.model.Requests()
	for i, r := range requests[1:] {
		last := requests[i]
		if r.System != last.System || !reflect.DeepEqual(r.Tools, last.Tools) || !reflect.DeepEqual(r.Messages[:len(last.Messages)], last.Messages) {
			t.Errorf("request %d changes the prefix", i+2)
		}
	}
}

func TestSampleValuesFollowTheData(t *testing.T) {
	f := newFixture(t, "", "")
	f.ask("First", done)
	f.exec("UPDATE sales SET region = 'West'")
	f.ask("Second", done)
	f.contains(f.lastQuestion(), "e.g. 'West'\n")
}

func TestForeignKeysAreInThePrompt(t *testing.T) {
	f := newFixture(t, "", "")
	f.exec("CREATE TABLE shops (id INT PRIMARY KEY); CREATE TABLE staff (shop INT REFERENCES shops)")
	f.ask("Go", done)
	f.contains(f.lastRequest().System, "CREATE TABLE staff (\n shop INTEGER,\n FOREIGN KEY (shop) REFERENCES shops(id)\n);")
}

func TestPreviewIsWhatIsSent(t *testing.T) {
	f := newFixture(t, "", "prompt = 'Be brief.'")
	f.ask("First", query("FROM sales"), done)
	preview, err := f.agent().Preview(t.Context(), agent.Question{Text: "Second"})
	f.check(err)
	f.ask("Second", done)
	if !reflect.DeepEqual(preview.Request, f.lastRequest()) {
		t.Errorf("shown: %+v\nsent: %+v", preview.Request, f.lastRequest())
	}
}

func TestALongConversationIsSummarisedAndKeptWhole(t *testing.T) {
	for _, window := range []int{4096, 16384} {
		f := newFixture(t, fmt.Sprint("max_context_tokens = ", window), "")
		f.model.Respond(oneQuery("SELECT range, 'some words' FROM range(20)"))
		const turns = 100
		for i := range turns {
			f.ask(fmt.Sprintf("Question %d?", i))
		}
		f.checkAllFit(window * 3 / 4)
		messages := f.lastRequest().Messages
		f.contains(messages[0].Text, "Earlier in this conversation", "Condensed notes.")
		f.contains(messages[len(messages)-7].Text, fmt.Sprintf("Question %d?", turns-2))
		if record := f.session.Turns(); len(record) != turns || strings.Contains(record[turns-1].Messages[0].Text, "Earlier") || len(record[0].Messages) != 4 {
			t.Errorf("the record was changed: %+v", record[0])
		}
		if side := len(f.model.Requests()) - 2*turns; side > turns/4 {
			t.Errorf("%d side calls in %d turns, each of which empties a prompt cache", side, turns)
		}
	}
}

func TestLargeResultsFitASmallWindow(t *testing.T) {
	f := newFixture(t, "max_context_tokens = 4096", "")
	var steps []llmtest.Step
	for i := range 6 {
		steps = append(steps, query(fmt.Sprintf("SELECT range + %d FROM range(1000, 900000)", i)))
	}
	wide := query("SELECT repeat('x y', 3000000)")
	f.ask("Go", append(steps, together(append(steps, wide)...), done)...)
	f.checkAllFit(3072)
	results := f.results()
	f.contains(results[0], "removed to save space")
	f.contains(results[len(results)-1], "x yx y", "</data>")
	f.contains(f.model.Requests()[1].Messages[2].Text, "only the first")
}

func TestFiveHundredTablesInASmallWindow(t *testing.T) {
	f := newFixture(t, "max_context_tokens = 4096", "")
	f.addTables(500)
	f.exec("CREATE TABLE zz (warehouseCity VARCHAR); COMMENT ON TABLE zz IS 'Late deliveries'; INSERT INTO zz VALUES ('Oslo')")
	f.ask("Which cities had a late delivery?", llmtest.Call("list_tables", ""), llmtest.Call("list_tables", `{"search": "amount 317"}`), done)
	f.checkAllFit(3072)
	r := f.lastRequest()
	f.contains(r.Messages[0].Text, "CREATE TABLE zz", "'Oslo'")
	f.contains(f.results()[0], "more. Give search words")
	f.contains(f.results()[1], "<data>\nledger_317(")
	listed, _, err := f.agent().Tools(t.Context(), nil)
	f.check(err)
	for _, tool := range listed {
		sent := strings.Contains(fmt.Sprint(r.Tools), "{"+tool.Name+" ")
		if sent != (tool.Core && tool.Sent) {
			t.Errorf("%s: sent %v, core %v", tool.Name, sent, tool.Core)
		}
	}
}

func TestAVeryWideTableShowsTheColumnsAskedAbout(t *testing.T) {
	f := newFixture(t, "max_context_tokens = 4096", "")
	var columns strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&columns, "c%d INT, ", i)
	}
	f.exec("DROP TABLE sales; CREATE TABLE survey (" + columns.String() + "household_income INT)")
	f.ask("What is the mean income?", query("SELECT column_name FROM (DESCRIBE survey) WHERE column_name LIKE '%999'"), done)
	f.contains(f.results()[0], "\nc999\n")
	f.checkAllFit(3072)
	f.contains(f.lastRequest().Messages[0].Text, "household_income INTEGER", "SELECT column_name FROM (DESCRIBE survey)")
}

func TestAQuestionThatCannotFitCostsNothing(t *testing.T) {
	f := newFixture(t, "max_context_tokens = 4096", "")
	f.ask("First", done)
	_, err := f.try(agent.Question{Text: strings.Repeat("word ", 100_000)})
	f.failsWith(err, "too long for the 4096-token window")
	if len(f.model.Requests()) != 1 || f.session.Summary().Turns != 0 {
		t.Error("the conversation was changed")
	}
}

// instant answers as oneQuery does, and keeps nothing.
type instant struct{ llm.Model }

func (instant) Chat(_ context.Context, r llm.Request, _ func(string)) (llm.Reply, error) {
	step := oneQuery("SELECT region, sum(amount) FROM sales GROUP BY 1")(r)
	return llm.Reply{Message: llm.Message{Role: llm.RoleAssistant, Text: step.Text, ToolCalls: step.Calls}}, nil
}

// BenchmarkRound is the kernel's own time for a round, its query included, by the length of the conversation.
func BenchmarkRound(b *testing.B) {
	for _, c := range []struct{ turns, tables int }{{10, 0}, {1000, 0}, {10, 500}} {
		b.Run(fmt.Sprintf("turns=%d/tables=%d", c.turns, c.tables+1), func(b *testing.B) {
			f := newFixture(b, "", "")
			f.OpenModel = func(context.Context, llm.Config) (llm.Model, error) { return instant{f.model.Model()}, nil }
			if c.tables > 0 {
				f.addTables(c.tables)
			}
			for range c.turns {
				f.ask("What are the sales by region?")
			}
			for b.Loop() {
				f.ask("What are the sales by region?")
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(2*b.N), "ms/round")
		})
	}
}
