package client

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	"scaup/internal/llm"
)

const maxMessageRunes = 500

// Explain words a failure for the user, with the next step. The result wraps nothing and holds no
// key, whatever the server or an SDK put into err.
func Explain(cfg llm.Config, err error, attempts int) error {
	message := cause(err).Error()
	// A key this short is a placeholder, and blanking it would garble the message.
	if len(cfg.APIKey) >= 4 {
		message = strings.ReplaceAll(message, cfg.APIKey, "[key]")
	}
	message = strings.TrimSuffix(strings.Join(strings.Fields(message), " "), ".")
	if runes := []rune(message); len(runes) > maxMessageRunes {
		message = string(runes[:maxMessageRunes]) + "…"
	}
	if attempts > 1 {
		message += fmt.Sprintf(" (tried %d times)", attempts)
	}
	return errors.New(strings.TrimSpace(fmt.Sprintf("model %s: %s.\n%s", cfg.Info(0).Name, message, advice(cfg, err))))
}

// cause strips the layers that net/http and the SDKs put around a failure.
func cause(err error) error {
	if e, ok := errors.AsType[*ServerError](err); ok {
		return e
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}

func advice(cfg llm.Config, err error) string {
	e, answered := errors.AsType[*ServerError](err)
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return "Start the server, or correct its address."
	case errors.Is(err, errIdle):
		return "If it is only slow, raise request_timeout_seconds."
	case errors.Is(err, errOutOfTokens):
		return "Give it a larger context window, or turn its thinking off in the server."
	case errors.Is(err, errLooping):
		return "Ask in other words, or use a larger model."
	case !answered:
		return ""
	case e.retryAfter > maxRetryAfter:
		return fmt.Sprintf("It asks to wait %s before the next request.", e.retryAfter.Round(time.Second))
	case e.Status == http.StatusUnauthorized, e.Status == http.StatusForbidden, e.Mentions("api key not valid", "api key expired"):
		return credentialAdvice(cfg)
	case e.Mentions("--enable-auto-tool-choice", "--tool-call-parser"):
		return "The agent needs tool calls. Start vLLM with --enable-auto-tool-choice and the --tool-call-parser for this model."
	case e.Mentions("--jinja"):
		return "The agent needs tool calls. Start llama-server with --jinja."
	case e.Mentions("does not support tools", "support tool use", "tools is not supported", "function calling is not enabled"):
		return "The agent needs a model that can call tools. Choose another" + toolModelExample(cfg)
	case e.Status == http.StatusNotFound, e.Status == http.StatusGone, e.Mentions("decommissioned", "model not found", "not a valid model"):
		return nameAdvice(cfg)
	case e.Status < http.StatusBadRequest:
		return "Redirects are not followed, so that data and keys stay with the server you named. Correct its address."
	case e.tooLong():
		return "Shorten the input, load the model with a larger context window, or set max_context_tokens to the one that it really has."
	case !e.busy() && e.Mentions("image", "multimodal"):
		return "Attach a smaller image, or use a model that reads images."
	}
	return ""
}

func toolModelExample(cfg llm.Config) string {
	if cfg.Provider == llm.Ollama {
		return ", as with: ollama pull " + llm.SuggestedOllamaModel
	}
	return "."
}

func nameAdvice(cfg llm.Config) string {
	const retired = "Check the model's name: it may be misspelt or retired, or closed to this key."
	switch cfg.Provider {
	case llm.Ollama:
		return "Fetch it with: ollama pull " + cfg.Model
	case llm.Azure:
		return "Check that model is the name of a deployment at that address."
	case llm.OpenAI:
		return retired + " Check the address too, which usually ends in /v1."
	default:
		return retired
	}
}

func credentialAdvice(cfg llm.Config) string {
	switch {
	case cfg.APIKeyEnv != "":
		return "Check the key in " + cfg.APIKeyEnv + "."
	case cfg.Provider == llm.Vertex:
		return "Check the project, and run: gcloud auth application-default login"
	default:
		return "No key was sent. Name its variable in api_key_env, or set SCAUP_API_KEY beside SCAUP_BASE_URL."
	}
}
