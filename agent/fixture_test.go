package agent_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"scaup/agent"
	"scaup/agent/tools"
	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/llm"
	"scaup/internal/llm/llmtest"
	"scaup/internal/session"
)

// fixture is an agent with the real tools and database, and a scripted model.
type fixture struct {
	testing.TB
	*agent.Builder
	model   *llmtest.Server
	session *session.Session
	out     *sink
	extra   []agent.Tool
}

// newFixture takes settings of the one model, and of the default profile.
func newFixture(t testing.TB, model, profile string) *fixture {
	t.Helper()
	t.Setenv("SCAUP_OFFLINE", "1")
	f := &fixture{TB: t, model: llmtest.New(), out: &sink{}}
	t.Cleanup(f.model.Close)
	home := t.TempDir()
	f.Builder = &agent.Builder{Home: home, Dir: t.TempDir(), Getenv: func(string) string { return "" }, OpenModel: f.model.Open, Tools: toolset{f}}
	config := "[models.m]\nmodel = 'm'\nbase_url = '" + f.model.URL + "'\n" + model + "\n[profiles.default]\nmodels = ['m']\n" + profile
	f.check(os.WriteFile(filepath.Join(home, "config.toml"), []byte(config), 0o600))
	var err error
	f.session, err = session.Home(home).New()
	f.check(err)
	t.Cleanup(func() { f.check(f.session.Close()) })
	f.exec("CREATE TABLE sales AS FROM (VALUES ('Nord', 30), ('Nord', 40), ('Süd', 25)) t(region, amount)")
	return f
}

type toolset struct{ f *fixture }

func (s toolset) Tools(ctx context.Context, t *agent.Turn) ([]agent.Tool, []error) {
	all, problems := tools.New().Tools(ctx, t)
	return append(all, s.f.extra...), problems
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) exec(sql string) {
	f.Helper()
	f.check(f.session.DB.Exec(f.Context(), sql))
}

func (f *fixture) agent() *agent.Agent {
	f.Helper()
	a, err := f.Build(agent.Options{Session: f.session})
	f.check(err)
	// Extraction asks the model in the background, and would race with a test for the last request.
	a.Profile.Memory.Extract = new(false)
	return a
}

// ask puts a question that must be answered, after queueing the model's steps.
func (f *fixture) ask(question string, steps ...llmtest.Step) answer.Answer {
	f.Helper()
	answer, err := f.try(agent.Question{Text: question}, steps...)
	f.check(err)
	return answer
}

func (f *fixture) try(q agent.Question, steps ...llmtest.Step) (answer.Answer, error) {
	f.model.Script(steps...)
	return f.agent().Answer(f.Context(), q, f.out)
}

func (f *fixture) lastRequest() llm.Request {
	requests := f.model.Requests()
	return requests[len(requests)-1]
}

// results returns the tools' messages in the last request.
func (f *fixture) results() []string {
	var texts []string
	for _, m := range f.lastRequest().Messages {
		if m.Role == llm.RoleTool {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

func (f *fixture) contains(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (f *fixture) failsWith(err error, part string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		f.Errorf("got the error %v, want one with %q", err, part)
	}
}

func query(sql string) llmtest.Step { return llmtest.Call("query_sql", `{"sql": "`+sql+`"}`) }

func together(steps ...llmtest.Step) (all llmtest.Step) {
	for _, step := range steps {
		all.Calls = append(all.Calls, step.Calls...)
	}
	return all
}

var done = llmtest.Say("Done.")

// sink is a client with no stdin unless it has replies.
type sink struct {
	display.Sink
	mu      sync.Mutex
	ids     []string
	updates int
	last    display.Bundle
	replies []string
	prompts []string
}

func (s *sink) Show(display.Bundle) {}

func (s *sink) Update(id string, b display.Bundle) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.ids, id) {
		s.ids = append(s.ids, id)
	}
	s.updates, s.last = s.updates+1, b
}

func (s *sink) Ask(_ context.Context, prompt string) (string, error) {
	if len(s.replies) == 0 {
		return "", display.ErrNoInput
	}
	reply := s.replies[0]
	s.prompts, s.replies = append(s.prompts, prompt), s.replies[1:]
	return reply, nil
}
