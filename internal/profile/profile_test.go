package profile

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scaup/internal/llm"
	"scaup/internal/llm/llmtest"
)

type env map[string]string

func load(t *testing.T, text string, variables env) (*Config, error) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "config.toml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(home, func(name string) string {
		if value, set := variables[name]; set || name != "SCAUP_DISCOVER" {
			return value
		}
		return "off"
	})
}

func fixture(t testing.TB) string {
	text, err := os.ReadFile("testdata/config.toml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheWholeConfig(t *testing.T) {
	c, err := load(t, "\ufeff"+strings.ReplaceAll(fixture(t), "\n", "\r\n"), env{"HOME": "/home/me", "TICKETS_TOKEN": "t"})
	if err != nil {
		t.Fatal(err)
	}
	p, _ := c.Profile("")
	expanded, _ := c.Expand(p.MCP["tickets"].Env)
	for i, pair := range [][2]any{
		{p.Name, "work"}, {c.LogLevel, slog.LevelDebug}, {p.ToolRounds(llm.Large), 12}, {c.Profiles["strict"].ToolRounds(llm.Small), 10},
		{p.Skills[0], "/home/me/.claude/skills"}, {p.Files[0], filepath.Join(c.Home, "metrics.md")},
		{p.Hooks.BeforeTool[0], filepath.Join(c.Home, "audit.sh")}, {p.MCP["tickets"].Command[0], "ticket-server"},
		{expanded["TOKEN"], "t"}, {p.Memory.Extracts(false), false}, {c.Models["laptop"].RequestTimeoutSeconds, 300.0},
		{p.Sandbox.CPULimit, Number(1.5)}, {p.Sandbox.MemoryLimit, Size(512 << 20)}, {p.Sandbox.MaxOutputBytes, Size(1e6)},
		{p.Permissions.Verdict("sandbox_info", Ask), Allow}, {p.Permissions.Verdict("sandbox_run_shell", Allow), Ask},
		{p.Permissions.Verdict("sandbox_write_file", Ask), Deny}, {p.Permissions.Verdict("get_object", Ask), Deny},
		{p.Permissions.Verdict("query_sql", Allow), Allow},
	} {
		if pair[0] != pair[1] {
			t.Errorf("pair %d: got %v, want %v", i, pair[0], pair[1])
		}
	}
	if _, err := c.Expand(map[string]string{"A": "${UNSET}"}); err == nil {
		t.Error("an unset variable passed")
	}
}

func TestErrorsNameTheKeyAndRepeatNoSecret(t *testing.T) {
	const model, profile = "[models.m]\nmodel = 'x'\n", "[profiles.p]\n"
	for text, want := range map[string]string{
		profile + "max_tool_round = 3":              "line 2: unknown key profiles.p.max_tool_round. Did you mean max_tool_rounds?",
		"[profiles.p.sandbx]\nenabled = true":       "unknown key profiles.p.sandbx. Did you mean sandbox?",
		"[model.m]":                                 "unknown key model.m. Did you mean models?",
		"[profile.p]":                               "line 1: a profile's table is [profiles.NAME]",
		profile + "models = 'm'":                    `profiles.p.models must be a list`,
		profile + "max_tool_rounds = 1.5":           "must be a whole number",
		profile + "max_tool_rounds = -1":            "max_tool_rounds = -1 is out of range",
		profile + "models = ['m']":                  "there is no [models.m]",
		profile + "subagents.a = 'q'":               "subagents.a: there is no [profiles.q]",
		profile + "permissions.x = 'yes'":           "not one of allow, ask and deny",
		profile + "permissions.'x[' = 'deny'":       "not a tool's name or a pattern",
		profile + "mcp.s.timeout_seconds = 1":       "mcp.s: give either command or url",
		profile + "sandbox.engine = 'host'":         "sandbox.engine",
		profile + "sandbox.memory_limit = 'lots'":   "is not a size",
		"profile = 'nope'":                          "there is no [profiles.nope]",
		"log_level = 'loud'":                        "loud",
		model:                                       "set base_url",
		model + "provider = 'olama'":                `provider "olama"`,
		model + "provider = 'vertex'":               "project and location",
		model + "base_url = 'localhost:1234'":       "base_url must be a URL",
		model + "request_timeout_seconds = nan":     "out of range",
		model + "api_key = 'sk-SECRET'":             "Keys never stand in the file",
		model + "api_key_env = 'sk-SECRET'":         "not the key itself",
		model + "api_key_env = sk-SECRET":           "line 3",
		model + "base_url = 'http://u:SECRET@h/v1'": "may not hold a user name",
	} {
		if _, err := load(t, text, nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestChoiceOfModel(t *testing.T) {
	server := llmtest.New()
	defer server.Close()
	const hosted = "[models.claude]\nprovider = 'anthropic'\nmodel = 'c'\napi_key_env = 'KEY'\n"
	named := env{"SCAUP_BASE_URL": server.URL, "SCAUP_MODEL": "mine", "SCAUP_API_KEY": "k", "LAPTOP_KEY": "l\n"}
	for _, c := range []struct {
		why, config string
		env         env
		name, want  string
	}{
		{"the list wins over the variables", fixture(t), named, "", "laptop key=l"},
		{"the list is an allow list", fixture(t), named, "cloud", "add it to models under [profiles.work]"},
		{"the variables do not widen it", fixture(t), named, "mine", "does not allow"},
		{"SCAUP_PROFILE", fixture(t), env{"SCAUP_PROFILE": "strict"}, "", "cloud key="},
		{"a missing key", fixture(t), nil, "", "LAPTOP_KEY, which is not set"},
		{"the variables", "", named, "", "mine key=k"},
		{"the server's one model", "", env{"SCAUP_BASE_URL": server.URL}, "", "scripted key="},
		{"a name alone goes nowhere", "", env{"SCAUP_MODEL": "gpt", "SCAUP_DISCOVER": server.URL}, "", "For another server, set SCAUP_BASE_URL"},
		{"a vendor's model", "", env{"ANTHROPIC_API_KEY": "a"}, "anthropic/claude-x", "anthropic/claude-x key=a"},
		{"a vendor's model by variable", "", env{"SCAUP_MODEL": "gemini/g", "GOOGLE_API_KEY": "g"}, "", "gemini/g key=g"},
		{"from one vendor to another", "", env{"SCAUP_MODEL": "gemini/g", "OPENAI_API_KEY": "o"}, "openai/x", "openai/x key=o"},
		{"no other vendor's key", "", env{"OPENAI_API_KEY": "o", "SCAUP_API_KEY": "k"}, "anthropic/c", "ANTHROPIC_API_KEY, which is not set"},
		{"Ollama needs no key", "", nil, "ollama/hf.co/a/b:Q4", "ollama/hf.co/a/b:Q4 key="},
		{"Azure needs its address", "", env{"AZURE_OPENAI_API_KEY": "z"}, "azure/prod", "AZURE_OPENAI_ENDPOINT, which is not set"},
		{"an unknown vendor", "", nil, "antropic/c", "the vendor is anthropic, openai"},
		{"an open model is not sent for at OpenAI", "", env{"OPENAI_API_KEY": "o"}, "openai/gpt-oss-20b", "no language model was found"},
		{"the list rules vendors out", fixture(t), env{"OPENAI_API_KEY": "o"}, "openai/x", "define it in"},
		{"so does the address", "", named, "openai/x", "unset it to reach a vendor"},
		{"a gateway's name goes to the gateway", "", env{"SCAUP_BASE_URL": server.URL, "SCAUP_MODEL": "openai/x", "OPENAI_API_KEY": "o", "SCAUP_API_KEY": "k"}, "", "openai/x key=k"},
		{"a key that is set is pointed out", "", env{"GOOGLE_API_KEY": "g"}, "", "%model gemini/gemini-flash-latest, since GOOGLE_API_KEY is set"},
		{"discovery", "", env{"SCAUP_DISCOVER": server.URL}, "", "scripted key="},
		{"a vendor's key chooses nothing", "", env{"OPENAI_API_KEY": "k", "SCAUP_API_KEY": "k"}, "", "ollama pull"},
		{"a file's only model", hosted, env{"KEY": "k"}, "", "claude key=k"},
		{"another profile's model", hosted + "[profiles.p]\nmodels = ['claude']", env{"KEY": "k"}, "", `add models = ["claude"]`},
	} {
		config, err := load(t, c.config, c.env)
		if err != nil {
			t.Fatal(err)
		}
		p, _ := config.Profile("")
		cfg, err := p.Model(t.Context(), c.name)
		got := cfg.Name + " key=" + cfg.APIKey
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || errors.Is(err, ErrNoModel) != strings.Contains(got, "To get one") {
			t.Errorf("%s: %s", c.why, got)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(fixture(f))
	f.Add("profiles.p = {}\nmodels = 1")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := load(t, text, nil)
		if err != nil {
			return
		}
		if _, err := c.Profile(""); err != nil {
			t.Errorf("a valid config has no default profile: %v", err)
		}
	})
}
