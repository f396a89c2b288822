package session

import (
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"scaup/internal/session/store"
)

const (
	auditFile     = "audit.jsonl"
	maxAuditBytes = 10 << 20
)

// Event is an entry of the audit log. It has no field for arguments, results or error text, by design.
type Event struct {
	// Kind is tool, approval or session.
	Kind string `json:"kind"`
	// Tool is the name of a tool that exists. A name that a model made up could carry content.
	Tool string `json:"tool,omitempty"`
	// Outcome is one fixed word, such as ok, refused or opened.
	Outcome string        `json:"outcome"`
	Elapsed time.Duration `json:"-"`
}

type auditLine struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	PID     int       `json:"pid"`
	Session string    `json:"session,omitempty"`
	Event
	Milliseconds int64 `json:"ms,omitempty"`
}

// Audit records an event. A log that cannot be written does not stop the work.
func (s *Session) Audit(e Event) { s.home.audit(s.Name(), e) }

func (h Home) auditSession(name, outcome string) {
	h.audit(name, Event{Kind: "session", Outcome: outcome})
}

func (h Home) audit(session string, e Event) {
	line, err := json.Marshal(auditLine{store.Version, now(), os.Getpid(), session, e, e.Elapsed.Milliseconds()})
	if err == nil {
		err = h.appendAudit(append(line, '\n'))
	}
	if err != nil {
		slog.Warn("cannot write the audit log", "error", err)
	}
}

// appendAudit needs no lock: each line is one write to a file that is opened for appending.
func (h Home) appendAudit(line []byte) error {
	if err := os.MkdirAll(string(h), store.DirMode); err != nil {
		return err
	}
	path := filepath.Join(string(h), auditFile)
	if info, err := os.Stat(path); err == nil && info.Size() > maxAuditBytes {
		// Each old log gets a name of its own, so two kernels that rotate at once overwrite nothing.
		_ = os.Rename(path, path+"."+time.Now().UTC().Format("20060102T150405.000000000"))
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, store.FileMode)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}
