package magics

import (
	"context"
	"fmt"
	"strings"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/llm"
)

var contextMagic = Magic{
	Name:    "context",
	Usage:   "%context [QUESTION]",
	Summary: "Show exactly what the model would be sent for a question, and send nothing.",
	Extent:  ToCellEnd,
	Flags:   []Flag{modelFlag, profileFlag, skillFlag},
	Run:     runContext,
}

func runContext(ctx context.Context, c *Call) error {
	a, err := c.agent()
	if err != nil {
		return err
	}
	q, err := c.question(ctx)
	if err != nil {
		return err
	}
	p, err := a.Preview(ctx, q)
	if err != nil {
		return err
	}
	c.Out.Show(display.Note(contextTotals(p)))
	sections := []string{section("system", p.System)}
	for _, tool := range p.Tools {
		sections = append(sections, section("tool "+tool.Name, tool.Description+"\n"+string(tool.Schema)))
	}
	for _, m := range p.Messages {
		sections = append(sections, section(strings.TrimSpace(string(m.Role)+" "+m.ToolName), messageText(m)))
	}
	c.ShowResult(display.Preformatted(strings.Join(sections, "\n\n")))
	return nil
}

func contextTotals(p agent.Preview) string {
	text := fmt.Sprintf("%s would be sent %s: %d of system prompt, %d of tools and %d of messages. Its window is %s, of which %s are kept for the reply.",
		p.Model.Name, aboutTokens(p.SystemTokens+p.ToolTokens+p.MessageTokens), p.SystemTokens, p.ToolTokens, p.MessageTokens,
		display.Thousands(int64(p.Model.ContextTokens)), display.Thousands(int64(p.Model.OutputReserve)))
	if p.Unsummarised > 0 {
		text += fmt.Sprintf("\nAsking would first add %s to the summary.", display.Count(int64(p.Unsummarised), "earlier turn"))
	}
	return text
}

func messageText(m llm.Message) string {
	lines := []string{m.Text}
	for _, image := range m.Images {
		lines = append(lines, fmt.Sprintf("[%s, %s]", image.MIME, display.Count(int64(len(image.Data)), "byte")))
	}
	for _, call := range m.ToolCalls {
		lines = append(lines, call.Name+" "+call.Arguments)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func section(heading, text string) string { return "── " + heading + " ──\n" + text }

func aboutTokens(n int) string { return "about " + display.Count(int64(n), "token") }
