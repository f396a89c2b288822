package tools

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/llm"
	"scaup/internal/session"
)

const (
	maxPatternBytes = 1000
	// matchMargin is how many bytes of a long line are shown on each side of a match.
	matchMargin = 200
)

var listObjects = agent.Tool{
	Name:        "list_objects",
	Description: "List the attached documents and images, and earlier reports.",
	Default:     agent.Allow, ReadOnly: true, Offered: hasObjects,
	Handler: agent.Func(runListObjects),
}

var getObject = agent.Tool{
	Name:        "get_object",
	Description: "Look at an image, or read a document from its start.",
	Default:     agent.Allow, ReadOnly: true, Offered: hasObjects,
	Handler: agent.Func(runGetObject),
}

var registerObject = agent.Tool{
	Name:        "register_object",
	Description: "Show a file of the work folder to the user, and keep it as an object.",
	Default:     agent.Allow,
	Offered:     func(t *agent.Turn) bool { return t.Model == nil || t.Session.Dir() != "" || hasScripts(t) },
	Handler:     agent.Func(runRegisterObject),
}

var grepText = agent.Tool{
	Name:        "grep_text",
	Description: "Find the lines of a document that match a regular expression, in any case.",
	Default:     agent.Allow, ReadOnly: true, Offered: hasDocuments,
	Handler: agent.Func(runGrepText),
}

var getText = agent.Tool{
	Name:        "get_text",
	Description: "Read a range of a document's lines.",
	Default:     agent.Allow, ReadOnly: true, Offered: hasDocuments,
	Handler: agent.Func(runGetText),
}

// An outside agent is told of these tools from the start: MCP forbids a call to change the list.
func hasObjects(t *agent.Turn) bool { return t.Model == nil || len(t.Session.Objects()) > 0 }

func hasDocuments(t *agent.Turn) bool {
	return t.Model == nil || slices.ContainsFunc(t.Session.Objects(), session.Object.IsText)
}

func runListObjects(_ context.Context, t *agent.Turn, _ struct{}) (agent.Result, error) {
	lines := []string{display.Count(len(t.Session.Objects()), "object") + ", newest first."}
	for _, o := range slices.Backward(t.Session.Objects()) {
		lines = append(lines, o.String())
	}
	return agent.Result{Text: strings.Join(lines, "\n")}, nil
}

type getObjectArgs struct {
	ID string `json:"id"`
}

func runGetObject(_ context.Context, t *agent.Turn, a getObjectArgs) (agent.Result, error) {
	text, images, err := t.Session.Present(a.ID, t.ResultTokens()-footerTokens)
	return agent.Result{Text: text, Images: images}, err
}

type registerObjectArgs struct {
	Path string `json:"path"`
	Name string `json:"name,omitempty"`
}

func runRegisterObject(_ context.Context, t *agent.Turn, a registerObjectArgs) (agent.Result, error) {
	o, err := t.Session.RegisterFile(a.Path, a.Name)
	if err != nil {
		return agent.Result{}, err
	}
	outputs, err := t.Session.ShowObject(o.ID)
	for _, output := range outputs {
		t.Out.Show(output)
	}
	return agent.Textf("Shown, and kept as %s.", o), err
}

func readDocument(t *agent.Turn, idOrName string) (session.Object, string, error) {
	o, data, err := t.Session.ReadObject(idOrName)
	if err == nil && !o.IsText() {
		err = fmt.Errorf("%s is not a text. Use get_object for an image", o)
	}
	return o, string(data), err
}

// excerpt collects numbered lines for as long as they fit a tool's result.
type excerpt struct {
	strings.Builder
	room, lines int
}

func newExcerpt(t *agent.Turn) *excerpt { return &excerpt{room: t.ResultTokens() - footerTokens} }

// add always takes the first line, so that a reader gets on. The loop clips it if it must.
func (e *excerpt) add(number int, line string) bool {
	line = fmt.Sprintf("%d: %s\n", number, strings.TrimRight(line, "\r\n"))
	if e.room -= llm.EstimateTokens(line); e.room < 0 && e.lines > 0 {
		return false
	}
	e.WriteString(line)
	e.lines++
	return true
}

type grepTextArgs struct {
	Object  string `json:"object"`
	Pattern string `json:"pattern"`
}

func runGrepText(ctx context.Context, t *agent.Turn, a grepTextArgs) (agent.Result, error) {
	if a.Pattern == "" || len(a.Pattern) > maxPatternBytes {
		return agent.Result{}, fmt.Errorf("pattern must have 1 to %d bytes", maxPatternBytes)
	}
	pattern, err := regexp.Compile("(?i)" + a.Pattern)
	if err != nil {
		return agent.Result{}, fmt.Errorf("pattern is not an RE2 expression: %w", err)
	}
	_, text, err := readDocument(t, a.Object)
	if err != nil {
		return agent.Result{}, err
	}
	found, number, matches := newExcerpt(t), 0, int64(0)
	for line := range strings.Lines(text) {
		if number++; ctx.Err() != nil {
			return agent.Result{}, ctx.Err()
		}
		line = strings.TrimRight(line, "\r\n")
		if at := pattern.FindStringIndex(line); at != nil {
			matches++
			found.add(number, around(line, at[0]))
		}
	}
	if matches > int64(found.lines) {
		return agent.Textf("%s[%d lines match, and only the first %d are shown.]", found, matches, found.lines), nil
	}
	return agent.Textf("%s[%s matched.]", found, display.Count(matches, "line")), nil
}

func around(line string, at int) string {
	from, to := max(at-matchMargin, 0), min(at+2*matchMargin, len(line))
	part := strings.ToValidUTF8(line[from:to], "")
	if from > 0 {
		part = "…" + part
	}
	if to < len(line) {
		part += "…"
	}
	return part
}

type getTextArgs struct {
	Object string `json:"object"`
	Lines  string `json:"lines" jsonschema:"Such as 10-40"`
}

func runGetText(_ context.Context, t *agent.Turn, a getTextArgs) (agent.Result, error) {
	o, text, err := readDocument(t, a.Object)
	if err != nil {
		return agent.Result{}, err
	}
	first, last, err := lineRange(a.Lines, o.Lines)
	if err != nil {
		return agent.Result{}, err
	}
	shown, number := newExcerpt(t), 0
	for line := range strings.Lines(text) {
		if number++; number > last || number >= first && !shown.add(number, line) {
			break
		}
	}
	return agent.Textf("%s[Lines %d-%d of %d.]", shown, first, first+shown.lines-1, o.Lines), nil
}

// lineRange reads 7, 10-40, 10- and -40.
func lineRange(text string, total int) (first, last int, err error) {
	from, to, isRange := strings.Cut(strings.ReplaceAll(text, " ", ""), "-")
	if !isRange {
		to = from
	}
	first, fromErr := strconv.Atoi(cmp.Or(from, "1"))
	last, toErr := strconv.Atoi(cmp.Or(to, strconv.Itoa(total)))
	if fromErr != nil || toErr != nil || first < 1 || first > min(last, total) {
		return 0, 0, fmt.Errorf("lines must be a range such as 10-40, within 1-%d", total)
	}
	return first, last, nil
}
