package llm

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// The providers that a Config may name.
const (
	OpenAI    = "openai"
	Azure     = "azure"
	Ollama    = "ollama"
	Gemini    = "gemini"
	Vertex    = "vertex"
	Anthropic = "anthropic"
)

// The APIs of OpenAI and Azure that a Config may name.
const (
	ChatAPI      = "chat"
	ResponsesAPI = "responses"
)

// SuggestedOllamaModel is small, and can call tools.
const SuggestedOllamaModel = "qwen3:4b-instruct"

// Config is one [models.NAME] table. A zero number stands for its default.
type Config struct {
	Name      string `toml:"-"`
	Provider  string `toml:"provider"`
	BaseURL   string `toml:"base_url"`
	Model     string `toml:"model"`
	APIKeyEnv string `toml:"api_key_env"`
	// APIKey is the value of APIKeyEnv, filled in when the model is chosen.
	APIKey string `toml:"-" json:"-"`

	// ChatURL, if set, is where an OpenAI-compatible server takes requests, in place of BaseURL/chat/completions.
	ChatURL string `toml:"-"`

	// API, if set, is ChatAPI or ResponsesAPI. Otherwise the model's name and the server's errors decide.
	API string `toml:"api"`

	// Size, if set, overrules what the window and Parameters imply.
	Size Size `toml:"size"`
	// Parameters is the model's count of them, where its server tells.
	Parameters float64 `toml:"-"`

	Project  string `toml:"project"`
	Location string `toml:"location"`

	Temperature           *float64 `toml:"temperature"`
	MaxContextTokens      int      `toml:"max_context_tokens"`
	OutputReserve         int      `toml:"output_reserve"`
	MaxToolResultTokens   int      `toml:"max_tool_result_tokens"`
	MaxConcurrentRequests int      `toml:"max_concurrent_requests"`

	// RequestTimeoutSeconds is how long the server may stay silent, before or during a reply.
	RequestTimeoutSeconds   float64 `toml:"request_timeout_seconds"`
	RetryMaxAttempts        int     `toml:"retry_max_attempts"`
	RetryBackoffBaseSeconds float64 `toml:"retry_backoff_base_seconds"`
	RetryBackoffMaxSeconds  float64 `toml:"retry_backoff_max_seconds"`
}

// Validate reports the first setting that is missing or cannot work.
func (c Config) Validate() error {
	switch c.Provider {
	case OpenAI:
		if c.BaseURL == "" && c.APIKeyEnv == "" {
			return errors.New("set base_url for your own server, or api_key_env for OpenAI's")
		}
	case Azure:
		if c.BaseURL == "" || c.APIKeyEnv == "" {
			return errors.New("azure needs base_url, such as https://NAME.openai.azure.com, and api_key_env")
		}
	case Gemini, Anthropic:
		if c.BaseURL == "" && c.APIKeyEnv == "" {
			return errors.New("set api_key_env to the name of the variable that holds the key")
		}
	case Vertex:
		if c.APIKeyEnv == "" && (c.Project == "" || c.Location == "") {
			return errors.New("vertex needs project and location, or api_key_env")
		}
	case Ollama:
	default:
		return fmt.Errorf("provider %q is not one of openai, azure, ollama, gemini, vertex and anthropic", c.Provider)
	}
	if c.Model == "" {
		return errors.New("set model to the name that the server knows it by")
	}
	if !slices.Contains([]string{"", ChatAPI, ResponsesAPI}, c.API) {
		return fmt.Errorf("api %q is not chat or responses", c.API)
	}
	if !slices.Contains([]Size{"", Small, Medium, Large}, c.Size) {
		return fmt.Errorf("size %q is not one of small, medium and large", c.Size)
	}
	if c.MaxContextTokens > 0 && c.OutputReserve >= c.MaxContextTokens {
		return errors.New("output_reserve must be less than max_context_tokens")
	}
	if c.BaseURL == "" {
		return nil
	}
	return CheckURL("base_url", c.BaseURL)
}

// CheckURL requires a plain http(s) address. Its error never repeats the value, which may hold a key.
func CheckURL(setting, address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return fmt.Errorf("%s must be a URL such as http://localhost:1234/v1", setting)
	}
	if u.User != nil {
		return fmt.Errorf("%s may not hold a user name or password; give the key in its own variable", setting)
	}
	return nil
}

// JoinURL adds path to an address, in front of its query string.
func JoinURL(address, path string) string {
	base, query, _ := strings.Cut(address, "?")
	return strings.TrimSuffix(strings.TrimRight(base, "/")+path+"?"+query, "?")
}

// Local is true if the model runs on this machine, as far as its address and name tell.
func (c Config) Local() bool {
	if IsOllamaCloud(c.Model) {
		return false
	}
	if c.BaseURL == "" {
		return c.Provider == Ollama
	}
	u, err := url.Parse(c.BaseURL)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}

// IsOllamaCloud is true for the names of models that a local Ollama forwards to ollama.com.
func IsOllamaCloud(model string) bool {
	model = strings.ToLower(strings.TrimSpace(model))
	return strings.HasSuffix(model, ":cloud") || strings.HasSuffix(model, "-cloud")
}
