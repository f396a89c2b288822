package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
)

// The providers that a Config may name.
const (
	OpenAI    = "openai"
	Ollama    = "ollama"
	Gemini    = "gemini"
	Vertex    = "vertex"
	Anthropic = "anthropic"
)

// DefaultContextTokens is the window assumed where neither the config nor the server gives one.
const DefaultContextTokens = 16384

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
		return fmt.Errorf("provider %q is not one of openai, ollama, gemini, vertex and anthropic", c.Provider)
	}
	if c.Model == "" {
		return errors.New("set model to the name that the server knows it by")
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

// Info gives the model's limits. served is the window that its server reports, or zero.
func (c Config) Info(served int) Info {
	window := cmp.Or(c.MaxContextTokens, served, DefaultContextTokens)
	if served > 0 {
		window = min(window, served)
	}
	reserve := c.OutputReserve
	if reserve == 0 || reserve >= window {
		reserve = min(window/4, 4096)
	}
	return Info{
		Name:                  cmp.Or(c.Name, c.Model),
		ID:                    c.Model,
		Local:                 c.Local(),
		ContextTokens:         window,
		OutputReserve:         reserve,
		MaxToolResultTokens:   cmp.Or(c.MaxToolResultTokens, min(window/8, 4096)),
		MaxConcurrentRequests: cmp.Or(c.MaxConcurrentRequests, 4),
	}
}
