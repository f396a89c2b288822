// Package notebook reads, writes and runs Jupyter notebooks in nbformat 4.
package notebook

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// The types of cell.
const (
	Code     = "code"
	Markdown = "markdown"
	raw      = "raw"
)

// Notebook is a notebook file. What it has no field for is written back as it was read.
type Notebook struct {
	Cells    []*Cell
	Metadata map[string]any

	fields map[string]any
	minor  int64
}

// Cell is one cell. A new one needs only its Type and Source, and gets an id when it is written.
type Cell struct {
	Type     string
	Source   string
	Metadata map[string]any
	// Only a code cell has Outputs, and a Count, which is 0 until it has run.
	Outputs []Output
	Count   int

	fields map[string]any
}

// Output is one output of a code cell, as nbformat spells it.
type Output map[string]any

// known reports whether the cell is of a type that this package understands. Later versions may add others.
func (c *Cell) known() bool { return c.Type == Code || c.Type == Markdown || c.Type == raw }

// HasTag reports whether the cell's metadata lists the tag.
func (c *Cell) HasTag(tag string) bool {
	tags, _ := c.Metadata["tags"].([]any)
	return slices.Contains(tags, any(tag))
}

// Attachment returns the forms, by MIME type, of a file that was pasted into a Markdown cell.
func (c *Cell) Attachment(name string) map[string]any {
	return object(object(c.fields["attachments"])[name])
}

// Decode fills target from the output's data of a JSON MIME type, and reports whether it has any.
func (o Output) Decode(mimeType string, target any) (bool, error) {
	value, found := o.data()[mimeType]
	if !found {
		return false, nil
	}
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, target)
	}
	if err != nil {
		return true, fmt.Errorf("malformed %s output: %w", mimeType, err)
	}
	return true, nil
}

// Text is the output as a terminal would show it: a stream's text or the text/plain form.
func (o Output) Text() string {
	value, isStream := o["text"]
	if !isStream {
		value = o.data()["text/plain"]
	}
	text, _ := joinLines(value)
	return text
}

func (o Output) data() map[string]any {
	data, _ := o["data"].(map[string]any)
	return data
}

// joinLines reads nbformat's multiline string, which is one string or a list of them.
func joinLines(value any) (string, bool) {
	lines, isList := value.([]any)
	if !isList {
		lines = []any{value}
	}
	var text strings.Builder
	for _, line := range lines {
		part, ok := line.(string)
		if !ok {
			return "", false
		}
		text.WriteString(part)
	}
	return text.String(), true
}

// splitLines writes a multiline string as Jupyter does, which keeps diffs small.
func splitLines(text string) []any {
	lines := []any{}
	for line := range strings.Lines(text) {
		lines = append(lines, line)
	}
	return lines
}
