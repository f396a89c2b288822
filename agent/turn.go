package agent

import (
	"time"

	"scaup/agent/claims"
	"scaup/agent/internal/schema"
	"scaup/display"
	"scaup/internal/data/remote"
	"scaup/internal/duck"
	"scaup/internal/llm"
	"scaup/internal/profile"
	"scaup/internal/profile/skill"
	"scaup/internal/session"
)

// Turn is what a tool may use while one question is being answered.
type Turn struct {
	Session *session.Session
	DB      *duck.DB
	Catalog *schema.Catalog
	Engines *remote.Engines
	// Profile is the one that the user chose, also inside a subagent, whose own may grant nothing more.
	Profile *profile.Profile
	// Encoding is the one that the user has named for data files, if any.
	Encoding string
	// Dir is the notebook's folder.
	Dir    string
	Skills skill.Set
	// Model is nil where an outside agent calls the tools.
	Model    llm.Model
	Out      display.Sink
	Evidence *claims.Evidence
	// Question is the user's text as typed, before variables were filled in.
	Question string
	Now      time.Time

	agent    *Agent
	live     *live
	progress func(string)
}

// Progress shows text beside the running call, in place of what it showed before. It is cheap to call often.
func (t *Turn) Progress(text string) {
	if t.progress != nil {
		t.progress(text)
	}
}

// ResultTokens is how long a result may be. The rest of a longer one is cut off, with a mark.
func (t *Turn) ResultTokens() int {
	if t.Model == nil {
		return outsideResultTokens
	}
	return t.Model.Info().MaxToolResultTokens
}

// outsideResultTokens is the limit for an outside agent, whose window is unknown.
const outsideResultTokens = 8192
