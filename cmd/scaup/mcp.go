package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"scaup/agent"
	"scaup/agent/mcpserver"
	"scaup/agent/tools"
	"scaup/internal/llm/providers"
	"scaup/internal/profile"
	"scaup/internal/session"
)

type mcpCommand struct {
	Session string   `placeholder:"NAME" help:"The durable session to serve. Without it the session is empty, and ends with the server."`
	Profile string   `placeholder:"NAME" help:"The profile whose permissions hold."`
	Allow   []string `placeholder:"TOOL" help:"Run these tools although they would ask."`
}

func (c mcpCommand) Run() error {
	// SIGPIPE means that the client has gone, and the session must still be closed.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	home, err := profile.Home()
	if err != nil {
		return err
	}
	s, err := c.open(ctx, session.Home(home))
	if err != nil {
		return err
	}
	builder := &agent.Builder{Home: home, Dir: ".", Getenv: os.Getenv, OpenModel: providers.Open, Tools: tools.Analysis()}
	err = mcpserver.Serve(ctx, version, func() (*agent.Agent, error) {
		return builder.Build(agent.Options{Session: s, Profile: c.Profile, Allow: c.Allow})
	}, os.Stdin, os.Stdout)
	return errors.Join(err, s.Close())
}

func (c mcpCommand) open(ctx context.Context, home session.Home) (*session.Session, error) {
	if c.Session == "" {
		return home.New()
	}
	return home.Open(ctx, c.Session, false)
}
