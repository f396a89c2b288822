package tools

import (
	"context"
	"errors"
	"strings"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/session"
)

var createReport = agent.Tool{
	Name:        "create_report",
	Description: "Show and save a Markdown report, when the user asks for one. Query first: its numbers must come from results.",
	Default:     agent.Allow,
	Handler:     agent.Func(runCreateReport),
}

type reportArgs struct {
	Title   string `json:"title"`
	Content string `json:"content"`
}

func runCreateReport(ctx context.Context, t *agent.Turn, a reportArgs) (agent.Result, error) {
	title, text := strings.Join(strings.Fields(a.Title), " "), strings.TrimSpace(a.Content)
	if title == "" || text == "" {
		return agent.Result{}, errors.New("a report needs a title and content")
	}
	if !strings.HasPrefix(text, "# ") {
		text = "# " + title + "\n\n" + text
	}
	prose := t.Evidence.Check(ctx, text)
	if retry, doubted := sendBack(t, "report", prose); doubted {
		return retry, nil
	}
	queries := t.Evidence.Support(prose)
	object, err := t.Session.AddObject(title+".md", session.KindReport, []byte(display.ProseDocument(prose, queries)))
	if err != nil {
		return agent.Result{}, err
	}
	t.Evidence.AddReport(prose)
	t.Out.Show(display.Prose(prose, queries))
	return agent.Textf("Saved as %s and shown to the user. Do not repeat it.", object.ID), nil
}
