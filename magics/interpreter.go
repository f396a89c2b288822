package magics

import (
	"os"

	"scaup/internal/duck"
	"scaup/internal/llm"
)

// Options are what the wiring hands in.
type Options struct {
	// Getenv reads the environment. It defaults to os.Getenv.
	Getenv func(string) string
	// OpenModel connects to a model. The providers' SDKs stay out of this package.
	OpenModel llm.Opener
}

// Interpreter runs the cells of one notebook, one at a time.
type Interpreter struct {
	options  Options
	magics   []*Magic
	settings settings
	db       *duck.DB
	// history holds the latest SQL statements, oldest first, so that the agent can fix or chart one.
	history []pastStatement
}

// New starts an interpreter on an empty database.
func New(options Options) (*Interpreter, error) {
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	db, err := duck.Open("")
	if err != nil {
		return nil, err
	}
	return &Interpreter{options: options, magics: allMagics(), settings: defaultSettings(), db: db}, nil
}

// DB is the notebook's database. Opening a session replaces it, so ask each time.
func (in *Interpreter) DB() *duck.DB { return in.db }

// Close releases the database and what it spilled.
func (in *Interpreter) Close() error { return in.db.Close() }
