package eval

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"scaup/agent"
	"scaup/agent/tools"
	"scaup/internal/duck"
	"scaup/internal/llm/llmtest"
)

func TestMatches(t *testing.T) {
	db, err := duck.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const gold = "VALUES ('a', 1), ('b', 2)"
	for _, c := range []struct {
		got, gold string
		want      bool
	}{
		{"VALUES (2, 'b'), (1, 'a')", gold, true},
		{"VALUES ('x', 'a', 1.0), ('y', 'b', 2.0)", gold, true},
		{"VALUES ('a', 2), ('b', 1)", gold, false},
		{"VALUES ('a'), ('b')", gold, false},
		{"VALUES ('a', 1), ('b', 2), ('b', 2)", gold, false},
		{"VALUES (1), (1), (2)", "VALUES (1), (2), (2)", false},
		{"SELECT 1", "SELECT 1, 1", false},
		{"VALUES (1, 2, 'a'), (2, 1, 'b')", "VALUES (2, 'a'), (1, 'b')", true},
		{"SELECT 1 / 3", "SELECT (1 / 3)::FLOAT", true},
		{"SELECT 0.33", "SELECT 1 / 3", false},
		{"SELECT 1200000::DOUBLE", "SELECT 1200000", true},
		{"SELECT 1234567.25", "SELECT 1234567.75", false},
		{"SELECT 9007199254740993", "SELECT 9007199254740992", false},
		{"SELECT 'NULL'", "SELECT NULL", false},
		{"SELECT TIMESTAMP '2025-01-01'", "SELECT DATE '2025-01-01'", true},
		{"SELECT " + strings.Repeat("1, ", 30) + "3", "SELECT " + strings.Repeat("1, ", 20) + "2", false},
	} {
		got, gotErr := allRows(t.Context(), db, c.got)
		want, wantErr := allRows(t.Context(), db, c.gold)
		if gotErr != nil || wantErr != nil {
			t.Fatal(gotErr, wantErr)
		}
		if matches(got, want) != c.want {
			t.Errorf("%s against %s: want %v", c.got, c.gold, c.want)
		}
	}
}

func query(sql string) llmtest.Step {
	arguments, _ := json.Marshal(map[string]string{"sql": sql})
	return llmtest.Call("query_sql", string(arguments))
}

func run(ctx context.Context, t *testing.T, dir string, server *llmtest.Server) (outcomes []Outcome, err error) {
	t.Cleanup(server.Close)
	databases, err := Read(dir, nil)
	if err != nil {
		return nil, err
	}
	env := map[string]string{"SCAUP_BASE_URL": server.URL, "SCAUP_MODEL": llmtest.ModelName}
	builder := &agent.Builder{Home: t.TempDir(), Getenv: func(name string) string { return env[name] }, OpenModel: server.Open, Tools: tools.New()}
	runner := Runner{Builder: builder, Methods: []Method{Agent, Baseline}}
	err = runner.Run(ctx, databases, func(o Outcome) error {
		outcomes = append(outcomes, o)
		return nil
	})
	return outcomes, err
}

func TestRun(t *testing.T) {
	server := llmtest.New(
		// The answer rests on the first query, though another came later.
		query("SELECT sum(amount) FROM sales"), query("SELECT count(*) FROM sales"), llmtest.Say("It is 60.5."),
		// A right query that the answer does not use earns nothing.
		query("SELECT 'EU' AS r"), query("SELECT max(region) FROM sales"), llmtest.Say("US, with 777."), llmtest.Say("US, with 777."),
		llmtest.Say("Here:\n```sql\nSELECT sum(amount) FROM sales;\n```"),
		llmtest.Say("DROP TABLE sales"),
	)
	outcomes, err := run(t.Context(), t, "testdata", server)
	if err != nil {
		t.Fatal(err)
	}
	const want = `scripted         agent         baseline
shop             1/2 (50.0%)   1/2 (50.0%)
all              1/2 (50.0%)   1/2 (50.0%)
no result        0             1
tokens written   70            20
Untraced numbers in the agent's answers: 1/2 (50.0%)
Wrong answers with a warning: 1/1 (100.0%)
Right answers with a warning: 0/1 (0.0%)
The agent's lead: 0 points (95% interval: -49 to 49)
`
	if got := Summary(outcomes, []Method{Agent, Baseline}); got != want || !outcomes[0].Correct {
		t.Errorf("got\n%s\n%+v", got, outcomes)
	}
	requests := server.Requests()
	for _, r := range requests {
		if !strings.Contains(r.System, "Net of tax") || !strings.Contains(r.System, "Revenue is the sum") {
			t.Errorf("a request lacks the notes:\n%s", r.System)
		}
	}
	if second := requests[3]; len(second.Messages) != 1 || second.System != requests[0].System {
		t.Errorf("the second question does not start afresh: %+v", second)
	}
}

func TestStoredOutcomesStayReadable(t *testing.T) {
	stored, err := ReadOutcomes("testdata/outcomes-v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	asked := Outcome{Database: "shop", ID: "total", Method: Baseline, Model: "scripted"}
	if asked.settledBy(stored[0]) || !asked.settledBy(stored[1]) || !stored[1].Correct {
		t.Errorf("%+v", stored)
	}
}

func TestOutcomesFromBeforeWarningsGiveNoRates(t *testing.T) {
	var outcomes []Outcome
	for i := range 100 {
		// The agent alone is right on 22 questions, and the baseline alone on 4.
		outcomes = append(outcomes, Outcome{ID: strconv.Itoa(i), Method: Agent, Correct: i < 63}, Outcome{ID: strconv.Itoa(i), Method: Baseline, Correct: i >= 22 && i < 67})
	}
	if got := Summary(outcomes, []Method{Agent, Baseline}); strings.Contains(got, "warning") || !strings.Contains(got, "18 points (95% interval: 8 to 27)") {
		t.Error(got)
	}
}

func TestADeadServerIsNotScoredAsWrongAnswers(t *testing.T) {
	if _, err := run(t.Context(), t, "testdata", llmtest.New()); err == nil || !strings.Contains(err.Error(), "3 questions in a row") {
		t.Error(err)
	}
}

func TestBadSuitesFailBeforeAnyRequest(t *testing.T) {
	const good = `{"question": "q", "gold_sql": ["SELECT 1"]}` + "\r\n"
	for _, c := range []struct{ questions, notes, want string }{
		{"\n", "{}", "has no questions"},
		{"\ufeff" + good + `{"question": "q"}`, "{}", "line 2"},
		{good + `{"question": "q", "gold_sql": ["FROM nope"]}`, "{}", "its gold SQL fails"},
		{`{"question": "q", "gold_sql": ["COPY (SELECT 1) TO 'f'"]}`, "{}", "its gold SQL fails"},
		{good, `{"columns": {"nope": {"x": "y"}}}`, "describes nope.x"},
		{good, "{", notesFile},
	} {
		dir, server := t.TempDir(), llmtest.New()
		for name, text := range map[string]string{questionsFile: c.questions, notesFile: c.notes} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := run(t.Context(), t, dir, server); err == nil || !strings.Contains(err.Error(), c.want) || len(server.Requests()) > 0 {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
