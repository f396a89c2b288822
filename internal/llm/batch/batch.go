// Package batch answers many prompts, as llm() in SQL needs: several at a time, each only once, up to a cap.
package batch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"scaup/internal/llm"
)

// An answer goes into a column, where a greeting or an explanation would spoil it.
const system = "Reply with the answer alone: no preamble, no explanation, no Markdown."

const maxCacheBytes = 64 << 20

// Connect gives the model to ask, and the most requests that may be made before the next Reset.
type Connect func(context.Context) (model llm.Model, maxCalls int, err error)

// Asker keeps its answers for as long as it lives. It is safe for concurrent use.
type Asker struct {
	connect Connect

	// mu lets one batch run at a time, so that the cap and the limit on concurrent requests hold over all.
	mu         sync.Mutex
	model      llm.Model
	maxCalls   int
	calls      int
	cache      map[key]string
	cacheBytes int
}

type key [sha256.Size]byte

// New returns an Asker that connects at its first prompt.
func New(connect Connect) *Asker { return &Asker{connect: connect, cache: map[key]string{}} }

// Reset starts a new count of requests, and has the model chosen afresh.
// It returns the last count, and the name of the model that was asked.
func (a *Asker) Reset() (calls int, model string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.model != nil {
		calls, model = a.calls, a.model.Info().Name
	}
	a.model, a.calls = nil, 0
	return calls, model
}

// Ask returns an answer for each prompt; that of a blank one is empty. If the prompts would pass the cap
// it sends none of them. Answers that came before an error or an interrupt are kept.
func (a *Asker) Ask(ctx context.Context, prompts []string) (answers []string, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.model == nil {
		if a.model, a.maxCalls, err = a.connect(ctx); err != nil {
			a.model = nil
			return nil, err
		}
	}
	if a.cacheBytes > maxCacheBytes {
		a.cache, a.cacheBytes = map[key]string{}, 0
	}
	missing := a.missing(prompts)
	if needed := a.calls + len(missing); needed > a.maxCalls {
		return nil, fmt.Errorf("llm() needs at least %d requests, and a cell may make %d. "+
			"Put a LIMIT in a subquery beneath it, or raise max_llm_calls in the profile", needed, a.maxCalls)
	}
	if err := a.fetch(ctx, missing); err != nil {
		return nil, err
	}
	answers = make([]string, len(prompts))
	for i, prompt := range prompts {
		answers[i] = a.cache[a.key(prompt)]
	}
	return answers, nil
}

func (a *Asker) key(prompt string) key {
	info := a.model.Info()
	return sha256.Sum256([]byte(info.Name + "\x00" + info.ID + "\x00" + prompt))
}

func (a *Asker) missing(prompts []string) (missing []string) {
	listed := map[string]bool{}
	for _, prompt := range prompts {
		if _, cached := a.cache[a.key(prompt)]; !cached && !listed[prompt] && strings.TrimSpace(prompt) != "" {
			missing, listed[prompt] = append(missing, prompt), true
		}
	}
	return missing
}

func (a *Asker) fetch(ctx context.Context, prompts []string) error {
	answers := make([]string, len(prompts))
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(a.model.Info().MaxConcurrentRequests)
	for i, prompt := range prompts {
		requests.Go(func() (err error) {
			if err := ctx.Err(); err != nil {
				return err
			}
			answers[i], err = llm.Complete(ctx, a.model, system, prompt)
			return err
		})
	}
	err := requests.Wait()
	for i, answer := range answers {
		if answer != "" {
			a.cache[a.key(prompts[i])] = answer
			a.calls, a.cacheBytes = a.calls+1, a.cacheBytes+len(answer)+sha256.Size
		}
	}
	return err
}
