package kernel

import (
	"context"
	"time"
)

// abortQuiet is how long the shell must be silent before the cells behind a failed one count as all in.
const abortQuiet = 50 * time.Millisecond

type executeRequest struct {
	Code            string `json:"code"`
	Silent          bool   `json:"silent"`
	StoreHistory    bool   `json:"store_history"`
	AllowStdin      bool   `json:"allow_stdin"`
	StopOnError     bool   `json:"stop_on_error"`
	UserExpressions object `json:"user_expressions"`
}

func (k *Kernel) execute(ctx context.Context, r *request) (object, error) {
	if r.aborted {
		// JupyterLab would put an execution_count beside the cell, as if it had run.
		return object{"status": "aborted"}, nil
	}
	content := executeRequest{StoreHistory: true, AllowStdin: true, StopOnError: true}
	if err := r.decode(&content); err != nil {
		reply := (&Failure{Name: "Error", Message: err.Error()}).reply()
		reply["execution_count"] = k.count
		return reply, nil
	}
	stored := content.StoreHistory && !content.Silent
	if stored {
		k.count++
	}

	cell := &Cell{kernel: k, request: r, count: k.count, muted: content.Silent, silent: content.Silent, canAsk: content.AllowStdin}
	cell.begin(content.Code)
	failure := cell.end(Attempt(func() error { return k.handler.Execute(ctx, content.Code, cell) }))
	if stored {
		k.history.add(entry{line: k.count, input: content.Code, output: cell.resultText})
	}

	reply := object{"payload": cell.payload(), "user_expressions": refuseExpressions(content.UserExpressions)}
	if failure != nil {
		reply = failure.reply()
		if content.StopOnError && !content.Silent {
			k.abortQueue()
		}
	}
	reply["execution_count"] = k.count
	return reply, nil
}

// abortQueue marks every request that was sent before the client could know of a failure.
// Run All sends its cells in a burst, and a cell can fail before the next has arrived, so the
// failure's reply is held until the burst ends. What a client sends after that reply runs.
func (k *Kernel) abortQueue() {
	quiet := time.NewTimer(abortQuiet)
	defer quiet.Stop()
	for {
		select {
		case r := <-k.queue:
			k.backlog = append(k.backlog, r)
			if r.Type == "execute_request" {
				quiet.Reset(abortQuiet)
			}
		case <-quiet.C:
			for range len(k.queue) {
				k.backlog = append(k.backlog, <-k.queue)
			}
			for _, r := range k.backlog {
				r.aborted = true
			}
			return
		}
	}
}

func refuseExpressions(expressions object) object {
	results := object{}
	for name := range expressions {
		results[name] = (&Failure{Name: "Error", Message: "This kernel does not evaluate user_expressions."}).reply()
	}
	return results
}
