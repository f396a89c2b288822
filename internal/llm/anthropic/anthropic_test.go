package anthropic

import (
	"encoding/json"
	"testing"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
)

func TestACallCutBeforeItsArgumentsDoesNotPassForWhole(t *testing.T) {
	for reason, want := range map[string]string{"tool_use": "{}", "max_tokens": ""} {
		var whole sdk.Message
		text := `{"stop_reason":"` + reason + `","content":[{"type":"tool_use","id":"c","name":"q","input":{}}]}`
		if err := json.Unmarshal([]byte(text), &whole); err != nil {
			t.Fatal(err)
		}
		if calls := new(provider).reply(whole, nil).Message.ToolCalls; len(calls) != 1 || calls[0].Arguments != want {
			t.Errorf("%s gave %+v", reason, calls)
		}
	}
}
