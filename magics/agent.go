package magics

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"scaup/agent"
	"scaup/agent/shell"
	"scaup/internal/duck"
)

var (
	modelFlag   = Flag{Name: "model", Value: "NAME", Help: "Use another of the profile's models for this cell."}
	profileFlag = Flag{Name: "profile", Value: "NAME", Help: "Use another profile for this cell."}
	allowFlag   = Flag{Name: "allow", Value: "TOOL,...", Help: "Run these tools without asking. Patterns such as sandbox_* work. It never lifts a deny."}
	skillFlag   = Flag{Name: "skill", Value: "NAME", Help: "Have the model follow a skill. %skills lists them."}
)

var agentMagic = Magic{
	Name:    "agent",
	Usage:   "%agent QUESTION",
	Summary: "Have a model answer a question by querying the tables.",
	Help: "The question runs to the end of the cell, and flags stand before it. Later questions continue the conversation, " +
		"and the model sees the SQL that you ran in between, so \"fix that query\" and \"chart this\" work.",
	Extent: ToCellEnd,
	Flags: []Flag{
		modelFlag, profileFlag, allowFlag, skillFlag,
		{Name: "attach", Value: "FILE", Help: "Send a Markdown, text or image file with the question."},
		{Name: "new", Help: "Start a new conversation. Tables, memory and the session's record stay."},
		{Name: "vote", Value: "N", Help: "Make N attempts and keep the result that most agree on."},
		{Name: "shell", Help: "Have the model write a bash script, which runs in the sandbox with the commands llm, sql and agent."},
	},
	Run: runAgent,
}

func runAgent(ctx context.Context, c *Call) error {
	if strings.TrimSpace(c.Body) == "" {
		return c.Misuse("the question is missing")
	}
	if c.Has("shell") && (c.Has("attach") || c.Has("new") || c.Has("vote")) {
		return c.Misuse("--shell does not go with --attach, --new or --vote")
	}
	a, err := c.agent()
	if err != nil {
		return err
	}
	q, err := c.question(ctx)
	if err != nil {
		return err
	}
	if c.Has("shell") {
		return shell.Run(ctx, a, q, c.Out)
	}
	// The answer rests on its queries, and not on every table that was described to the model.
	answer, err := a.Answer(duck.WithoutReads(ctx), q, c.Out)
	if err != nil {
		return c.orFrozenAnswer(ctx, q.Typed, err)
	}
	for _, query := range answer.Queries {
		if query.Engine == "" {
			c.DB().NoteQuery(ctx, query.SQL)
		}
	}
	c.history = nil // The conversation holds it now.
	return nil
}

// agent builds the agent that the call's flags ask for.
func (c *Call) agent() (*agent.Agent, error) {
	return c.agents.Build(agent.Options{Session: c.Session, Profile: c.Flag("profile"), Model: c.Flag("model"), Allow: c.list("allow")})
}

// list returns the values of a flag that may be repeated and may hold commas.
func (c *Call) list(flag string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(c.Flags(flag), " "), ",", " "))
}

func (c *Call) question(ctx context.Context) (q agent.Question, err error) {
	q = agent.Question{Typed: strings.TrimSpace(c.Body), Skills: c.list("skill"), Fresh: c.Has("new")}
	if c.Has("vote") {
		if q.Votes, err = strconv.Atoi(c.Flag("vote")); err != nil || q.Votes < 1 || q.Votes > agent.MaxVotes {
			return q, c.Misuse("--vote takes a number from 1 to %d", agent.MaxVotes)
		}
	}
	if q.Text, q.Variables, err = c.expand(ctx, q.Typed); err != nil {
		return q, err
	}
	q.Statements = slices.Clone(c.history)
	for _, path := range c.Flags("attach") {
		c.DB().NoteFiles(c.userPath(path))
		object, err := c.Session.Attach(c.userPath(path))
		if err != nil {
			return q, err
		}
		q.Attachments = append(q.Attachments, object.ID)
	}
	return q, nil
}
