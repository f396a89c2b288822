package agent

import (
	"time"

	"scaup/agent/claims"
	"scaup/agent/internal/schema"
	"scaup/display"
	"scaup/display/plot"
	"scaup/internal/data/remote"
	"scaup/internal/duck"
	"scaup/internal/llm"
	"scaup/internal/profile"
	"scaup/internal/profile/skill"
	"scaup/internal/session"
	"scaup/internal/table/cellfmt"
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
	// Formats and Colors are the notebook's, so that a value reads and a category looks as in its other cells.
	Formats cellfmt.Set
	Colors  *plot.Colors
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
