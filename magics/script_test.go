package magics

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"scaup/display"
	"scaup/internal/data/remote"
	"scaup/internal/data/remote/sqlite"
)

func TestMain(m *testing.M) {
	if os.Setenv("SCAUP_OFFLINE", "1") != nil || os.Setenv("SCAUP_DISCOVER", "off") != nil {
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// TestTranscripts runs testdata/*.txtar, each in its own folder with its own interpreter and SCAUP_HOME.
//
//	[!] cell LINE...    run a cell; the plain text of its outputs goes to stdout, its error to stderr
//	[!] cellfile FILE   run the text of a file as a cell
//	mime TYPE           write that form of the last cell's outputs to stdout
//	answer LINE...      queue replies to prompts; with none queued the client has no stdin
//	restart             close the interpreter, so that the next cell starts another
//
// Other test files add to scriptCommands.
func TestTranscripts(t *testing.T) {
	testscript.RunT(serialT{t}, testscript.Params{
		Dir:  "testdata",
		Cmds: scriptCommands,
		Setup: func(env *testscript.Env) error {
			env.Setenv("SCAUP_HOME", filepath.Join(env.WorkDir, ".scaup"))
			env.Setenv("SCAUP_DISCOVER", "off")
			env.T().(serialT).Chdir(env.WorkDir)
			nb := &scriptNotebook{out: &recorder{}}
			env.Values[scriptKey{}] = nb
			env.Defer(nb.close)
			return nil
		},
	})
}

// serialT runs scripts one by one, since cells resolve paths from the process's folder.
type serialT struct{ *testing.T }

func (serialT) Parallel()     {}
func (serialT) Verbose() bool { return testing.Verbose() }

func (t serialT) Run(name string, f func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) { f(serialT{t}) })
}

var scriptCommands = map[string]func(ts *testscript.TestScript, neg bool, args []string){
	"cell":     func(ts *testscript.TestScript, neg bool, args []string) { runCell(ts, neg, strings.Join(args, "\n")) },
	"cellfile": func(ts *testscript.TestScript, neg bool, args []string) { runCell(ts, neg, ts.ReadFile(args[0])) },
	"mime": func(ts *testscript.TestScript, _ bool, args []string) {
		_, _ = fmt.Fprint(ts.Stdout(), notebookOf(ts).out.text(args[0]))
	},
	"answer": func(ts *testscript.TestScript, _ bool, args []string) {
		notebookOf(ts).out.answers = append(notebookOf(ts).out.answers, args...)
	},
	"restart": func(ts *testscript.TestScript, _ bool, _ []string) { notebookOf(ts).close() },
}

type scriptKey struct{}

// scriptNotebook is the state of one script.
type scriptNotebook struct {
	// options may be changed by a command before the first cell.
	options Options
	in      *Interpreter
	out     *recorder
}

func notebookOf(ts *testscript.TestScript) *scriptNotebook {
	return ts.Value(scriptKey{}).(*scriptNotebook)
}

func (nb *scriptNotebook) interpreter(ts *testscript.TestScript) *Interpreter {
	if nb.in == nil {
		nb.options.Home, nb.options.Getenv = ts.Getenv("SCAUP_HOME"), ts.Getenv
		nb.options.Engines = []remote.Driver{sqlite.Driver}
		var err error
		nb.in, err = New(nb.options)
		ts.Check(err)
	}
	return nb.in
}

func (nb *scriptNotebook) close() {
	if nb.in != nil {
		_ = nb.in.Close()
		nb.in = nil
	}
}

var timing = regexp.MustCompile(`(?m) · <?[\d.]+ ?(ms|s)$`)

func runCell(ts *testscript.TestScript, neg bool, cell string) {
	nb := notebookOf(ts)
	nb.out = &recorder{answers: nb.out.answers}
	err := nb.interpreter(ts).Execute(context.Background(), cell, nb.out)
	_, _ = fmt.Fprint(ts.Stdout(), timing.ReplaceAllString(nb.out.text("text/plain"), ""))
	if err != nil {
		_, _ = fmt.Fprintln(ts.Stderr(), err)
	}
	if neg != (err != nil) {
		ts.Fatalf("the cell's error is %v", err)
	}
}

// recorder is a client that keeps the last state of each output, as a saved notebook does.
type recorder struct {
	display.Discard
	mu      sync.Mutex
	outputs []display.Bundle
	ids     map[string]int
	answers []string
}

func (r *recorder) Show(b display.Bundle)   { r.Update("", b) }
func (r *recorder) Result(b display.Bundle) { r.Show(b) }
func (r *recorder) Stdout(text string) {
	r.Show(display.Bundle{Data: map[string]any{"text/plain": text}})
}
func (r *recorder) Stderr(text string) { r.Stdout(text) }

// ReplaceCell records the new source under the type "source".
func (r *recorder) ReplaceCell(source string) {
	r.Show(display.Bundle{Data: map[string]any{"source": source}})
}

func (r *recorder) InsertCell(source string) { r.ReplaceCell(source) }

func (r *recorder) Pin(_ string, b display.Bundle) { r.Show(b) }

func (r *recorder) Update(id string, b display.Bundle) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if at, known := r.ids[id]; known && id != "" {
		r.outputs[at] = b
		return
	}
	if r.ids == nil {
		r.ids = map[string]int{}
	}
	r.ids[id] = len(r.outputs)
	r.outputs = append(r.outputs, b)
}

func (r *recorder) Clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outputs, r.ids = nil, nil
}

func (r *recorder) Ask(_ context.Context, prompt string) (string, error) {
	if len(r.answers) == 0 {
		return "", display.ErrNoInput
	}
	r.Stdout(prompt)
	answer := r.answers[0]
	r.answers = r.answers[1:]
	return answer, nil
}

// text joins one form of every output that has it.
func (r *recorder) text(mime string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var all strings.Builder
	for _, b := range r.outputs {
		form, has := b.Data[mime]
		text, isText := form.(string)
		if !isText {
			encoded, _ := json.Marshal(form)
			text = string(encoded)
		}
		if has {
			all.WriteString(strings.TrimSuffix(text, "\n") + "\n")
		}
	}
	return all.String()
}
