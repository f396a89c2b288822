package providers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scaup/internal/llm"
)

func (s *strictServer) open(t *testing.T, cfg llm.Config) llm.Model {
	t.Helper()
	cfg.BaseURL, cfg.APIKeyEnv, cfg.APIKey = s.URL+cfg.BaseURL, "MY_KEY", cmp.Or(cfg.APIKey, testKey)
	cfg.RetryBackoffBaseSeconds = 0.001
	model, err := Open(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func withTool() *llm.Request {
	schema := `{"type":"object","properties":{"sql":{"type":"string"},"note":{"type":"string"}},"required":["sql"]}`
	return &llm.Request{System: "Be brief.", Tools: []llm.ToolSpec{{Name: "query_sql", Description: "Runs.", Schema: []byte(schema)}}}
}

// playQuestion adds a question, three rounds of calls and the answer to req. Each reply goes through storage.
func playQuestion(t *testing.T, model llm.Model, req *llm.Request) {
	t.Helper()
	req.Messages = append(req.Messages, llm.Message{Role: llm.RoleUser, Text: "How many <rows>?"})
	for round := range 4 {
		reply, err := model.Chat(t.Context(), *req, nil)
		if err != nil || reply.Usage.InputTokens != 30 || reply.Usage.OutputTokens != 7 {
			t.Fatalf("round %d: %+v, %v", round, reply, err)
		}
		var m llm.Message
		stored, _ := json.Marshal(reply.Message)
		if err := json.Unmarshal(stored, &m); err != nil {
			t.Fatal(err)
		}
		req.Messages = append(req.Messages, m)
		if round == 3 {
			if m.Text != "It is 6." || len(m.ToolCalls) > 0 {
				t.Fatalf("the answer is %+v", m)
			}
			return
		}
		if len(m.ToolCalls) != 1 || !strings.HasPrefix(m.ToolCalls[0].Arguments, `{"sql":"SELECT `) {
			t.Fatalf("round %d gave %+v", round, m)
		}
		req.Messages = append(req.Messages, llm.Message{Role: llm.RoleTool, CallID: m.ToolCalls[0].ID, ToolName: "query_sql", Text: "6"})
	}
}

func TestEachVendorTakesAToolLoopAndAFollowUp(t *testing.T) {
	t.Setenv("GOOGLE_GENAI_API_VERSION", "v1")
	const dated, items, thinking, signatures = "?api-version=2025-04-01-preview", `"encrypted_content":`, `"signature":`, `"thoughtSignature":`
	for _, c := range []struct {
		provider, base, model, path string
		// The last request holds kept count times.
		kept            string
		count, refusals int
	}{
		{llm.OpenAI, "/v1", "gpt-4.1", "/v1/chat/completions", `"tool_call_id":`, 6, 0},
		{llm.OpenAI, "/v1", "gpt-5.6-terra", "/v1/responses", items, 7, 0},
		{llm.OpenAI, "/gateway/v1/?team=a", "openai/gpt-6-astra", "/gateway/v1/responses?team=a", items, 7, 0},
		{llm.OpenAI, "/v1", "prod", "/v1/responses", items, 7, 1},
		{llm.OpenAI, "/openai/deployments/x" + dated, "gpt-4o", "/openai/deployments/x/chat/completions" + dated, `"tool_call_id":`, 6, 0},
		{llm.Azure, "/", "gpt-6-sol", "/openai/v1/responses", items, 7, 0},
		{llm.Azure, "/openai/v1/", "mine", "/openai/v1/chat/completions", `"tool_call_id":`, 6, 0},
		{llm.Azure, dated, "mine", "/openai/deployments/mine/chat/completions" + dated, `"tool_call_id":`, 6, 0},
		{llm.Azure, "/openai/deployments/prod/chat/completions" + dated, "prod", "/openai/responses" + dated, items, 7, 1},
		{llm.Azure, "/openai/responses" + dated, "gpt-6-sol", "/openai/responses" + dated, items, 7, 0},
		{llm.Azure, "/openai/deployments/x/chat/completions?api-version=2025-01-01-preview", "gpt-6-astra", "/openai/v1/responses", items, 7, 0},
		{llm.Anthropic, "", "claude-opus-5-5", "/v1/messages", thinking, 7, 0},
		{llm.Gemini, "", "gemini-flash-latest", "/v1beta/models/gemini-flash-latest:streamGenerateContent?alt=sse", signatures, 6, 0},
		{llm.Gemini, "/v1beta/", "gemini-4-argon", "/v1beta/models/gemini-4-argon:streamGenerateContent?alt=sse", signatures, 6, 0},
		{llm.Vertex, "", "gemini-3.8-flash", "/v1beta1/publishers/google/models/gemini-3.8-flash:streamGenerateContent?alt=sse", signatures, 6, 0},
		{llm.Ollama, "", "qwen3:8b", "/api/chat", `"thinking":`, 6, 0},
	} {
		t.Run(c.provider+" "+c.model, func(t *testing.T) {
			s, req := newStrictServer(t), withTool()
			model := s.open(t, llm.Config{Provider: c.provider, BaseURL: c.base, Model: c.model})
			playQuestion(t, model, req)
			playQuestion(t, model, req)
			if kept := strings.Count(s.accepted[7].Raw, c.kept); s.paths[0] != c.path || kept != c.count || len(s.refusals) != c.refusals {
				t.Errorf("sent to %s, kept %d, refused %q", s.paths[0], kept, s.refusals)
			}
		})
	}
}

func TestClaudeIsSentNoSignatureThatAChangeHasVoided(t *testing.T) {
	for name, change := range map[string]func(*llm.Request){
		"system prompt": func(r *llm.Request) { r.System += " Please." },
		"tools":         func(r *llm.Request) { r.Tools[0].Description = "Runs SQL." },
		"summary":       func(r *llm.Request) { r.Messages[0].Text = "Earlier: " + r.Messages[0].Text },
		"shrunk result": func(r *llm.Request) { r.Messages[4].Text = "(Removed.)" },
	} {
		s, req := newStrictServer(t), withTool()
		model := s.open(t, llm.Config{Provider: llm.Anthropic, Model: "claude-fable-5-1", Temperature: new(0.0)})
		playQuestion(t, model, req)
		change(req)
		playQuestion(t, model, req)
		if kept := strings.Count(s.accepted[7].Raw, `"signature":`); len(s.refusals) > 0 || kept < 3 {
			t.Errorf("%s: kept %d, refused %q", name, kept, s.refusals)
		}
	}
}

func TestClaudeHasRoomToThink(t *testing.T) {
	for _, c := range []struct {
		page                    string
		configured, limit, want int
	}{
		{"", 0, 128000, 32000},
		{"", 20000, 128000, 32000},
		{`{"max_input_tokens":1000000,"max_tokens":20000}`, 0, 20000, 20000},
		{"", 0, 8192, 8192},
	} {
		s := newStrictServer(t)
		s.pages = map[string]string{"/v1/models/claude-x": c.page}
		s.rule = func(_ *http.Request, body gjson.Result) *refusal {
			if asked := int(body.Get("max_tokens").Int()); asked > c.limit {
				return badRequest("max_tokens: %d > %d, which is the maximum allowed number of output tokens", asked, c.limit)
			}
			return nil
		}
		playQuestion(t, s.open(t, llm.Config{Provider: llm.Anthropic, Model: "claude-x", MaxContextTokens: c.configured}), withTool())
		if got := int(s.accepted[0].Get("max_tokens").Int()); got != c.want {
			t.Errorf("%+v: %d", c, got)
		}
	}
}

func TestWhatIsRefusedOnceIsNotSentAgain(t *testing.T) {
	s := newStrictServer(t)
	playQuestion(t, s.open(t, llm.Config{Provider: llm.OpenAI, Model: "gpt-6-sol", Temperature: new(0.0)}), withTool())
	if len(s.refusals) != 1 {
		t.Error(s.refusals)
	}
}

func TestAGatewayWithoutResponsesGetsChat(t *testing.T) {
	s := newStrictServer(t)
	s.rule = func(r *http.Request, _ gjson.Result) *refusal {
		if strings.HasSuffix(r.URL.Path, "/responses") {
			return &refusal{http.StatusNotFound, "Not Found"}
		}
		return nil
	}
	playQuestion(t, s.open(t, llm.Config{Provider: llm.OpenAI, Model: "gpt-5-pro"}), withTool())
	if len(s.refusals) != 1 {
		t.Error(s.refusals)
	}
	_, err := s.open(t, llm.Config{Provider: llm.OpenAI, Model: "gpt-6-sol"}).Chat(t.Context(), *withTool(), nil)
	wantError(t, err, "use /v1/responses")
}

func TestEachEndOfAResponse(t *testing.T) {
	v := openAI
	v.chatPath = "/responses"
	half := named("response.output_text.delta", `"delta":"Half"`)
	message := `{"type":"message","content":[{"type":"output_text","text":"Whole"}]}`
	for want, events := range map[string][]string{
		"Half true <nil> 1":   {half, named("response.incomplete", `"response":{"incomplete_details":{"reason":"max_output_tokens"}}`)},
		"withheld":            {half, named("response.incomplete", `"response":{"incomplete_details":{"reason":"content_filter"}}`)},
		"Oops (tried 3":       {half, named("response.failed", `"response":{"error":{"code":"server_error","message":"Oops"}}`)},
		"Slow (tried 3":       {named("error", `"code":"rate_limit_exceeded","message":"Slow"`)},
		"Request: No credit":  {named("error", `"error":{"code":"insufficient_quota","message":"No credit"}`)},
		"connection closed":   {half},
		"Whole false <nil> 1": {named("response.completed", `"response":{"output":[`+message+`]}`)},
		"Half\n\nHalf false":  {half, named("response.output_item.done", `"item":`+message), half, named("response.completed", `"response":{}`)},
	} {
		s := v.serve(t, v.stream(events...))
		s.cfg.API = llm.ResponsesAPI
		reply, err := s.ask(t)
		if got := fmt.Sprintln(reply.Message.Text, reply.Truncated, err, s.attempts()); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRefusalsGiveAdviceAndTeachTheWindow(t *testing.T) {
	const window = "max_context_tokens"
	for _, c := range []struct {
		refusal
		advice string
		window int
	}{
		{refusal{400, "registry.ollama.ai/library/gemma:2b does not support tools"}, "a model that can call tools", 0},
		{refusal{400, `"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set`}, "Start vLLM with", 0},
		{refusal{500, "tools param requires --jinja flag"}, "Start llama-server with --jinja", 0},
		{refusal{404, "The model `gpt-4.1` does not exist or you do not have access to it."}, "retired", 0},
		{refusal{400, "API key not valid. Please pass a valid API key."}, "Check the key in MY_KEY", 0},
		{refusal{400, "This model's maximum context length is 8192 tokens. However, you requested 9000 tokens"}, window, 8192},
		{refusal{400, "Input tokens exceed the configured limit of 272,000 tokens. Your messages resulted in 300000 tokens."}, window, 272000},
		{refusal{400, "prompt is too long: 210000 tokens > 200000 maximum"}, window, 200000},
		{refusal{400, "The input token count (140000) exceeds the maximum number of tokens allowed (131072)."}, window, 131072},
		{refusal{400, "request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it"}, window, 4096},
		{refusal{500, "Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)"}, window, 7424},
		{refusal{400, "Trying to keep the first 9000 tokens. However, the model is loaded with context length of only 6000 tokens"}, window, 6000},
		{refusal{400, "Your input exceeds the context window of this model."}, window, 0},
	} {
		s := newStrictServer(t)
		s.rule = func(*http.Request, gjson.Result) *refusal { return &c.refusal }
		model := s.open(t, llm.Config{Provider: llm.OpenAI, Model: "gpt-4.1"})
		_, err := model.Chat(t.Context(), *withTool(), nil)
		if wantError(t, err, c.advice); len(s.refusals) != 1 || model.Info().ContextTokens != cmp.Or(c.window, 1_000_000) {
			t.Errorf("%s: %d attempts, and a window of %d", c.message, len(s.refusals), model.Info().ContextTokens)
		}
	}
}

func TestAnUnloadedModelTellsItsWindowAfterTheFirstRequest(t *testing.T) {
	s := newStrictServer(t)
	s.pages = map[string]string{"/v1/models": `{"data":[{"id":"m","owned_by":"organization_owner"}]}`}
	s.rule = func(*http.Request, gjson.Result) *refusal {
		s.pages["/api/v0/models"] = `{"data":[{"id":"m","loaded_context_length":8192}]}`
		return nil
	}
	model := s.open(t, llm.Config{Provider: llm.OpenAI, BaseURL: "/v1", Model: "m"})
	before := model.Info().ContextTokens
	playQuestion(t, model, withTool())
	if after := model.Info().ContextTokens; before != 4096 || after != 8192 {
		t.Error(before, after)
	}
}

func TestHistorySurvivesATemplateThatPrintsOnlyContent(t *testing.T) {
	for _, printsTools := range []bool{true, false} {
		s := newStrictServer(t)
		s.pages = map[string]string{
			"/v1/models": `{"data":[{"id":"m.gguf","owned_by":"llamacpp","meta":{"n_params":3075098624}}]}`,
			"/props": fmt.Sprintf(`{"default_generation_settings":{"n_ctx":65536},
				"chat_template_caps":{"supports_tools":%t,"supports_tool_calls":false}}`, printsTools),
		}
		model := s.open(t, llm.Config{Provider: llm.OpenAI, BaseURL: "/v1", Model: "m.gguf"})
		playQuestion(t, model, withTool())
		printed := ""
		for _, body := range s.accepted {
			earlier := printed
			printed = ""
			for _, m := range body.Get("messages").Array() {
				printed += m.Get("role").Str + ": " + m.Get("content").Str + "\n"
			}
			if !strings.HasPrefix(printed, earlier) || body.Get("tools").Exists() != printsTools {
				t.Errorf("%s\ndoes not extend\n%s", body, earlier)
			}
		}
		const round = "assistant: <tool_call>\n" + `{"name": "query_sql", "arguments": {"sql":"SELECT 3"}}` + "\n</tool_call>\nuser: <tool_response>\n6\n</tool_response>\n"
		if !strings.HasSuffix(printed, round) || strings.Contains(printed, "- query_sql: Runs.") == printsTools || model.Info().Size != llm.Small {
			t.Error(printed, model.Info())
		}
	}
}
