// Package report runs Markdown that holds named queries, charts and live values.
package report

import (
	"errors"
	"fmt"
	"strings"
)

// Bounds on a report's text. A placeholder of a few bytes can stand for thousands.
const (
	maxSource       = 1 << 20
	maxPlaceholders = 10_000
	// maxFilled bounds the values of repeated lines.
	maxFilled = 50_000
)

// The kinds of block. All but prose are fences, named by the first word after the backticks.
const (
	proseBlock    = ""
	sqlBlock      = "sql"
	loadBlock     = "load"
	chartBlock    = "chart"
	findingBlock  = "finding"
	noteBlock     = "note"
	baselineBlock = "baseline"
	tilesBlock    = "tiles"
	tableBlock    = "table"
	formatBlock   = "format"
)

type block struct {
	kind string
	// args are the fence's words after the kind.
	args []string
	// line is where the body starts in the cell.
	line int
	body string
}

// atLine says where in the cell an error lies, unless it already does.
func atLine(line int, err error) error {
	if _, placed := errors.AsType[*lineError](err); err == nil || placed {
		return err
	}
	return &lineError{line, err}
}

type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return fmt.Sprintf("Report, line %d: %v", e.line, e.err) }
func (e *lineError) Unwrap() error { return e.err }

// split cuts a report into blocks. Its first line is the cell's second.
func split(source string) ([]block, error) {
	const firstLine = 2
	if len(source) > maxSource {
		return nil, fmt.Errorf("a report may hold %d KiB of text. Split it over several cells", maxSource>>10)
	}
	lines := strings.Split(strings.ReplaceAll(source, "\r\n", "\n"), "\n")
	var blocks []block
	proseStart := 0
	endProse := func(end int) {
		blocks = append(blocks, block{line: proseStart + firstLine, body: strings.Join(lines[proseStart:end], "\n")})
	}
	for i := 0; i < len(lines); i++ {
		fence, info := openingFence(lines[i])
		if fence == "" {
			continue
		}
		end := i + 1
		for end < len(lines) && !closes(lines[end], fence) {
			end++
		}
		if end == len(lines) {
			return nil, atLine(i+firstLine, fmt.Errorf("this block is never closed. End it with a line of %s", fence))
		}
		if kind := kindOf(info); kind != proseBlock {
			endProse(i)
			blocks = append(blocks, block{kind, info[1:], i + 1 + firstLine, strings.Join(lines[i+1:end], "\n")})
			proseStart = end + 1
		}
		i = end
	}
	endProse(len(lines))
	return blocks, nil
}

// kindOf takes any other fence, and one of SQL with no name, for a code sample in the prose.
func kindOf(info []string) string {
	if len(info) == 0 {
		return proseBlock
	}
	switch kind := strings.ToLower(info[0]); kind {
	case loadBlock, chartBlock, findingBlock, noteBlock, baselineBlock, tilesBlock, tableBlock, formatBlock:
		return kind
	case sqlBlock:
		if len(info) > 1 {
			return kind
		}
	}
	return proseBlock
}

func openingFence(line string) (fence string, info []string) {
	line = strings.TrimLeft(line, " \t")
	if !startsFence(line) {
		return "", nil
	}
	rest := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(rest, "`") {
		return "", nil
	}
	return line[:len(line)-len(rest)], strings.Fields(rest)
}

func startsFence(text string) bool {
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}

func closes(line, fence string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == ""
}
