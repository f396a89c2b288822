package client

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"scaup/internal/llm"
)

const imageLeftOut = "\n(An image is left out here, because the server refused it. Say so if the answer depends on it.)"

// concede takes out of req what err says that the server will not have, and is false if there is nothing to take.
// Reasoning and images stay in a conversation, so refusing one would otherwise fail every later question.
func concede(req *llm.Request, err error) bool {
	e, answered := errors.AsType[*ServerError](err)
	if !answered || e.busy() {
		// The caller's budget leaves reasoning out, so that may have taken the room for the reply.
		return errors.Is(err, errOutOfTokens) && dropReasoning(req)
	}
	if req.Temperature != nil && e.mentions("temperature") {
		req.Temperature = nil
		return true
	}
	// Anthropic's signatures hold only while all that went before them is unchanged.
	if (e.tooLong() || e.mentions("reasoning", "thinking", "signature", "extra_content")) && dropReasoning(req) {
		return true
	}
	return e.refusesImage() && dropImages(req)
}

func (e *ServerError) mentions(words ...string) bool {
	message := strings.ToLower(e.Message)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(message, word) })
}

// tooLong knows how OpenAI and its imitators, Anthropic and Gemini refuse a prompt past the window.
func (e *ServerError) tooLong() bool {
	return e.Status == http.StatusBadRequest && e.mentions("context", "prompt is too long", "input token count")
}

func (e *ServerError) refusesImage() bool {
	return e.Status == http.StatusRequestEntityTooLarge || e.mentions("image", "multimodal")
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
