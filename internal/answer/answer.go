// Package answer is what a model's turn leaves behind: its prose, the queries under it, its findings and its charts.
package answer

import "time"

// AnswerMIME is the type of an answer's JSON form.
const AnswerMIME = "application/vnd.scaup.answer+json"

// AnswerVersion is the version of an answer's JSON form.
const AnswerVersion = 1

// Answer is a model's reply to one question. Its JSON holds all that freezing needs.
type Answer struct {
	Version int `json:"version"`
	// Question is the question as the model read it, with its variables filled in.
	Question string `json:"question"`
	Model    string `json:"model"`
	Prose
	Queries []Query `json:"queries"`
	Usage   Usage   `json:"usage"`
	// Date is the day of the answer, as YYYY-MM-DD.
	Date string `json:"date"`
	// Variables holds the text of each {{variable}} in the question.
	Variables map[string]string `json:"variables,omitempty"`
	Sources   []Source          `json:"sources,omitempty"`
	Charts    []Plot            `json:"charts,omitempty"`
	Findings  []Finding         `json:"findings,omitempty"`
	Reports   []Prose           `json:"reports,omitempty"`
	// Notes are the kernel's remarks, such as the count of a vote.
	Notes   []string      `json:"notes,omitempty"`
	Steps   []Step        `json:"-"`
	Elapsed time.Duration `json:"-"`
}

// Usage counts the tokens of every request that an answer took.
type Usage struct {
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Step is one tool call.
type Step struct {
	Tool string
	// Detail is the call's main argument, such as its SQL.
	Detail string
	// Note is the latest progress of a running step, or the outcome of a finished one.
	Note  string
	State StepState
}

// StepState says how far a step is.
type StepState int

// The states of a step.
const (
	StepRunning StepState = iota
	StepDone
	StepFailed
	// StepWaiting waits for the user's answer to a prompt, and StepStopped was cut short by the end of the turn.
	StepWaiting
	StepStopped
)

// AllProse returns the answer's own prose, then that of its reports, its findings and its charts' titles.
func (a Answer) AllProse() []Prose {
	all := append([]Prose{a.Prose}, a.Reports...)
	for _, f := range a.Findings {
		all = append(all, f.Prose())
	}
	for _, chart := range a.Charts {
		if chart.Title != nil {
			all = append(all, *chart.Title)
		}
	}
	return all
}
