package client

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/llm"
	"scaup/internal/text/lazy"
)

const imageLeftOut = "\n(An image is left out here, because the server refused it. Say so if the answer depends on it.)"

// dropRefused takes out of req what err says that the server refuses, and is false if there is nothing to take.
// Reasoning and images stay in a conversation, so refusing one would otherwise fail every later question.
func (m *model) dropRefused(req *llm.Request, err error) bool {
	e, answered := errors.AsType[*ServerError](err)
	if !answered || e.busy() {
		// The caller's budget leaves reasoning out, so that may have taken the room for the reply.
		return errors.Is(err, errOutOfTokens) && dropReasoning(req)
	}
	if req.Temperature != nil && e.Mentions("temperature") {
		req.Temperature = nil
		m.refusesTemperature.Store(true)
		return true
	}
	if (e.tooLong() || e.Mentions("reasoning", "thinking", "signature", "extra_content", "encrypted")) && dropReasoning(req) {
		return true
	}
	return e.refusesImage() && dropImages(req)
}

// Mentions is true if the server's message holds one of the words, which are in lower case.
func (e *ServerError) Mentions(words ...string) bool {
	message := strings.ToLower(e.Message)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(message, word) })
}

// tooLong knows how OpenAI and its imitators, Anthropic and Gemini refuse a prompt past the window.
// LM Studio does so inside the stream, with no status.
func (e *ServerError) tooLong() bool {
	return e.Status == http.StatusBadRequest && e.Mentions("context", "prompt is too long", "input token count", "input tokens exceed") ||
		e.Mentions("n_ctx", "tokens to keep from the initial prompt", "context length of only")
}

// windowWording is what stands before the window in those refusals.
var windowWording = lazy.Regexp(`(?i)(?:maximum context length (?:is|of)|context length of only|available context size|n_ctx|` +
	`configured limit of|tokens >|number of tokens allowed)[ :(]*(\d[\d,]{2,})`)

// windowIn returns the context window that a refusal names, or zero.
func windowIn(err error) int {
	e, answered := errors.AsType[*ServerError](err)
	if !answered || !e.tooLong() {
		return 0
	}
	match := windowWording().FindStringSubmatch(e.Message)
	if match == nil {
		return 0
	}
	window, _ := strconv.Atoi(strings.ReplaceAll(match[1], ",", ""))
	return window
}

func (e *ServerError) refusesImage() bool {
	return e.Status == http.StatusRequestEntityTooLarge || e.Mentions("image", "multimodal")
}

func dropReasoning(req *llm.Request) (dropped bool) {
	req.Messages = slices.Clone(req.Messages)
	for i := range req.Messages {
		dropped = dropped || len(req.Messages[i].Opaque) > 0
		req.Messages[i].Opaque = nil
	}
	return dropped
}

// dropImages keeps those that the user has just attached, since the question is about them.
func dropImages(req *llm.Request) (dropped bool) {
	req.Messages = slices.Clone(req.Messages)
	for i := range req.Messages {
		m := &req.Messages[i]
		if justAttached := i == len(req.Messages)-1 && m.Role == llm.RoleUser; len(m.Images) > 0 && !justAttached {
			m.Text, m.Images, dropped = m.Text+imageLeftOut, nil, true
		}
	}
	return dropped
}
