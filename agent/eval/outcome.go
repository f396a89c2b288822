package eval

import (
	"encoding/json"
	"fmt"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/sys/textfile"
)

const outcomeVersion = 1

// Outcome is one method's attempt at one question.
type Outcome struct {
	Version  int    `json:"version"`
	Database string `json:"database"`
	ID       string `json:"id"`
	Method   Method `json:"method"`
	Model    string `json:"model"`
	Correct  bool   `json:"correct"`
	// SQL is the query that was scored, and Error why there was no result to score.
	SQL   string `json:"sql"`
	Error string `json:"error,omitempty"`
	// Numbers counts the numbers in the agent's answer, and Untraced those that no query gave.
	Numbers  int `json:"numbers"`
	Untraced int `json:"untraced"`
	// Warnings has the kind of each warning that the agent's answer carried. It is nil if there was
	// no answer, and in files from before answers had warnings.
	Warnings []string  `json:"warnings,omitzero"`
	Usage    llm.Usage `json:"usage"`
	Seconds  float64   `json:"seconds"`
	// Messages is the exchange with the model, without the system prompt.
	Messages []llm.Message `json:"messages"`
	// RequestFailed says that the error came from the model's server.
	RequestFailed bool `json:"request_failed,omitempty"`
	// Resumed says that the outcome is from an earlier run.
	Resumed bool `json:"-"`
}

// ReadOutcomes reads a file with an outcome on each line.
func ReadOutcomes(path string) ([]Outcome, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	var outcomes []Outcome
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var o Outcome
		if json.Unmarshal([]byte(line), &o) != nil || o.Version != outcomeVersion {
			return nil, fmt.Errorf("%s, line %d: not an outcome of version %d. Delete the line, or name another file", path, i+1, outcomeVersion)
		}
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

func (o *Outcome) settledBy(earlier Outcome) bool {
	return !earlier.RequestFailed &&
		earlier.Database == o.Database && earlier.ID == o.ID && earlier.Method == o.Method && earlier.Model == o.Model
}
