package gemini

import (
	"testing"

	"scaup/internal/llm"
)

func TestAModelIsNamedAsInGooglesClients(t *testing.T) {
	const project = "/v1beta1/projects/p/locations/l/"
	for _, c := range []struct{ provider, model, want string }{
		{llm.Gemini, "m", "/v1beta/models/m"},
		{llm.Gemini, "models/m", "/v1beta/models/m"},
		{llm.Gemini, "tunedModels/m", "/v1beta/tunedModels/m"},
		{llm.Gemini, "m?key=1", "/v1beta/models/m%3Fkey=1"},
		{llm.Vertex, "m", project + "publishers/google/models/m"},
		{llm.Vertex, "meta/m", project + "publishers/meta/models/m"},
		{llm.Vertex, "publishers/meta/models/m", project + "publishers/meta/models/m"},
		{llm.Vertex, "projects/q/locations/k/endpoints/1", "/v1beta1/projects/q/locations/k/endpoints/1"},
	} {
		p := provider{cfg: llm.Config{Provider: c.provider, Model: c.model, BaseURL: "/", Project: "p", Location: "l"}}
		if got := p.url(""); got != c.want {
			t.Errorf("%s on %s: got %s, want %s", c.model, c.provider, got, c.want)
		}
	}
}

func TestARegionNeedsAProject(t *testing.T) {
	for project, want := range map[string]string{"": "https://aiplatform.googleapis.com/", "p": "https://l-aiplatform.googleapis.com/"} {
		if got := hostedURL(llm.Config{Provider: llm.Vertex, Project: project, Location: "l"}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOnlyAReasonBlocksAPrompt(t *testing.T) {
	for reason, blocked := range map[string]bool{"SAFETY": true, "BLOCKED_REASON_UNSPECIFIED": false, "BLOCK_REASON_UNSPECIFIED": false} {
		if err := new(stream).add([]byte(`{"promptFeedback": {"blockReason": "` + reason + `"}}`)); (err != nil) != blocked {
			t.Errorf("%s gave %v", reason, err)
		}
	}
}
