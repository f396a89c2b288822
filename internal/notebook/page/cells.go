package page

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/data/report"
	"scaup/internal/notebook"
	"scaup/internal/text/lazy"
)

// Cell tags that override what is published.
const (
	publishTag = "publish"
	removeTag  = "remove_cell"
)

const vegaLiteMIME = "application/vnd.vegalite.v5+json"

// cellKind is what decides about the outputs that do not say themselves whether they are for readers.
type cellKind struct {
	report, answer, tagged bool
	// oldReport is a report that release 0.1 saved, whose outputs have no display.Part.
	oldReport bool
}

func (b *builder) cell(c *notebook.Cell, below []*notebook.Cell) error {
	// A cell that failed has stopped the run, so the page would lack whatever comes after it.
	for _, o := range c.Outputs {
		if o["output_type"] == "error" && !c.MayFail() {
			message, _, _ := strings.Cut(fmt.Sprint(o["evalue"]), "\n")
			return fmt.Errorf("it failed: %s\nFix it and run the notebook again, or tag it raises-exception", message)
		}
	}
	before := b.body.Len()
	switch {
	case c.HasTag(removeTag) || c.HasTag("remove-cell") || c.HasTag("papermill-error-cell-tag"):
		return nil
	case c.Type == notebook.Markdown:
		err := b.markdown(c.Source, c)
		b.filled = b.filled || len(strings.TrimSpace(string(b.body.Bytes()[before:]))) > 0
		return err
	case c.Type == notebook.Code:
		return b.code(c, below)
	}
	return nil
}

var (
	reportStart = lazy.Regexp(`^\s*%%report\b`)
	chartLine   = lazy.Regexp(`(?m)^\s*%chart\b`)
	quotation   = lazy.Regexp(`"(?:[^"\\]|\\.)*"`)
)

func (b *builder) code(c *notebook.Cell, below []*notebook.Cell) error {
	kind := cellKind{report: reportStart().MatchString(c.Source), tagged: c.HasTag(publishTag)}
	if (kind.report || kind.tagged || chartLine().MatchString(c.Source)) && c.Count == 0 && len(c.Outputs) == 0 && !c.HasTag("skip-execution") {
		return errors.New("it has not been run. Run the notebook and save it, or use scaup run with an .html file")
	}
	for _, o := range c.Outputs {
		var a answer.Answer
		found, err := o.Decode(answer.AnswerMIME, &a)
		if err != nil {
			return err
		}
		// An answer that was frozen is of the day it was given, and its report has today's figures.
		frozen := func(c *notebook.Cell) bool { return !c.HasTag(removeTag) && b.IsReportOf(c.Source, a) }
		if found && !kind.tagged && slices.ContainsFunc(below, frozen) {
			return nil
		}
		kind.answer = kind.answer || found
	}
	current := slices.ContainsFunc(c.Outputs, func(o notebook.Output) bool { return has(o, report.MIME) })
	kind.oldReport, kind.report = kind.report && !current, kind.report || current
	return b.outputs(c, kind)
}

func (b *builder) outputs(c *notebook.Cell, kind cellKind) error {
	// An output that names no query has its cell for a source.
	fromCell := false
	for _, o := range c.Outputs {
		shown, err := b.output(o, c, kind)
		if err != nil {
			return err
		}
		b.filled = b.filled || shown
		fromCell = fromCell || shown && !kind.answer && !has(o, display.ReaderMIME) && !has(o, answer.FindingMIME)
		b.sources()
	}
	if fromCell {
		b.queries = []answer.Query{{SQL: c.Source}}
		b.sources()
	}
	return nil
}

// output writes one output if it is for readers, and reports whether it was more than a warning.
func (b *builder) output(o notebook.Output, c *notebook.Cell, kind cellKind) (bool, error) {
	var part display.Part
	if _, err := o.Decode(display.ReaderMIME, &part); err != nil {
		return false, err
	}
	if part.Version > display.ReaderVersion {
		return false, errors.New("a later version of scaup made its outputs. Publish with that one, or run the notebook again")
	}
	b.queries = part.Queries
	text, markdown := o.Text(), form(o, "text/markdown")
	warning, isWarning := strings.CutPrefix(text, "Warning: ")
	switch {
	case has(o, vegaLiteMIME):
		return b.picture(o), nil
	case part.Version > 0:
		return true, b.part(part)
	case has(o, answer.AnswerMIME):
		return true, b.answer(o)
	case has(o, answer.FindingMIME):
		// Elsewhere it is a list of stored findings, which other runs may have made.
		if !kind.report && !kind.answer && !kind.tagged {
			return false, nil
		}
		return true, b.finding(o)
	case isWarning && markdown == "" && has(o, "text/html"):
		b.workshopWarning(warning)
		return false, nil
	case kind.answer && b.picture(o):
		return true, nil
	case kind.oldReport && markdown != "":
		return true, b.markdown(markdown, nil)
	case kind.oldReport && text != "" && strings.Contains(c.Source, "\n"+text+"\n"):
		return true, b.part(display.Part{Note: text})
	case kind.tagged && !kind.report && (!kind.answer || markdown == ""):
		return b.other(o)
	}
	return false, nil
}

// workshopWarning writes a warning's first sentence, once. The rest advises the author, and a load's warning
// quotes the file, whose rows may not be this reader's.
func (b *builder) workshopWarning(text string) {
	text = quotation().ReplaceAllString(text, `"…"`)
	if cause, _, more := strings.Cut(text, ". "); more {
		text = cause + "."
	}
	if !b.warned[text] {
		b.warned[text] = true
		b.warning(text)
	}
}

// other writes an output that only its cell's tag puts on the page.
func (b *builder) other(o notebook.Output) (bool, error) {
	switch markdown := form(o, "text/markdown"); {
	case has(o, display.TableMIME):
		return true, b.result(o)
	case b.picture(o):
	case markdown != "":
		return true, b.markdown(markdown, nil)
	case strings.TrimSpace(o.Text()) == "":
		return false, nil
	case has(o, "text/html") && !strings.Contains(o.Text(), "  "):
		return true, b.part(display.Part{Note: o.Text()})
	default:
		b.printf("<pre>%s</pre>\n", strings.TrimRight(o.Text(), "\n"))
	}
	return true, nil
}

func data(o notebook.Output) map[string]any {
	all, _ := o["data"].(map[string]any)
	return all
}

func has(o notebook.Output, mimeType string) bool { return data(o)[mimeType] != nil }

// form returns an output's text or base64 of one type, or "".
func form(o notebook.Output, mimeType string) string { return joined(data(o)[mimeType]) }

// joined reads a string or a list of lines as it would be saved, so a fresh output reads like one from a file.
func joined(value any) string {
	var text string
	var lines []string
	saved, err := json.Marshal(value)
	if err == nil && json.Unmarshal(saved, &text) != nil && json.Unmarshal(saved, &lines) == nil {
		return strings.Join(lines, "")
	}
	return text
}
