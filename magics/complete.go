package magics

import (
	"context"

	"scaup/display"
)

// Completion offers Matches for the bytes of the cell from Start to End.
type Completion struct {
	Matches    []Match
	Start, End int
}

// Match is one completion. Kind is a word such as keyword, table or column.
type Match struct{ Text, Kind string }

// Complete offers what may stand at the cursor, a byte offset.
func (in *Interpreter) Complete(_ context.Context, _ string, cursor int) Completion {
	return Completion{Start: cursor, End: cursor}
}

// Inspect explains the name at the cursor, a byte offset.
func (in *Interpreter) Inspect(context.Context, string, int) (display.Bundle, bool) {
	return display.Bundle{}, false
}
