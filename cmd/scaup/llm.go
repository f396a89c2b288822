package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/llm/providers"
	"scaup/internal/profile"
	"scaup/internal/sys/textfile"
)

const maxPromptBytes = 16 << 20

type llmCommand struct {
	Words   []string `arg:"" optional:"" name:"prompt" help:"Text to put before what stdin gives."`
	System  string   `env:"LLM_SYSTEM" placeholder:"TEXT" help:"The system prompt."`
	Profile string   `placeholder:"NAME" help:"The profile whose model answers."`
	Model   string   `placeholder:"NAME" help:"Another model of that profile, or VENDOR/NAME."`
}

// Run prints nothing until the answer is whole, so that a pipeline never works on half of one.
func (c llmCommand) Run() error {
	prompt, err := c.prompt()
	if err != nil {
		return err
	}
	ctx := context.Background()
	cfg, err := c.choose(ctx)
	if err != nil {
		return err
	}
	model, err := providers.Open(ctx, cfg)
	if err != nil {
		return err
	}
	answer, err := llm.Complete(ctx, model, c.System, prompt)
	if err != nil {
		return err
	}
	_, err = fmt.Println(answer)
	return err
}

func (c llmCommand) prompt() (string, error) {
	words := strings.Join(c.Words, " ")
	if stdin, err := os.Stdin.Stat(); err == nil && stdin.Mode()&os.ModeCharDevice != 0 && words != "" {
		return words, nil
	}
	data, err := io.ReadAll(io.LimitReader(os.Stdin, maxPromptBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxPromptBytes {
		return "", fmt.Errorf("the prompt is larger than %d MiB, which no model can read. Split it", maxPromptBytes>>20)
	}
	text, err := textfile.Decode("stdin", data)
	if err != nil {
		return "", err
	}
	if strings.TrimSpace(words+text) == "" {
		return "", errors.New(`the prompt is empty. Give it on stdin, as in: echo "Name a colour" | scaup llm`)
	}
	return strings.Trim(words+"\n\n"+text, "\n"), nil
}

// choose prefers a flag to LLM_ENDPOINT, and that to the default profile.
func (c llmCommand) choose(ctx context.Context) (llm.Config, error) {
	if c.Profile == "" && c.Model == "" && os.Getenv("LLM_ENDPOINT") != "" {
		return profile.CommandModel(ctx, os.Getenv)
	}
	config, err := loadConfig()
	if err != nil {
		return llm.Config{}, err
	}
	p, err := config.Profile(c.Profile)
	if err != nil {
		return llm.Config{}, err
	}
	if c.Profile != "" {
		return p.Model(ctx, c.Model)
	}
	return p.Model(ctx, cmp.Or(c.Model, os.Getenv("LLM_MODEL")))
}

func loadConfig() (*profile.Config, error) {
	home, err := profile.Home()
	if err != nil {
		return nil, err
	}
	return profile.Load(home, os.Getenv)
}
