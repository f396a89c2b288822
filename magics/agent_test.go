package magics

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"scaup/internal/llm/llmtest"
)

// These commands give a transcript a scripted model, for any name in config.toml too. Use one before the first cell.
//
//	model                    start it with nothing to say
//	model say TEXT...        queue an answer for each TEXT
//	model call TOOL JSON...  queue one reply that makes these calls
//	sent [N]                 write its Nth request, or the last, to stdout
func init() {
	scriptCommands["model"] = func(ts *testscript.TestScript, _ bool, args []string) {
		server := scriptedModel(ts)
		var calls llmtest.Step
		for i := 1; i < len(args); i++ {
			if args[0] == "say" {
				server.Script(llmtest.Say(strings.ReplaceAll(args[i], `\n`, "\n")))
				continue
			}
			calls.Calls = append(calls.Calls, llmtest.Call(args[i], args[i+1]).Calls...)
			i++
		}
		if calls.Calls != nil {
			server.Script(calls)
		}
	}
	scriptCommands["sent"] = func(ts *testscript.TestScript, _ bool, args []string) {
		requests := scriptedModel(ts).Requests()
		n := len(requests)
		if len(args) > 0 {
			n, _ = strconv.Atoi(args[0])
		}
		if n < 1 || n > len(requests) {
			ts.Fatalf("the model has had %d requests", len(requests))
		}
		r := requests[n-1]
		_, _ = fmt.Fprintf(ts.Stdout(), "request %d of %d\nsystem: %s\n", n, len(requests), r.System)
		for _, tool := range r.Tools {
			_, _ = fmt.Fprintf(ts.Stdout(), "offered: %s\n", tool.Name)
		}
		for _, m := range r.Messages {
			_, _ = fmt.Fprintf(ts.Stdout(), "%s: %s\n", m.Role, messageText(m))
		}
	}
}

var scriptedModels = map[*scriptNotebook]*llmtest.Server{}

func scriptedModel(ts *testscript.TestScript) *llmtest.Server {
	nb := notebookOf(ts)
	if scriptedModels[nb] == nil {
		server := llmtest.New()
		ts.Defer(server.Close)
		ts.Setenv("SCAUP_BASE_URL", server.URL)
		ts.Setenv("SCAUP_MODEL", llmtest.ModelName)
		scriptedModels[nb], nb.options.OpenModel = server, server.Open
	}
	return scriptedModels[nb]
}
