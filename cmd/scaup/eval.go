package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"scaup/agent"
	"scaup/agent/eval"
	"scaup/agent/tools"
	"scaup/internal/llm/providers"
	"scaup/internal/profile"
)

type evalCommand struct {
	Dir       string        `arg:"" type:"existingdir" help:"A folder with CSV files and questions.jsonl, or a folder of such folders."`
	Profile   string        `placeholder:"NAME" help:"The profile to score."`
	Model     string        `placeholder:"NAME" help:"Another model of that profile."`
	Databases []string      `placeholder:"NAME" help:"Use only these folders."`
	Sample    uint          `placeholder:"N" help:"Ask only N questions of each database, the same on every run."`
	Methods   []eval.Method `enum:"agent,baseline" default:"agent,baseline" help:"What to score."`
	Out       string        `type:"path" placeholder:"FILE" help:"Append each outcome, with its messages, as a line of JSON."`
	Resume    bool          `help:"Keep the outcomes that --out has already, and ask only the rest."`
}

func (c evalCommand) Run() error {
	databases, err := eval.Read(c.Dir, c.Databases)
	if err != nil {
		return err
	}
	for i := range databases {
		if c.Sample > 0 {
			databases[i].Sample(int(c.Sample))
		}
	}
	if c.Out == "" && c.Resume {
		return errors.New("--resume needs --out FILE")
	}
	if c.Out == "" {
		return c.score(databases, io.Discard)
	}
	log, err := os.OpenFile(c.Out, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(c.score(databases, log), log.Close())
}

func (c evalCommand) score(databases []eval.Database, log io.Writer) error {
	home, err := profile.Home()
	if err != nil {
		return err
	}
	var earlier []eval.Outcome
	if c.Resume {
		if earlier, err = eval.ReadOutcomes(c.Out); err != nil {
			return err
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	toolset := tools.New()
	runner := eval.Runner{
		Builder: &agent.Builder{Home: home, Getenv: os.Getenv, OpenModel: providers.Open, Tools: toolset},
		Options: agent.Options{Profile: c.Profile, Model: c.Model},
		Methods: c.Methods,
		Earlier: earlier,
	}
	var outcomes []eval.Outcome
	err = runner.Run(ctx, databases, func(o eval.Outcome) error {
		outcomes = append(outcomes, o)
		fmt.Println(o.Line())
		if o.Resumed {
			return nil
		}
		return json.NewEncoder(log).Encode(o)
	})
	if ctx.Err() != nil {
		err = errors.New("interrupted before the last question")
	}
	if len(outcomes) > 0 {
		fmt.Print("\n", eval.Summary(outcomes, c.Methods))
	}
	return errors.Join(err, toolset.Close())
}
