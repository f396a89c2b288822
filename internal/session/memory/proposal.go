package memory

import (
	"context"
	"fmt"
	"strings"
)

// Proposal is something that a model wants remembered. Data may have steered the model, so none of it is trusted.
type Proposal struct {
	Fact     string `json:"fact"`
	Category string `json:"category"`
	// Quote is where the user said so, if the user did.
	Quote string `json:"quote"`
	// Replaces is the id of the entry that this corrects.
	Replaces string `json:"replaces"`
}

// Remember stores a model's proposal. question is what the user typed. If the proposal rests on a
// sentence of it, that whole sentence is stored in place of the model's wording, as user-stated, and
// only then can a preference or a decision reach global memory.
func (m *Memory) Remember(ctx context.Context, p Proposal, question string) (Change, error) {
	e := p.entry(question)
	global := e.Origin == UserStated && e.outlivesSession() && !m.private.Load()
	old, err := m.corrected(e.Text, p.Replaces)
	if err != nil {
		return Change{}, err
	}
	if old != nil && !mayReplace(e, *old) {
		if p.Replaces != "" {
			return Change{}, fmt.Errorf("only the user's own words on the same subject can replace %s. Give them as quote, or leave replaces out", old.ID)
		}
		old = nil
	}
	if old != nil && isGlobal(old.ID) && !m.private.Load() {
		global, e.Category = true, old.Category
	}
	return m.put(ctx, e, global, old)
}

func (p Proposal) entry(question string) Entry {
	for _, claim := range []string{p.Quote, p.Fact} {
		if sentence := sentenceStating(claim, question); sentence != "" {
			return Entry{Text: sentence, Category: p.Category, Origin: UserStated}
		}
	}
	return Entry{Text: p.Fact, Category: p.Category, Origin: Derived}
}

// sentenceStating returns the user's sentence that holds every keyword of claim. A part of a sentence
// would not do: "use EUR" is a part of "never use EUR". Questions state nothing, and a sentence with
// a {{variable}} means something else in the next session.
func sentenceStating(claim, question string) string {
	wanted := keywords(claim)
	if len(wanted) == 0 {
		return ""
	}
	for _, sentence := range sentences(question) {
		asks := strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, "？")
		if !asks && !strings.Contains(sentence, "{{") && len(shared(wanted, keywords(sentence))) == len(wanted) {
			return sentence
		}
	}
	return ""
}

// mayReplace keeps a model from erasing what the user said or pinned, unless the user has just spoken of it.
func mayReplace(e, old Entry) bool {
	if old.Origin == Derived && !isGlobal(old.ID) {
		return true
	}
	return e.Origin == UserStated && len(shared(keywords(e.Text), keywords(old.Text))) > 0
}
