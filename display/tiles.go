package display

import "strings"

// Tile is a headline figure.
type Tile struct {
	Label string `json:"label"`
	Value string `json:"value"`
	// Change has its sign, as in +4.2%, and Note follows it.
	Change string `json:"change,omitempty"`
	Note   string `json:"note,omitempty"`
	// Tone is Good or Bad if the author said which way is better.
	Tone string `json:"tone,omitempty"`
}

// The tones of a change.
const (
	Good = "good"
	Bad  = "bad"
)

// Tiles shows headline figures side by side.
func Tiles(tiles []Tile) Bundle {
	const tileStyle = "display:inline-block;vertical-align:top;min-width:130px;margin:4px 8px 4px 0;padding:8px 14px;border:1px solid;border-color:" + borderColor
	var markup, markdown, plain []string
	for _, t := range tiles {
		color := map[string]string{Good: "color:#2e9150;", Bad: "color:" + errorColor + ";"}[t.Tone]
		change := `<span style="` + color + `font-weight:bold">` + escapeHTML(t.Change) + `</span> <span style="` + mutedStyle + `">` + escapeHTML(t.Note) + `</span>`
		markup = append(markup, div(tileStyle, div(mutedStyle, escapeHTML(t.Label))+div("font-size:24px;line-height:1.3", escapeHTML(t.Value))+div("min-height:1.4em", change)))
		line := t.Label + ": " + t.Value
		if below := joinFilled([]string{t.Change, t.Note}, " "); below != "" {
			line += " (" + below + ")"
		}
		markdown, plain = append(markdown, "- "+EscapeMarkdown(oneLine(line))), append(plain, oneLine(line))
	}
	return forms{div("margin:4px 0", strings.Join(markup, "")), strings.Join(markdown, "\n"), strings.Join(plain, "\n")}.bundle()
}
