package display

import (
	"strings"

	"scaup/internal/answer"
)

// Finding renders a finding.
func Finding(f answer.Finding) Bundle {
	f.Version = answer.FindingVersion
	f.Tags, f.Queries = orEmpty(f.Tags), orEmpty(f.Queries)
	title := joinParts(strings.TrimSpace("Finding "+f.ID), f.Severity, strings.Join(f.Tags, ", "))
	body := renderProse(f.Prose(), f.Queries)
	style := "margin:4px 0;padding:2px 0 2px 10px;border-left:3px solid;border-color:" + severityColor(f.Severity)
	b := forms{
		html:     div(style, div(captionStyle, escapeHTML(title))+body.html),
		markdown: indent("**"+escapeInline(oneLine(title))+"**\n\n"+body.markdown, "> ", "> "),
		plain:    title + "\n" + body.plain,
	}.bundle()
	b.Data[answer.FindingMIME] = f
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
