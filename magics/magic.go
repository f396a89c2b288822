// Package magics turns the text of a cell into actions: SQL statements, and the magics of one table.
package magics

import (
	"context"
	"fmt"
	"strings"

	"scaup/display"
)

// Magic is a command in a cell. Its help and completion come from this one entry.
type Magic struct {
	Name string
	// Usage also steers completion, which offers files where it says FILE and tables where it says RELATION.
	Usage   string
	Summary string
	// Help adds paragraphs to %help NAME.
	Help   string
	Extent Extent
	// Words is how many arguments stand before the body, for an Extent that has one.
	Words int
	// Prose is the first argument after which the rest of the line is one argument, quotes and dashes included.
	Prose string
	// Verbatim makes the rest of the line the body, for a magic whose arguments are another program's.
	Verbatim bool
	// Choices are the values of the first argument, for completion.
	Choices []string
	Flags   []Flag
	Run     func(context.Context, *Call) error
}

// Extent is how much of a cell a magic takes.
type Extent int

const (
	// ToLineEnd reads the line as arguments and flags, in any order.
	ToLineEnd Extent = iota
	// ToStatementEnd reads flags, then one SQL statement as the body.
	ToStatementEnd
	// ToCellEnd reads flags, then the rest of the cell as the body.
	ToCellEnd
	// WholeCell is ToCellEnd for a magic that is written %%name on a cell's first line.
	WholeCell
)

// Flag is an option, written --name.
type Flag struct {
	Name string
	// Value names what follows it, and is empty for a switch. Completion knows FILE, COLUMN and a|b|c.
	Value string
	Help  string
}

func (m *Magic) spelling() string {
	if m.Extent == WholeCell {
		return "%%" + m.Name
	}
	return "%" + m.Name
}

// Call is one use of a magic.
type Call struct {
	*Interpreter
	Out display.Sink
	// Args are the words that are not flags, with each {{variable}} expanded.
	Args []string
	// Body is the text after the flags, as typed.
	Body string

	magic *Magic
	flags map[string][]string
	// first and last are set if nothing comes before, and nothing after, in the cell.
	first, last bool
}

// Flag returns a flag's value, the last if it was given twice, or "".
func (c *Call) Flag(name string) string {
	if values := c.flags[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Flags returns every value of a flag that may be repeated.
func (c *Call) Flags(name string) []string { return c.flags[name] }

// Has reports whether a flag was given.
func (c *Call) Has(name string) bool { return len(c.flags[name]) > 0 }

// Misuse is an error that says what is wrong with the call and how the magic is written.
func (c *Call) Misuse(format string, args ...any) error {
	return c.magic.misuse(format, args...)
}

func (m *Magic) misuse(format string, args ...any) error {
	problem := fmt.Sprintf(format, args...)
	if !strings.HasSuffix(problem, "?") {
		problem = strings.TrimSuffix(problem, ".") + "."
	}
	return fmt.Errorf("%s: %s\nUsage: %s", m.spelling(), problem, m.Usage)
}
