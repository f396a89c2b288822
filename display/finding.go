package display

import "strings"

const findingVersion = 1

// FindingMIME is the type of a finding's JSON form.
const FindingMIME = "application/vnd.scaup.finding+json"

// Severities lists how much a finding can matter, from least to most.
var Severities = []string{"info", "low", "medium", "high", "critical"}

// Finding is an insight worth keeping.
type Finding struct {
	Version  int      `json:"version"`
	ID       string   `json:"id"`
	Content  string   `json:"content"`
	Severity string   `json:"severity"`
	Tags     []string `json:"tags"`
	// Source names what made the finding, such as promote_finding or analyze_data.
	Source string `json:"source"`
	// Queries are those that the finding rests on.
	Queries []Query   `json:"queries"`
	Numbers []Number  `json:"numbers,omitempty"`
	Names   []Mention `json:"names,omitempty"`
}

// Prose returns the content with its traced values.
func (f Finding) Prose() Prose {
	return Prose{Text: f.Content, Numbers: f.Numbers, Names: f.Names}
}

// Bundle renders the finding.
func (f Finding) Bundle() Bundle {
	f.Version = findingVersion
	f.Tags, f.Queries = orEmpty(f.Tags), orEmpty(f.Queries)
	title := joinParts(strings.TrimSpace("Finding "+f.ID), f.Severity, strings.Join(f.Tags, ", "))
	body := f.Prose().render(f.Queries)
	style := "margin:4px 0;padding:2px 0 2px 10px;border-left:3px solid;border-color:" + severityColor(f.Severity)
	b := forms{
		html:     div(style, div(captionStyle, escapeHTML(title))+body.html),
		markdown: indent("**"+escapeInline(oneLine(title))+"**\n\n"+body.markdown, "> ", "> "),
		plain:    title + "\n" + body.plain,
	}.bundle()
	b.Data[FindingMIME] = f
	return b
}

func severityColor(severity string) string {
	switch severity {
	case "high", "critical":
		return errorColor
	case "medium":
		return warningColor
	default:
		return accentColor
	}
}
