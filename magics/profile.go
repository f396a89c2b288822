package magics

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/llm"
)

var modelMagic = Magic{
	Name:    "model",
	Usage:   "%model [NAME | VENDOR/NAME]",
	Summary: "List the models that the profile allows, or switch to one. The conversation goes on.",
	Help: "VENDOR/NAME, such as anthropic/claude-sonnet-5-5, needs only the vendor's usual key variable. " +
		"The vendors are anthropic, openai, gemini, azure and ollama. A hosted model is sent your tables' definitions, sample values and results.",
	Run: runModel,
}

func runModel(ctx context.Context, c *Call) error {
	if len(c.Args) > 1 {
		return c.Misuse("it takes one name")
	}
	a, err := c.agent()
	if err != nil {
		return err
	}
	if len(c.Args) == 1 {
		if err := a.SwitchModel(ctx, c.Args[0]); err != nil {
			return err
		}
	}
	choices, err := a.Profile.ChoicesWith(ctx, a.ModelName())
	if err != nil {
		return err
	}
	var rows [][]string
	for _, m := range choices {
		where := "hosted"
		if m.Local() {
			where = "this machine"
		}
		rows = append(rows, []string{m.Name, inUse(m.Name == cmp.Or(a.ModelName(), choices[0].Name)), m.Provider, m.Model, where})
	}
	c.ShowResult(display.Listing([]string{"name", "status", "provider", "model", "runs on"}, rows))
	return nil
}

func inUse(is bool) string {
	if is {
		return "in use"
	}
	return ""
}

var profileMagic = Magic{
	Name:    "profile",
	Usage:   "%profile [NAME]",
	Summary: "List the profiles of config.toml, or switch the session to one.",
	Run:     runProfile,
}

func runProfile(_ context.Context, c *Call) error {
	if len(c.Args) > 1 {
		return c.Misuse("it takes one name")
	}
	a, err := c.agents.Build(agent.Options{Session: c.Session, Profile: strings.Join(c.Args, "")})
	if err != nil {
		return err
	}
	if len(c.Args) == 1 {
		if err := c.Session.BindProfile(a.Profile.Name); err != nil {
			return err
		}
	}
	config := a.Profile.Config
	var rows [][]string
	for _, name := range config.Names() {
		p := config.Profiles[name]
		prompt, _, _ := strings.Cut(strings.TrimSpace(p.Prompt), "\n")
		rows = append(rows, []string{name, inUse(p == a.Profile), strings.Join(p.Models, ", "), prompt})
	}
	c.ShowResult(display.Listing([]string{"name", "status", "models", "prompt"}, rows))
	return nil
}

var toolsMagic = Magic{
	Name:    "tools",
	Usage:   "%tools",
	Summary: "List the agent's tools, each with its source and the verdict that a call would get.",
	Help:    "A tool is not offered to the model if it is denied, has nothing to work on yet, is too advanced for a small model, or does not fit in a small window.",
	Flags:   []Flag{modelFlag, profileFlag, allowFlag},
	Run:     runTools,
}

func runTools(ctx context.Context, c *Call) error {
	a, err := c.inspected()
	if err != nil {
		return err
	}
	// Verdicts need no model, so they are listed without one too.
	model, err := a.Model(ctx)
	if err != nil && c.Has("model") {
		return err
	}
	tools, problems, err := a.Tools(ctx, model)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, t := range tools {
		offered := "no"
		if t.Sent {
			offered = "yes"
		}
		rows = append(rows, []string{t.Name, t.Source, string(t.Verdict), offered, t.Description})
	}
	c.warnOf(problems)
	c.ShowResult(display.Listing([]string{"tool", "source", "verdict", "offered", "description"}, rows))
	return nil
}

var skillsMagic = Magic{
	Name:    "skills",
	Usage:   "%skills",
	Summary: "List the skills that the agent can follow.",
	Flags:   []Flag{profileFlag},
	Run:     runSkills,
}

func runSkills(_ context.Context, c *Call) error {
	a, err := c.inspected()
	if err != nil {
		return err
	}
	skills, problems := a.Skills()
	var rows [][]string
	for _, s := range skills {
		rows = append(rows, []string{s.Name, s.Description, strconv.Itoa(llm.EstimateTokens(agent.SkillText(s))), cmp.Or(s.Dir, "bundled")})
	}
	c.warnOf(problems)
	c.ShowResult(display.Listing([]string{"skill", "description", "tokens", "source"}, rows))
	return nil
}

var rulesMagic = Magic{
	Name:    "rules",
	Usage:   "%rules",
	Summary: "Show the rules and definitions that every question is sent with, and their cost in tokens.",
	Flags:   []Flag{profileFlag},
	Run:     runRules,
}

func runRules(_ context.Context, c *Call) error {
	a, err := c.inspected()
	if err != nil {
		return err
	}
	rules, err := a.Rules()
	if err != nil {
		return err
	}
	if len(rules) == 0 {
		c.ShowResult(display.Note(fmt.Sprintf("There are no rules. Write them in rules.md in %s, or in AGENTS.md beside the notebook.", a.Profile.Config.Home)))
		return nil
	}
	var sections []string
	for _, rule := range rules {
		sections = append(sections, section(rule.Source+", "+aboutTokens(llm.EstimateTokens(rule.Text)), rule.Text))
	}
	c.ShowResult(display.Preformatted(strings.Join(sections, "\n\n")))
	return nil
}

// inspected builds the agent for a magic that only shows something about it.
func (c *Call) inspected() (*agent.Agent, error) {
	if len(c.Args) > 0 {
		return nil, c.Misuse("it takes no arguments")
	}
	return c.agent()
}
