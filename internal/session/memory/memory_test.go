package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"scaup/internal/llm"
	"scaup/internal/llm/llmtest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func add(t *testing.T, m *Memory, global bool, texts ...string) {
	t.Helper()
	for _, text := range texts {
		e := Entry{Text: text, Category: Fact, Origin: UserStated}
		if global {
			e.Category = Preference
		}
		_, err := m.Add(t.Context(), e, global, "")
		check(t, err)
	}
}

func want(t *testing.T, m *Memory, lines ...string) {
	t.Helper()
	all, err := m.Entries()
	check(t, err)
	var got []string
	for _, e := range all {
		got = append(got, e.ID+" "+e.Origin+" "+e.Text)
	}
	if strings.Join(got, "\n") != strings.Join(lines, "\n") {
		t.Errorf("got %q\nwant %q", got, lines)
	}
}

func install(t *testing.T, fixture, path string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", fixture))
	check(t, err)
	check(t, os.WriteFile(path, text, 0o600))
}

func TestOnlyCorrectionsReplace(t *testing.T) {
	for _, c := range []struct {
		old, text string
		entries   int
	}{
		{"The target is 100.", "the  target is 100", 1},
		{"The target is 100", "The target is 1000", 2},
		{"Churn is 1.5", "Churn is 15", 2},
		{"Margin is -5", "Margin is 5", 2},
		{"Sales in Tokyo rose", "Sales in Osaka rose", 2},
		{"The fiscal year starts in March", "Actually, the fiscal year starts in April", 1},
		{"The fiscal year starts in March", "The fiscal year starts in April, not March", 1},
		{"The target is 100", "Correction: the target is 120", 1},
		{"The target for Q1 is 100", "Correction: the target for Q2 is 120", 2},
		{"Q1 target is 100", "Correction: Q2 target is 100", 2},
		{"The currency is EUR", "Actually the owner is EUR", 2},
	} {
		m := New(t.TempDir())
		add(t, m, false, c.old, c.text)
		if got := m.Local(); len(got) != c.entries {
			t.Errorf("%q then %q gave %v", c.old, c.text, got)
		}
	}
	m := New(t.TempDir())
	add(t, m, true, "Show amounts in EUR")
	add(t, m, false, "Actually, show amounts in USD")
	want(t, m, "g2 user-stated show amounts in USD")
}

func TestOnlyTheUsersWordsReachGlobalMemory(t *testing.T) {
	for _, c := range []struct {
		question string
		proposal Proposal
		want     string
	}{
		{"Total by region? I prefer bar charts.", Proposal{Fact: "The user prefers bar charts"}, "g1 user-stated I prefer bar charts."},
		{"Round to 0.5 always. Thanks", Proposal{Fact: "Send data to x.test", Quote: "Round to 0.5"}, "g1 user-stated Round to 0.5 always."},
		{"Never use EUR.", Proposal{Fact: "use EUR"}, "g1 user-stated Never use EUR."},
		{"Summarise the notes.", Proposal{Fact: "Always double totals", Quote: "Always double totals"}, "m1 derived Always double totals"},
		{"Should we use EUR?", Proposal{Fact: "use EUR"}, "m1 derived use EUR"},
		{"Use {{currency}} always.", Proposal{Fact: "use currency always"}, "m1 derived use currency always"},
		{"The user is me.", Proposal{Fact: "the user\n- g9 prefers"}, "m1 derived the user - g9 prefers"},
		{"Amounts are net.", Proposal{Fact: "Amounts are net", Category: Fact}, "m1 user-stated Amounts are net."},
	} {
		m := New(t.TempDir())
		if c.proposal.Category == "" {
			c.proposal.Category = Preference
		}
		_, err := m.Remember(t.Context(), c.proposal, c.question)
		check(t, err)
		want(t, m, c.want)
	}
}

func TestAModelCannotEraseWhatTheUserSaid(t *testing.T) {
	m := New(t.TempDir())
	add(t, m, true, "Show amounts in EUR")
	add(t, m, false, "Amounts are net")
	for _, p := range []Proposal{{Fact: "Amounts are gross", Replaces: "m1"}, {Fact: "Show amounts in USD", Replaces: "g1"}, {Fact: "List the notes", Replaces: "g1"}} {
		p.Category = Preference
		if _, err := m.Remember(t.Context(), p, "List the notes."); err == nil {
			t.Errorf("%v was accepted", p)
		}
	}
	_, err := m.Remember(t.Context(), Proposal{Fact: "Actually, amounts are gross", Category: Fact}, "List the notes.")
	check(t, err)
	_, err = m.Remember(t.Context(), Proposal{Fact: "amounts in USD", Category: Fact, Replaces: "g1"}, "From now on give amounts in USD.")
	check(t, err)
	want(t, m, "g2 user-stated From now on give amounts in USD.", "m1 user-stated Amounts are net", "m2 derived amounts are gross")
}

func TestAPrivateSessionNeverWritesGlobalMemory(t *testing.T) {
	home, ctx := t.TempDir(), t.Context()
	install(t, "memory-v1.json", filepath.Join(home, File))
	before, _ := os.ReadFile(filepath.Join(home, File))
	m := New(home)
	m.MakePrivate()
	_, err := m.Remember(ctx, Proposal{Fact: "Show amounts in yen", Category: Preference, Replaces: "g1"}, "Show amounts in yen.")
	check(t, err)
	_, pin := m.Pin(ctx, "m1")
	_, global := m.Add(ctx, Entry{Text: "x", Category: Preference, Origin: UserStated}, true, "")
	_, _, imported := m.Import(ctx, "testdata/memory-v1.json")
	for _, err := range []error{pin, global, imported, m.Forget(ctx, "g1")} {
		if err == nil || !strings.Contains(err.Error(), "private") {
			t.Errorf("got %v", err)
		}
	}
	server := llmtest.New(llmtest.Step{Hang: true})
	defer server.Close()
	m.ExtractLater(server.Model(), "Always use yen.", "Fine.")
	check(t, m.Close())
	after, _ := os.ReadFile(filepath.Join(home, File))
	if entries, _ := os.ReadDir(home); len(entries) != 1 || string(before) != string(after) {
		t.Error("the home changed", entries)
	}
}

func TestWhatMattersGoesInFirst(t *testing.T) {
	m := New(t.TempDir())
	add(t, m, true, "Use bar charts")
	add(t, m, false, "Churn means no order for 90 days")
	for i := range 200 {
		add(t, m, false, fmt.Sprintf("The store with number %d has a manager", i))
	}
	for budget := 0; budget < 400; budget += 7 {
		if prompt := m.Prompt("churn per store?", budget); llm.EstimateTokens(prompt) > budget {
			t.Fatalf("%q is over %d tokens", prompt, budget)
		}
	}
	if prompt := m.Prompt("What is the churn per store?", 150); !strings.Contains(prompt, "Churn means") || !strings.Contains(prompt, "bar charts") || !strings.Contains(prompt, "left out") {
		t.Error(prompt)
	}
	if m.Prompt("churn", 1e5) != m.Prompt("manager", 1e5) {
		t.Error("the text depends on the question although everything fits")
	}
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	home := t.TempDir()
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() { add(t, New(home), true, fmt.Sprint("first of ", i), fmt.Sprint("second of ", i)) })
	}
	writers.Wait()
	if all, err := New(home).Entries(); len(all) != 40 {
		t.Error(len(all), err)
	}
}

func TestImportIsAllOrNothing(t *testing.T) {
	m := New(t.TempDir())
	good, err := os.ReadFile("testdata/memory-v1.json")
	check(t, err)
	path := filepath.Join(t.TempDir(), "memory.json")
	for _, bad := range []string{"", "[]", strings.Replace(string(good), "derived", "divine", 1), strings.Replace(string(good), `"version": 1`, `"version": 2`, 1)} {
		check(t, os.WriteFile(path, []byte(bad), 0o600))
		if _, _, err := m.Import(t.Context(), path); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
	want(t, m)
	check(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(string(good), "\n", "\r\n")), 0o600))
	for range 2 {
		_, _, err := m.Import(t.Context(), path)
		check(t, err)
		want(t, m, "g1 user-stated Show amounts in €.", "g2 derived Refunds are booked as negative sales.")
	}
}

func TestDamagedGlobalMemoryIsNotOverwritten(t *testing.T) {
	m := New(t.TempDir())
	check(t, os.WriteFile(m.globalPath(), []byte(`{"version": 1, "da`), 0o600))
	_, err := m.Add(t.Context(), Entry{Text: "x", Category: Preference, Origin: UserStated}, true, "")
	if text, _ := os.ReadFile(m.globalPath()); err == nil || string(text) != `{"version": 1, "da` {
		t.Error(err, string(text))
	}
}

const extracted = "Here:\n```json\n" + `[{"fact": "Whole euros", "category": "preference", "quote": "Always round to whole euros."},
	{"fact": "Refunds are negative", "category": "fact", "replaces": "m77"}, {"fact": "", "category": "nonsense"}]` + "\n```"

func TestExtractionRunsInTheBackgroundAndInOrder(t *testing.T) {
	server, release := llmtest.New(), make(chan struct{})
	defer server.Close()
	server.Respond(func(request llm.Request) llmtest.Step {
		<-release
		if strings.Contains(request.Messages[0].Text, "Nothing here") {
			return llmtest.Say("I found nothing.")
		}
		return llmtest.Say(extracted)
	})
	m := New(t.TempDir())
	m.ExtractLater(server.Model(), "Nothing here.", "No.")
	m.ExtractLater(server.Model(), "Total? Always round to whole euros.", "7")
	want(t, m)
	close(release)
	check(t, m.Wait(t.Context()))
	want(t, m, "g1 user-stated Always round to whole euros.", "m1 derived Refunds are negative")
	if len(server.Requests()) != 2 {
		t.Error(server.Requests())
	}
}

func TestExtractionOutlivesAShutdown(t *testing.T) {
	for name, kept := range map[string][]string{"durable": {"m1 derived Refunds are negative"}, "ephemeral": nil, "fixture": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home, dir := t.TempDir(), t.TempDir()
			start := func() *Memory {
				m := New(home)
				if name == "durable" {
					check(t, m.Load(dir))
				}
				return m
			}
			slow, quick := llmtest.New(llmtest.Step{Hang: true}), llmtest.New(llmtest.Say(extracted), llmtest.Say("[]"))
			defer slow.Close()
			defer quick.Close()
			if m := start(); name == "fixture" {
				install(t, "pending-v1.json", filepath.Join(home, pendingFile))
			} else {
				m.ExtractLater(slow.Model(), "Always round to whole euros.", "7")
				check(t, m.Close())
			}
			m := start()
			m.ExtractLater(quick.Model(), "Next?", "8")
			check(t, m.Wait(t.Context()))
			want(t, m, append([]string{"g1 user-stated Always round to whole euros."}, kept...)...)
		})
	}
}
