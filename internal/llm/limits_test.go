package llm

import "testing"

func TestWindowAndSize(t *testing.T) {
	const local, far = "http://127.0.0.1:1/v1", "https://models.example/v1"
	for _, c := range []struct {
		cfg            Config
		served, window int
		size           Size
	}{
		{Config{Model: "gpt-6.2-sol", BaseURL: local}, 0, 272_000, Large},
		{Config{Model: "gpt-5.3-chat-latest"}, 0, 128_000, Large},
		{Config{Model: "us.anthropic.claude-opus-5-5"}, 0, 200_000, Large},
		{Config{Model: "claude-opus-5-5"}, 1_000_000, 1_000_000, Large},
		{Config{Model: "publishers/google/models/gemini-4-argon"}, 0, 1_048_576, Large},
		{Config{Model: "gpt-6-sol", MaxContextTokens: 900_000}, 0, 900_000, Large},
		{Config{Model: "prod", BaseURL: far}, 0, 128_000, Large},
		{Config{Model: "mine", BaseURL: local}, 0, 16_384, Medium},
		{Config{Model: "gpt-4o", BaseURL: local, Parameters: 3e9}, 65_536, 65_536, Small},
		{Config{Model: "SmolLM3-3B-Q4_0.gguf"}, 65_536, 65_536, Small},
		{Config{Model: "qwen3:0.6b"}, 40_960, 40_960, Small},
		{Config{Model: "qwen/qwen3-30b-a3b"}, 40_960, 40_960, Large},
		{Config{Model: "mixtral-8x7b-4bit"}, 32_768, 32_768, Large},
		{Config{Model: "qwen3:8b", Size: Large}, 16_384, 16_384, Large},
	} {
		c.cfg.Provider = OpenAI
		info := c.cfg.Info(c.served)
		if info.ContextTokens != c.window || info.Size != c.size || c.window > 64_000 && info.OutputReserve <= 16_000 {
			t.Errorf("%s: %+v", c.cfg.Model, info)
		}
	}
}
