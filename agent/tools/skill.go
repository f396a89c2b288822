package tools

import (
	"context"

	"scaup/agent"
)

var useSkill = agent.Tool{
	Name:        "use_skill",
	Description: "Read a skill's instructions, or one of its files.",
	Default:     agent.Allow, ReadOnly: true,
	Handler: agent.Func(runUseSkill),
}

type useSkillArgs struct {
	Name string `json:"name"`
	File string `json:"file,omitempty"`
}

func runUseSkill(_ context.Context, t *agent.Turn, a useSkillArgs) (agent.Result, error) {
	s, err := t.Skills.Get(a.Name)
	if err != nil {
		return agent.Result{}, err
	}
	if a.File == "" || a.File == "SKILL.md" {
		return agent.Result{Text: agent.SkillText(s), Instructions: true}, nil
	}
	text, err := s.ReadFile(a.File)
	return agent.Result{Text: text, Instructions: true}, err
}
