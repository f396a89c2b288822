package magics

import (
	"context"
	"slices"
	"strings"

	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
	"scaup/internal/text/words"
	"scaup/magics/internal/complete"
)

// Completion offers Matches for the bytes of the cell from Start to End.
type Completion struct {
	Matches    []complete.Match
	Start, End int
}

// Complete offers what may stand at the cursor, a byte offset.
func (in *Interpreter) Complete(ctx context.Context, cell string, cursor int) Completion {
	defer in.DB().RecomputedLast()
	here := in.placeAt(cell, cursor)
	if here.inPython() {
		return in.completePython(ctx, here, cursor)
	}
	typed := cell[strings.LastIndexAny(cell[:cursor], " \t\n")+1 : cursor]
	if here.engine == "" && here.magic != nil && here.magic.Name == "sql" {
		here.engine = in.jupysql.engine
	}
	var matches []complete.Match
	end := complete.WordEnd(cell, cursor)
	switch opening := strings.LastIndex(typed, "{{"); {
	case opening >= 0 && !strings.Contains(typed[opening:], "}}"):
		typed = typed[opening:]
		matches = complete.Filter(typed, complete.Variables(ctx, in.DB(), "{{", "}}"))
		end = len(cell) - len(strings.TrimPrefix(cell[end:], "}}"))
	case strings.HasPrefix(typed, "%") && strings.TrimSpace(cell[strings.LastIndex(cell[:cursor], "\n")+1:cursor]) == typed:
		matches = in.magicNames(typed)
	case here.inHead:
		matches, typed = in.completeArgument(ctx, here)
		end = argumentEnd(cell, cursor, typed)
	case here.engine != "":
		found := in.completeRemote(ctx, here, cursor)
		found.End = here.start + complete.End(here.text, cursor-here.start)
		return found
	case here.inSQL():
		matches, start := complete.SQL(ctx, in.DB(), here.text, cursor-here.start)
		return Completion{Matches: matches, Start: here.start + start, End: here.start + complete.End(here.text, cursor-here.start)}
	default:
		matches = complete.Filter(typed, complete.Relations(ctx, in.DB()))
	}
	if typed == "" {
		end = cursor
	}
	return Completion{Matches: matches, Start: cursor - len(typed), End: end}
}

// argumentEnd returns the end of a magic's argument, of which typed is the part before the cursor.
func argumentEnd(cell string, cursor int, typed string) int {
	start := cursor - len(typed)
	line, _, _ := strings.Cut(cell[start:], "\n")
	word, found, err := words.Next(line, 0)
	if !found || err != nil {
		return complete.WordEnd(cell, cursor)
	}
	end := max(cursor, start+word.End)
	// The cursor may be in one folder of a path, one name of a list, or a flag before its value.
	if part := strings.IndexAny(cell[cursor:end], "/,=;"); part >= 0 && !word.Quoted {
		return cursor + part
	}
	return end
}

func (in *Interpreter) magicNames(typed string) []complete.Match {
	var matches []complete.Match
	for _, m := range in.magics {
		if strings.HasPrefix(m.spelling(), typed) || strings.HasPrefix(m.spelling(), "%"+typed) {
			matches = append(matches, complete.Match{Text: m.spelling(), Kind: "magic"})
		}
	}
	return matches
}

// completeArgument returns the matches for the last word of a magic's line, and that word as typed.
func (in *Interpreter) completeArgument(ctx context.Context, here place) (matches []complete.Match, typed string) {
	var before []string
	typed = here.line
	for {
		word, found, _ := words.Next(typed, 0)
		if !found || word.End == len(typed) {
			break
		}
		before, typed = append(before, word.Text), typed[word.End:]
	}
	typed = strings.TrimLeft(typed, " \t")
	if strings.HasPrefix(typed, "-") {
		return complete.Filter(typed, complete.As("flag", here.magic.flagNames()...)), typed
	}
	prefix := strings.TrimLeft(typed, `"'`)
	matches = complete.Filter(prefix, in.argumentCandidates(ctx, here.magic, before, prefix))
	for i, m := range matches {
		if m.Kind != "table" {
			matches[i].Text = words.Quote(m.Text)
		}
	}
	return matches, typed
}

func (in *Interpreter) argumentCandidates(ctx context.Context, m *Magic, before []string, prefix string) []complete.Match {
	if len(before) == 0 {
		return nil
	}
	wanted := m.Usage
	var candidates []complete.Match
	if i := slices.Index(m.flagNames(), before[len(before)-1]); i >= 0 && m.Flags[i].Value != "" {
		if wanted = m.Flags[i].Value; strings.Contains(wanted, "|") {
			return complete.As("value", strings.Split(wanted, "|")...)
		}
	} else if m == &help {
		for _, known := range in.magics {
			candidates = append(candidates, complete.Match{Text: known.Name, Kind: "magic"})
		}
	} else if len(before) == 1 {
		candidates = complete.As("value", m.Choices...)
	}
	if wanted == onFlag.Value {
		return complete.As("engine", in.engines.Names()...)
	}
	if wanted == "COLUMN" {
		return in.columnsNamedBy(ctx, append(before[1:], duck.LastResult))
	}
	if strings.Contains(wanted, "RELATION") {
		candidates = append(candidates, complete.Relations(ctx, in.DB())...)
	}
	if strings.Contains(wanted, "FILE") {
		candidates = append(candidates, complete.Files(prefix)...)
	}
	return candidates
}

// columnsNamedBy offers the columns of the first of args that is a relation.
func (in *Interpreter) columnsNamedBy(ctx context.Context, args []string) []complete.Match {
	for _, arg := range args {
		query := "FROM " + sqltext.Name(arg)
		if in.DB().Guard(ctx, query) != nil {
			continue
		}
		if columns, err := in.DB().Columns(ctx, query); err == nil {
			matches := make([]complete.Match, len(columns))
			for i, column := range columns {
				matches[i] = complete.Match{Text: column.Name, Kind: "column"}
			}
			return matches
		}
	}
	return nil
}

// Inspect explains the name at the cursor, a byte offset, or else the magic that the cursor is in.
func (in *Interpreter) Inspect(ctx context.Context, cell string, cursor int) (display.Bundle, bool) {
	defer in.DB().RecomputedLast()
	here := in.placeAt(cell, cursor)
	if here.inPython() {
		return in.python.Inspect(ctx, in.pythonNotebook(), here.text, cursor-here.start)
	}
	var text string
	if !here.inHead || strings.Contains(here.line, " ") {
		text = complete.Explain(ctx, in.DB(), here.text, cursor-here.start)
	}
	if text == "" && here.magic != nil {
		text = in.helpFor(here.magic.Name)
	}
	return display.Bundle{Data: map[string]any{"text/plain": text}}, text != ""
}
