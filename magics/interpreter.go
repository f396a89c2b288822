package magics

import (
	"errors"
	"os"
	"slices"

	"scaup/agent"
	"scaup/agent/tools"
	"scaup/display/plot"
	"scaup/internal/data/remote"
	"scaup/internal/data/remote/bridge"
	"scaup/internal/duck"
	"scaup/internal/llm"
	"scaup/internal/llm/batch"
	"scaup/internal/profile"
	"scaup/internal/python"
	"scaup/internal/session"
	"scaup/internal/table/cellfmt"
)

// Options are what the wiring hands in.
type Options struct {
	// Home holds the config, sessions and global memory. It defaults to profile.Home().
	Home string
	// Getenv reads the environment. It defaults to os.Getenv.
	Getenv func(string) string
	// Notebook is the file that is being run, where a client does not name it. Strict fails a report that has an outdated passage.
	Notebook string
	Strict   bool
	// OpenModel connects to a model. The providers' SDKs stay out of this package.
	OpenModel llm.Opener
	// Engines are the kinds of database that %connect reaches without Python.
	Engines []remote.Driver
	// ConnectPython reaches the child behind %%python. The protocol stays out of this package.
	ConnectPython python.Connect
}

// Interpreter runs the cells of one notebook, one at a time.
type Interpreter struct {
	options  Options
	magics   []*Magic
	settings settings
	// formats and colors are how values look from cell to cell. They last as long as the kernel.
	formats cellfmt.Set
	colors  *plot.Colors
	tools   *tools.Set
	agents  *agent.Builder
	engines *remote.Engines
	python  *python.Kernel
	jupysql *jupysqlState
	asker   *batch.Asker
	// Session is replaced by %session open, so ask each time.
	Session *session.Session
	// parameters are the variables that were set before a durable session was opened. Each later one starts with them.
	parameters duck.Variables
	// history holds the latest SQL statements, oldest first, so that the agent can fix or chart one.
	history  []agent.Statement
	tracking tracking
	inputs   inputs
	// progress is the running cell's sink, and running the files that %run is in, outermost first.
	progress *progressSink
	running  []runningFile
}

// New starts an interpreter in an ephemeral session.
func New(options Options) (*Interpreter, error) {
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	if options.Home == "" {
		var err error
		if options.Home, err = profile.Home(); err != nil {
			return nil, err
		}
	}
	s, err := session.Home(options.Home).New()
	if err != nil {
		return nil, err
	}
	in := &Interpreter{options: options, magics: allMagics(), settings: defaultSettings(), tools: tools.New(), colors: &plot.Colors{}, jupysql: newJupysqlState(), inputs: newInputs()}
	in.python = python.NewKernel(options.ConnectPython)
	others := bridge.Driver(func() (python.Environment, error) { return python.Find(in.settings.python) })
	in.engines = remote.New(append(slices.Clip(options.Engines), others), options.Home, options.Getenv)
	in.agents = &agent.Builder{Engines: in.engines, Home: options.Home, Dir: ".", Getenv: options.Getenv, OpenModel: options.OpenModel, Tools: in.tools, Colors: in.colors}
	if err := in.adopt(s); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return in, nil
}

// adopt makes s the notebook's session, and starts afresh whatever belonged to the last one.
func (in *Interpreter) adopt(s *session.Session) error {
	in.Session, in.history, in.inputs.changes = s, nil, map[string]inputChange{}
	return in.registerLLM()
}

// DB is the notebook's database. Opening a session replaces it, so ask each time.
func (in *Interpreter) DB() *duck.DB { return in.Session.DB }

// Close ends the session. An ephemeral one leaves nothing behind.
func (in *Interpreter) Close() error {
	in.python.Close()
	in.engines.Close()
	return errors.Join(in.tools.Close(), in.Session.Close())
}
