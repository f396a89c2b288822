package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scaup/internal/llm"
)

// vendor is what VENDOR/NAME stands for: a provider at its own address, with its usual variables.
type vendor struct {
	provider string
	// keys are the variables that may hold the key. The first that is set counts.
	keys []string
	// example is a current model, for messages.
	example string
}

var vendors = []vendor{
	{llm.Anthropic, []string{"ANTHROPIC_API_KEY"}, "claude-sonnet-5-5"},
	{llm.OpenAI, []string{"OPENAI_API_KEY"}, "gpt-6.2-sol"},
	{llm.Gemini, []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, "gemini-flash-latest"},
	{llm.Azure, []string{"AZURE_OPENAI_API_KEY"}, "DEPLOYMENT"},
	{llm.Ollama, nil, llm.SuggestedOllamaModel},
}

const azureEndpoint = "AZURE_OPENAI_ENDPOINT"

func vendorOf(name string) (v vendor, model string, ok bool) {
	prefix, model, found := strings.Cut(name, "/")
	i := slices.IndexFunc(vendors, func(v vendor) bool { return strings.EqualFold(v.provider, prefix) })
	// LM Studio calls these open models openai/gpt-oss-..., and data must not go to OpenAI because it has stopped.
	if !found || i < 0 || vendors[i].provider == llm.OpenAI && strings.HasPrefix(model, "gpt-oss") {
		return vendor{}, "", false
	}
	return vendors[i], model, true
}

// vendorModel describes the model that VENDOR/NAME names.
func (c *Config) vendorModel(name string) (llm.Config, error) {
	v, model, ok := vendorOf(name)
	if !ok || model == "" {
		return llm.Config{}, fmt.Errorf("%q names no hosted model. Write VENDOR/NAME, where the vendor is %s.\nFor another server, set SCAUP_BASE_URL", name, vendorNames())
	}
	cfg := llm.Config{Name: name, Provider: v.provider, Model: model}
	if len(v.keys) > 0 {
		cfg.APIKeyEnv = cmp.Or(c.firstSet(v.keys), v.keys[0])
	}
	if v.provider == llm.Azure {
		if cfg.BaseURL = strings.TrimSpace(c.Getenv(azureEndpoint)); cfg.BaseURL == "" {
			return cfg, fmt.Errorf("model %s takes its address from %s, which is not set", name, azureEndpoint)
		}
		return cfg, llm.CheckURL(azureEndpoint, cfg.BaseURL)
	}
	return cfg, nil
}

func (c *Config) firstSet(variables []string) string {
	for _, name := range variables {
		if strings.TrimSpace(c.Getenv(name)) != "" {
			return name
		}
	}
	return ""
}

func vendorNames() string {
	var names []string
	for _, v := range vendors {
		names = append(names, v.provider)
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}

// vendorAdvice has a line for each hosted vendor. A key that is set is only pointed out: data leaves once a model is named.
func (c *Config) vendorAdvice() (advice string) {
	for _, v := range vendors {
		if set := c.firstSet(v.keys); set != "" {
			advice = fmt.Sprintf("- run %%model %s/%s, since %s is set\n", v.provider, v.example, set) + advice
		} else if len(v.keys) > 0 && v.provider != llm.Azure {
			advice += fmt.Sprintf("- set %s and run %%model %s/%s\n", v.keys[0], v.provider, v.example)
		}
	}
	return advice
}
