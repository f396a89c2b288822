// Package agent answers questions about a session's data through a model and its tools.
// It holds the loop, the approval gate and the context budget, and knows no Jupyter.
package agent

import (
	"cmp"
	"context"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"scaup/agent/claims"
	"scaup/agent/internal/schema"
	"scaup/display"
	"scaup/display/plot"
	"scaup/internal/data/remote"
	"scaup/internal/llm"
	"scaup/internal/profile"
	"scaup/internal/profile/skill"
	"scaup/internal/sandbox"
	"scaup/internal/session"
	"scaup/internal/table/cellfmt"
)

// Toolset supplies the tools of every source.
type Toolset interface {
	// Tools lists what the turn's profile has, in a fixed order. It is called for each question, so it
	// keeps what is slow to fetch. A source that fails gives a problem, and stops no other.
	Tools(ctx context.Context, t *Turn) (tools []Tool, problems []error)
}

// Builder makes agents, and keeps what outlasts one: open models and the state of the conversation.
type Builder struct {
	// Home is SCAUP_HOME, and Dir the notebook's folder.
	Home, Dir string
	// Encoding is the one that the user has named for data files, if any.
	Encoding string
	// Formats and Colors are the notebook's.
	Formats   cellfmt.Set
	Colors    *plot.Colors
	Getenv    func(string) string
	OpenModel llm.Opener
	Tools     Toolset
	Engines   *remote.Engines

	mu     sync.Mutex
	models map[string]openModel
	// chosen holds, by profile, the model that the user has switched to.
	chosen       map[string]string
	conversation *conversation
	sandboxes    sandbox.Finder
}

type openModel struct {
	config llm.Config
	model  llm.Model
}

// conversation is what the agents of one session share. What must survive the kernel is in the session's record.
type conversation struct {
	session  *session.Session
	catalog  *schema.Catalog
	evidence *claims.Evidence
	// changes is the database's count of changes for which the results of earlier turns hold.
	changes int64
	// always holds a grant for each tool that the user has allowed from now on.
	always sync.Map
	// snapshots holds the tables as the conversation first saw them, for each system prompt that it has had.
	snapshots sync.Map
}

// stale is true if the results of earlier turns may no longer hold.
func (c *conversation) stale() bool { return c.changes != c.session.DB.Changes() }

// Options choose an agent.
type Options struct {
	Session *session.Session
	// Profile and Model are names. Empty ones mean the session's profile and that profile's first model.
	Profile, Model string
	// Allow holds names or patterns of tools that run without asking. It never lifts a deny.
	Allow []string
}

// Agent is a profile at work on a session. It is made for one question or command, so it sees the files as they are now.
type Agent struct {
	Profile *profile.Profile

	builder *Builder
	*conversation
	modelName string
	allow     []string
	// parent is the agent that delegated to this one.
	parent *Agent
}

// Build is the one way to make an agent. It rereads the config, and contacts no model or server.
func (b *Builder) Build(o Options) (*Agent, error) {
	config, err := profile.Load(b.Home, b.Getenv)
	if err != nil {
		return nil, err
	}
	p, err := config.Profile(cmp.Or(o.Profile, o.Session.Profile()))
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if c := b.conversation; c == nil || c.session != o.Session {
		b.conversation = &conversation{session: o.Session, catalog: schema.New(o.Session.DB), evidence: claims.NewEvidence(o.Session.DB)}
	}
	return &Agent{Profile: p, builder: b, conversation: b.conversation, modelName: cmp.Or(o.Model, b.chosen[p.Name]), allow: o.Allow}, nil
}

// ModelName is the model that was asked for, or "" for the profile's first.
func (a *Agent) ModelName() string { return a.modelName }

// SwitchModel makes name the model of this agent and of later ones with its profile.
func (a *Agent) SwitchModel(ctx context.Context, name string) error {
	if _, err := a.Profile.Model(ctx, name); err != nil {
		return err
	}
	b := a.builder
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.chosen == nil {
		b.chosen = map[string]string{}
	}
	a.modelName, b.chosen[a.Profile.Name] = name, name
	return nil
}

// Model connects to the agent's model, which the profile must allow.
func (a *Agent) Model(ctx context.Context) (llm.Model, error) {
	config, err := a.Profile.Model(ctx, a.modelName)
	if err != nil {
		return nil, err
	}
	b := a.builder
	b.mu.Lock()
	defer b.mu.Unlock()
	if open, ok := b.models[config.Name]; ok && reflect.DeepEqual(open.config, config) {
		return open.model, nil
	}
	model, err := b.OpenModel(ctx, config)
	if err != nil {
		return nil, err
	}
	if b.models == nil {
		b.models = map[string]openModel{}
	}
	b.models[config.Name] = openModel{config, model}
	return model, nil
}

// forgetModels makes the next question connect afresh, since a server that failed may return with another window.
func (b *Builder) forgetModels() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.models = nil
}

// Skills returns the profile's skills, and a problem for each that could not be read.
func (a *Agent) Skills() (skill.Set, []error) {
	return skill.Find(append([]string{filepath.Join(a.builder.Home, "skills")}, a.Profile.Skills...))
}

// begin gathers what tools need, and the tools. model may be nil.
func (a *Agent) begin(ctx context.Context, model llm.Model, out display.Sink) (*Turn, toolbox, error) {
	skills, skillProblems := a.Skills()
	t := &Turn{
		Session: a.session, DB: a.session.DB, Catalog: a.catalog, Profile: a.Profile, Dir: a.builder.Dir, Encoding: a.builder.Encoding,
		Engines: a.builder.Engines, Formats: a.builder.Formats, Colors: a.builder.Colors,
		Skills: skills, Model: model, Out: out, Evidence: a.evidence, Now: time.Now(), agent: a,
	}
	tools, problems := a.builder.Tools.Tools(ctx, t)
	box := newToolbox(tools, append(skillProblems, problems...))
	box.checkPermissions(a.Profile)
	return t, box, cmp.Or(ctx.Err(), box.checkAllowed(a.allow))
}
