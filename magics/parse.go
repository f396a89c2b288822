package magics

import (
	"fmt"
	"slices"
	"strings"

	"scaup/internal/sql/sqltext"
	"scaup/internal/text/suggest"
	"scaup/internal/text/words"
	"scaup/magics/internal/jupysql"
)

// Both are far above any typed or generated cell. Each magic may cost a pass over the cell's text.
const (
	maxCellBytes = 16 << 20
	maxMagics    = 1000
)

var (
	errLargeCell  = fmt.Errorf("the cell is larger than %d MiB. Put data in a file and use %%load", maxCellBytes>>20)
	errManyMagics = fmt.Errorf("a cell may hold %d magics. Split it over several cells", maxMagics)
)

// step is one SQL statement, or one magic, of a cell.
type step struct {
	// magic is nil for SQL.
	magic *Magic
	// start is where the step begins in the cell, and bodyStart where its body does.
	start, bodyStart int
	args             []string
	flags            map[string][]string
	body             string
	first            bool
	// hint is all that a step does if it stands for a JupySQL command with no counterpart.
	hint  string
	label lineLabel
	// strayFlag is a flag of the magic that starts the next line, where it is a comment.
	strayFlag string
}

type cellParser struct {
	magics  []*Magic
	cell    string
	jupysql jupysql.Translator
	// included labels the latest translated text, and added counts the lines that files have added to the cell.
	included lineLabel
	added    int
}

// parseCell reads the whole cell before any of it runs, so that a mistyped magic does no half of its work.
// The steps' offsets are in the text that it returns, in which JupySQL's commands are translated.
// With an error, the last step is the one that could not be read.
func parseCell(magics []*Magic, cell string) (steps []step, text string, err error) {
	return cellParser{magics: magics, cell: cell}.parse()
}

func (p cellParser) parse() (steps []step, text string, err error) {
	var translatedTo, lines, read int
	for t := p.next(0); t.Kind != sqltext.End; {
		s, end := step{start: t.Start, bodyStart: t.Start, first: len(steps) == 0, label: lineLabel{skipped: p.added}}, t.End
		switch {
		case max(lines, read) > maxMagics:
			return append(steps, s), p.cell, errManyMagics
		case t.Is(";"):
			t = p.next(end)
			continue
		case t.Is("%") && t.Start >= translatedTo:
			lines++
			if translatedTo, s.hint, err = p.translate(t.Start); err != nil {
				return append(steps, s), p.cell, err
			}
			if end = t.Start; s.hint == "" {
				t = p.next(end)
				continue
			}
		case t.Is("%"):
			read++
			if end, err = p.readMagic(&s); err != nil {
				return append(steps, s), p.cell, err
			}
		default:
			end = p.statementEnd(t.Start)
			s.body = p.cell[t.Start:end]
		}
		if s.start < translatedTo {
			s.label = p.included
		}
		steps, t = append(steps, s), p.next(end)
	}
	return steps, p.cell, nil
}

// translate replaces the magic's line at start if it is JupySQL's, and returns where the line now ends.
func (p *cellParser) translate(start int) (end int, hint string, err error) {
	_, _, nameEnd := p.nameAt(start)
	line, _, _ := strings.Cut(p.cell[nameEnd:], "\n")
	end = nameEnd + len(line)
	p.included = lineLabel{skipped: p.added}
	translation, foreign, err := p.jupysql.Line(p.cell[start:nameEnd], line)
	if !foreign || err != nil {
		return end, "", err
	}
	if translation.File != "" {
		if err := p.checkIncluded(translation.File, translation.Script); err != nil {
			return 0, "", err
		}
		p.included = lineLabel{file: translation.File, skipped: strings.Count(p.cell[:start], "\n")}
		p.added += strings.Count(translation.Text, "\n")
	}
	p.cell = p.cell[:start] + translation.Text + p.cell[end:]
	if len(p.cell) > maxCellBytes {
		return 0, "", errLargeCell
	}
	return start + len(translation.Text), translation.Hint, nil
}

func (p cellParser) next(from int) sqltext.Token {
	t := sqltext.Next(p.cell, from)
	// A comment that is never closed would hide the rest of the cell, so DuckDB gets to refuse it.
	for t.Kind == sqltext.Comment && !t.Open {
		t = sqltext.Next(p.cell, t.End)
	}
	return t
}

// statementEnd finds the end of the last token before a semicolon, a magic or the end of the cell.
func (p cellParser) statementEnd(from int) int {
	end := from
	for t := p.next(from); t.Kind != sqltext.End && !t.Is(";"); t = p.next(end) {
		if t.Is("%") && strings.Contains(p.cell[end:t.Start], "\n") {
			if name, _, _ := p.nameAt(t.Start); p.find(name, false) != nil || jupysql.Has(name) {
				break
			}
		}
		end = t.End
	}
	return end
}

// nameAt reads the %name or %%name at offset.
func (p cellParser) nameAt(offset int) (name string, doubled bool, end int) {
	end = offset + 1
	if doubled = strings.HasPrefix(p.cell[end:], "%"); doubled {
		end++
	}
	if word := sqltext.Next(p.cell, end); word.Kind == sqltext.Word && word.Start == end {
		return word.Text, doubled, word.End
	}
	return "", doubled, end
}

// find returns the magic of that name, the form asked for if there are two.
func (p cellParser) find(name string, doubled bool) *Magic {
	var found *Magic
	for _, m := range p.magics {
		if m.Name == name && (found == nil || (m.Extent == WholeCell) == doubled) {
			found = m
		}
	}
	return found
}

func (p cellParser) readMagic(s *step) (end int, err error) {
	name, doubled, nameEnd := p.nameAt(s.start)
	s.magic = p.find(name, doubled)
	switch m := s.magic; {
	case m == nil:
		return 0, p.unknownMagic(name)
	case m.Extent == WholeCell && (!doubled || !s.first):
		return 0, fmt.Errorf("%s takes a whole cell. Put it on the first line of a cell of its own", m.spelling())
	case doubled && m.Extent < ToCellEnd:
		return 0, m.misuse("write it with one %%")
	}
	line, _, _ := strings.Cut(p.cell[nameEnd:], "\n")
	if s.magic.Verbatim {
		s.bodyStart, s.body = nameEnd, line
		return nameEnd + len(line), nil
	}
	if s.magic.Extent == ToLineEnd {
		_, err = s.readWords(withoutTerminator(line))
		below, _, _ := strings.Cut(strings.TrimPrefix(p.cell[nameEnd+len(line):], "\n"), "\n")
		if first, _, _ := strings.Cut(strings.TrimSpace(below), " "); slices.Contains(s.magic.flagNames(), first) {
			s.strayFlag = first
		}
		return nameEnd + len(line), err
	}
	headLength, err := s.readWords(line)
	if err != nil {
		return 0, err
	}
	s.bodyStart, end = nameEnd+headLength, len(p.cell)
	if s.magic.Extent == ToStatementEnd {
		end = p.statementEnd(s.bodyStart)
	}
	s.body = strings.TrimPrefix(strings.TrimLeft(p.cell[s.bodyStart:end], " \t"), "\n")
	s.bodyStart = end - len(s.body)
	return end, nil
}

// withoutTerminator drops the semicolon that habit puts after a magic, but not the one in --delimiter ;.
func withoutTerminator(line string) string {
	line = strings.TrimRight(line, " \t")
	rest, ended := strings.CutSuffix(line, ";")
	if fields := strings.Fields(rest); ended && len(fields) > 0 && strings.HasPrefix(fields[len(fields)-1], "--") &&
		(strings.HasSuffix(rest, " ") || strings.HasSuffix(rest, "=")) {
		return line
	}
	return rest
}

func (p cellParser) unknownMagic(name string) error {
	known := make([]string, len(p.magics))
	for i, m := range p.magics {
		known[i] = m.spelling()
	}
	return fmt.Errorf("there is no magic %%%s.%s %%help lists them all", name, suggest.Hint("%"+name, known))
}

// readWords reads arguments and flags from a magic's line, up to its body if it has one.
func (s *step) readWords(line string) (length int, err error) {
	s.flags = map[string][]string{}
	for {
		line, length = s.readProse(line, length)
		word, found, err := words.Next(line, length)
		isFlag := found && !word.Quoted && len(word.Text) > 2 && strings.HasPrefix(word.Text, "--")
		switch {
		case !isFlag && s.magic.Extent != ToLineEnd && len(s.args) == s.magic.Words:
			return length, nil
		case err != nil:
			return 0, s.magic.misuse("%v", err)
		case !found:
			return length, nil
		case isFlag:
			if length, err = s.readFlag(line, word); err != nil {
				return 0, err
			}
		default:
			s.args, length = append(s.args, word.Text), word.End
		}
	}
}

// readProse takes the text that follows the magic's Prose word as one argument, and returns what is left to read.
func (s *step) readProse(line string, from int) (rest string, restFrom int) {
	if s.magic.Prose != "" && slices.Equal(s.args, []string{s.magic.Prose}) {
		if text, flags, found := s.magic.cutProse(line[from:]); found {
			s.args = append(s.args, text)
			return flags, 0
		}
	}
	return line, from
}

func (s *step) readFlag(line string, word words.Word) (end int, err error) {
	name, value, joined := strings.Cut(word.Text[2:], "=")
	i := slices.IndexFunc(s.magic.Flags, func(f Flag) bool { return f.Name == name })
	switch {
	case i < 0:
		return 0, s.magic.misuse("there is no flag --%s.%s", name, suggest.Hint("--"+name, s.magic.flagNames()))
	case s.magic.Flags[i].Value == "" && joined:
		return 0, s.magic.misuse("--%s takes no value", name)
	case s.magic.Flags[i].Value != "" && !joined:
		next, found, err := words.Next(line, word.End)
		if err != nil {
			return 0, s.magic.misuse("%v", err)
		}
		if !found || !next.Quoted && strings.HasPrefix(next.Text, "--") {
			return 0, s.magic.misuse("--%s needs a value: --%s %s", name, name, s.magic.Flags[i].Value)
		}
		word, value = next, next.Text
	}
	s.flags[name] = append(s.flags[name], value)
	return word.End, nil
}

func (m *Magic) flagNames() []string {
	names := make([]string, len(m.Flags))
	for i, f := range m.Flags {
		names[i] = "--" + f.Name
	}
	return names
}
