package display

import (
	_ "embed"
	"strings"
	"sync"
)

// minControlledRows is the fewest rows that are worth the bytes of the script.
const minControlledRows = 3

//go:embed table_controls.js
var controlsSource string

// controlsScript makes its own controls, so a client that strips scripts shows no dead ones.
var controlsScript = sync.OnceValue(func() string {
	var b strings.Builder
	for line := range strings.Lines(controlsSource) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "//") {
			b.WriteString(line)
		}
	}
	return "<script>" + b.String() + "</script>"
})

func (s sheet) htmlWithControls() string {
	if len(s.rows) < minControlledRows {
		return s.html()
	}
	s.copyable = true
	return s.html() + controlsScript()
}
