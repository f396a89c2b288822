package complete

import (
	"strings"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
)

// placeholder takes the place of the name being typed, so that the rest of the statement reads as it will once the
// name is whole. Otherwise an open quote would swallow the FROM clause, and "t. FROM" would be a column.
const placeholder = "scaup_cursor"

// typing is the token at the cursor.
type typing struct {
	// typed is its part before the cursor, which may be empty. end is where the whole of it ends.
	typed      sqltext.Token
	start, end int
}

func typingAt(statement string, cursor int) typing {
	before := statement[:cursor]
	at := typing{start: cursor, end: cursor}
	for t := sqltext.Next(before, 0); t.Kind != sqltext.End; t = sqltext.Next(before, t.End) {
		closed := !t.Open && (t.Kind == sqltext.String || t.Kind == sqltext.Quoted || t.Kind == sqltext.Symbol && !t.Is("$"))
		if t.End == cursor && !closed {
			at.typed, at.start = t, t.Start
		}
	}
	whole := sqltext.Next(statement, at.start)
	switch at.typed.Kind {
	case sqltext.Word, sqltext.Variable, sqltext.Symbol:
		at.end = max(cursor, whole.End)
	case sqltext.Quoted, sqltext.String:
		// The next quote may open another name, in which case the last one in the text is left open.
		if _, open := sql.Analyze(statement).Unfinished(); open {
			at.end = WordEnd(statement, cursor)
		} else if at.end = whole.End; at.typed.Kind == sqltext.String {
			folder, _, _ := strings.Cut(statement[cursor:max(cursor, whole.End-1)], "/")
			at.end = cursor + len(folder)
		}
	}
	return at
}

// site returns the place of the token, in a statement that has the placeholder there.
func (at typing) site(statement string) site {
	return site{sql.Analyze(statement[:at.start] + placeholder + " " + statement[at.end:]), at.start}
}

// qualifier returns the dotted name before the token at the site, if any, and where that name starts.
func (s site) qualifier() (path sql.Path, start int) {
	start = s.offset
	for i := s.IndexAt(s.offset); s.Token(i-1).Is(".") && s.Token(i-2).Name() != ""; i -= 2 {
		path, start = append(sql.Path{s.Token(i - 2).Name()}, path...), s.Token(i-2).Start
	}
	return path, start
}

// End returns where the token at the cursor ends. A match replaces all of it.
func End(statement string, cursor int) int { return typingAt(statement, cursor).end }

// WordEnd returns the end of the letters and digits that follow the cursor.
func WordEnd(text string, cursor int) int {
	if rest := sqltext.Next("x"+text[cursor:], 0); rest.Kind == sqltext.Word {
		return cursor + rest.End - 1
	}
	return cursor
}
