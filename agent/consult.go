package agent

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"scaup/internal/llm"
)

// Consult asks the turn's model about data, apart from the conversation, and reads the JSON object in
// its reply into reply. The tokens count towards the answer's.
func (t *Turn) Consult(ctx context.Context, system, task, data string, reply any) error {
	received, err := t.Model.Chat(ctx, llm.Prompt(system, task+"\n\n"+AsData(data)), nil)
	if err != nil {
		return err
	}
	t.live.spend(received.Usage)
	text := received.Message.Text
	start, end := strings.Index(text, "{"), strings.LastIndex(text, "}")
	if received.Truncated {
		return errors.New("the reply was cut off at the token limit")
	}
	value, ok := looseJSON(text[max(start, 0):max(start, end+1)])
	if start < 0 || !ok {
		return errors.New("the reply holds no JSON object")
	}
	strict, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(strict, reply)
}
