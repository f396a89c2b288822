package anthropic

import "testing"

func TestACallCutBeforeItsArgumentsDoesNotPassForWhole(t *testing.T) {
	for reason, want := range map[string]string{"tool_use": "{}", "max_tokens": ""} {
		s := stream{StopReason: reason, Content: []block{{Type: "tool_use", ID: "c", Name: "q", Input: []byte("{}")}}}
		reply, _ := s.reply()
		if calls := reply.Message.ToolCalls; len(calls) != 1 || calls[0].Arguments != want {
			t.Errorf("%s gave %+v", reason, calls)
		}
	}
}
