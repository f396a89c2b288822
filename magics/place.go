package magics

import (
	"strings"

	"scaup/internal/sql/sqltext"
)

// place is what surrounds the cursor.
type place struct {
	// magic is the one whose text the cursor is in, if any, and line is its line up to the cursor.
	magic *Magic
	line  string
	// inHead is set on that line before the body, or before anything that tells the two apart.
	inHead bool
	// engine is the remote engine that the SQL is for, if any.
	engine string
	// text is the statement or body, which starts at offset start.
	text  string
	start int
}

func (p place) inSQL() bool {
	return p.magic == nil || p.magic.Name == "sql" || p.magic.Extent == ToStatementEnd
}

// placeAt is lenient where parseCell is strict: the cell is being typed.
func (in *Interpreter) placeAt(cell string, cursor int) place {
	p := cellParser{magics: in.magics, cell: cell}
	// owner is the %%sql that the cell starts with, if it does.
	var owner place
	for t := p.next(0); t.Kind != sqltext.End && t.Start < cursor; {
		here, end := place{magic: owner.magic, engine: owner.engine, start: t.Start}, t.End
		switch {
		case t.Is(";"):
			t = p.next(end)
			continue
		case t.Is("%"):
			here, end = p.placeInMagic(t.Start, cursor)
			if here.magic != nil && here.magic.Extent == WholeCell && here.inSQL() && !here.inHead {
				owner, t = here, p.next(here.start)
				continue
			}
		default:
			end = p.statementEnd(t.Start)
		}
		t = p.next(end)
		if runsOn := here.inSQL() && cursor <= t.Start; cursor <= end || runsOn {
			here.start = min(here.start, cursor)
			here.text = cell[here.start:max(end, cursor)]
			return here
		}
	}
	return place{magic: owner.magic, engine: owner.engine, start: cursor, text: cell[cursor:p.statementEnd(cursor)]}
}

func (p cellParser) placeInMagic(start, cursor int) (here place, end int) {
	name, doubled, nameEnd := p.nameAt(start)
	line, _, _ := strings.Cut(p.cell[nameEnd:], "\n")
	end = nameEnd + len(line)
	here = place{magic: p.find(name, doubled), line: p.cell[start:min(cursor, end)], start: nameEnd, inHead: cursor <= end}
	if here.magic == nil {
		here.magic = &Magic{}
	}
	if here.magic.Extent == ToLineEnd {
		return here, end
	}
	head := step{magic: here.magic}
	if length, err := head.readWords(line); err == nil {
		here.start += length
		here.engine = strings.Join(head.flags[onFlag.Name], "")
		here.inHead = cursor <= here.start || here.inHead && strings.TrimSpace(p.cell[here.start:cursor]) == "--"
	}
	if here.magic.Extent == ToStatementEnd {
		return here, max(p.statementEnd(here.start), min(cursor, end))
	}
	return here, len(p.cell)
}
