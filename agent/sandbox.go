package agent

import (
	"context"
	"errors"

	"scaup/display"
	"scaup/internal/sandbox"
	"scaup/internal/sys/process"
)

// Sandbox returns the session's sandbox with the profile's settings, whether or not the profile lets a model use it.
func (a *Agent) Sandbox(ctx context.Context) (*sandbox.Sandbox, error) {
	skills, _ := a.Skills() // %skills reports those that cannot be read.
	t := Turn{Session: a.session, Profile: a.Profile, Skills: skills, agent: a}
	return t.Sandbox(ctx)
}

// Sandbox returns the session's sandbox, or says why no engine works.
func (t *Turn) Sandbox(ctx context.Context) (*sandbox.Sandbox, error) {
	engine, err := t.agent.builder.sandboxes.Find(ctx, t.Profile.Sandbox)
	if err != nil {
		return nil, err
	}
	return &sandbox.Sandbox{Engine: engine, Session: t.Session, Skills: t.Skills}, nil
}

// RunScript runs a script of the user's own in box, with the commands llm and sql. Having typed it, the user is not asked.
func (a *Agent) RunScript(ctx context.Context, box *sandbox.Sandbox, job sandbox.Job, out display.Sink) error {
	job.Commands = map[string]sandbox.Command{
		"llm": (&meter{agent: a}).command(),
		"sql": sandbox.SQL(a.session.DB, func(context.Context, string) error { return nil }),
	}
	_, err := box.Watch(out, func() error {
		stdout, stderr := process.Stream(out.Stdout), process.Stream(out.Stderr)
		job.Stdout, job.Stderr = stdout, stderr
		return errors.Join(box.Run(ctx, job), stdout.Close(), stderr.Close())
	})
	return err
}
