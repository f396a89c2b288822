package magics

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"scaup/agent"
	"scaup/agent/claims"
	"scaup/agent/freeze"
	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/notebook"
	"scaup/internal/session/store"
)

// Run All clears the %agent cell above a frozen report, and a kernel cannot take that cell out of the run.
// So when no model replies, the cell shows the answer that was frozen.

const savedAnswerNote = "No model replied, so this is the answer that was frozen"

// frozenPath is where the answer to a question that was asked in this folder is kept.
func (c *Call) frozenPath(question string) string {
	folder, _ := os.Getwd() // Without it, the question alone is the key.
	return filepath.Join(c.options.Home, "frozen", fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(folder+"\x00"+question))))
}

func (c *Call) keepFrozen(question string, a answer.Answer) error {
	path := c.frozenPath(question)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return store.Write(path, a)
}

// orFrozenAnswer shows the frozen answer to a question in place of the model's failure to reply, if there is one.
func (c *Call) orFrozenAnswer(ctx context.Context, question string, failure error) error {
	noReply, ok := errors.AsType[*agent.NoReplyError](failure)
	if !ok || ctx.Err() != nil {
		return failure
	}
	saved, found := frozenInNotebook(c.notebookPath(), question)
	if !found {
		var err error
		if saved, err = store.Read[answer.Answer](c.frozenPath(question)); err != nil || saved.Text == "" {
			return failure
		}
	}
	for _, r := range claims.Results(saved.Queries) {
		q := &saved.Queries[slices.IndexFunc(saved.Queries, func(q answer.Query) bool { return q.ID == r.ID })]
		q.Result, q.Anchor = r.Table, answer.Anchor(saved.Question, q.ID, q.SQL)
	}
	saved.Notes = slices.DeleteFunc(saved.Notes, func(note string) bool { return strings.HasPrefix(note, savedAnswerNote) })
	cause, _, _ := strings.Cut(failure.Error(), "\n")
	c.Out.Update(noReply.OutputID, display.Warning(fmt.Sprintf("This is the saved answer of %s, on that day's data. The frozen report has today's.", saved.Date)))
	saved.Notes = append(saved.Notes, savedAnswerNote+": "+cause)
	c.Out.Show(display.Answer(saved))
	return nil
}

func (c *Call) notebookPath() string {
	// The Jupyter server names the notebook from its own root, and starts the kernel in the notebook's folder.
	return cmp.Or(c.options.Notebook, filepath.Base(c.options.Getenv("JPY_SESSION_NAME")))
}

// frozenInNotebook finds a question's answer in a saved notebook that also holds its report, as one from a colleague may.
func frozenInNotebook(path, question string) (saved answer.Answer, found bool) {
	nb, err := notebook.Read(path)
	if err != nil {
		return saved, false
	}
	for i, cell := range nb.Cells {
		if !strings.HasSuffix(strings.TrimSpace(cell.Source), question) {
			continue
		}
		for _, output := range cell.Outputs {
			if found, err = output.Decode(answer.AnswerMIME, &saved); !found || err != nil {
				continue
			}
			if _, err := freeze.Answer(saved); err == nil && slices.ContainsFunc(nb.Cells[i:], func(c *notebook.Cell) bool { return freeze.IsReportOf(c.Source, saved) }) {
				return saved, true
			}
		}
	}
	return saved, false
}
