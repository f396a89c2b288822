package agent_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"scaup/agent"
	"scaup/internal/llm"
)

const large = "max_context_tokens = 200000"

func (f *fixture) lastQuestion() string {
	for _, m := range slices.Backward(f.lastRequest().Messages) {
		if m.Role == llm.RoleUser {
			return m.Text
		}
	}
	return ""
}

func (f *fixture) lacks(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			f.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func (f *fixture) checkOnePrefix() {
	f.Helper()
	requests := f.model.Requests()
	for i, r := range requests[1:] {
		last := requests[i]
		if r.System != last.System || !reflect.DeepEqual(r.Tools, last.Tools) || !reflect.DeepEqual(r.Messages[:len(last.Messages)], last.Messages) {
			f.Errorf("request %d changes the prefix", i+2)
		}
	}
}

func TestChangesToTablesComeWithTheQuestion(t *testing.T) {
	for _, model := range []string{"size = 'small'", "", large} {
		f := newFixture(t, model, "")
		f.model.Respond(oneQuery("SELECT 1"))
		for _, step := range []struct{ sql, told, untold string }{
			{"SELECT 1", "Today is", "system prompt"},
			{"CREATE TABLE shops (city TEXT)", "CREATE TABLE shops (\n city", "sales"},
			{"SELECT 1", "as told above", "CREATE TABLE"},
			{"ALTER TABLE shops ADD area INT", " area INTEGER", "sales"},
			{"ALTER TABLE shops DROP area", "CREATE TABLE shops (\n city", "area"},
			{"ALTER TABLE sales RENAME TO orders", "No longer there:\n<data>\nsales\n", "as told above"},
			{"DROP TABLE shops; ALTER TABLE orders RENAME TO sales", "again as the system prompt", "CREATE TABLE"},
			{"SELECT 1", "Today is", "system prompt"},
		} {
			f.exec(step.sql)
			f.ask("Go")
			f.contains(f.lastQuestion(), step.told)
			f.lacks(f.lastQuestion(), step.untold)
		}
		f.checkOnePrefix()

		f.exec("CREATE TABLE staff (name TEXT)")
		_, err := f.try(agent.Question{Text: "Anew", Fresh: true})
		f.check(err)
		f.contains(f.lastRequest().System, "CREATE TABLE staff")
		f.lacks(f.lastQuestion(), "staff")
	}
}

func TestManyNewTablesAreNamedAndTheRelevantOnesDefined(t *testing.T) {
	f := newFixture(t, "", "")
	f.ask("First", done)
	f.addTables(300)
	f.ask("Sum amount_217", done)
	f.contains(f.lastQuestion(), "ledger_0, ledger_1", "CREATE TABLE ledger_217")
	f.checkOnePrefix()
	f.checkAllFit(12288)
}

func TestALargeModelsToolsOutlastAnAttachment(t *testing.T) {
	f := newFixture(t, large, "")
	f.ask("First", done)
	path := filepath.Join(t.TempDir(), "notes.md")
	f.check(os.WriteFile(path, []byte("Net of tax."), 0o600))
	_, err := f.session.Attach(path)
	f.check(err)
	f.ask("Second", done)
	f.contains(f.lastQuestion(), "Net of tax.")
	f.checkOnePrefix()
}
