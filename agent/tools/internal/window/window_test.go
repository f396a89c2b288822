package window

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"scaup/internal/llm"
)

func TestWindowsFitOverlapAndCoverEverything(t *testing.T) {
	label := regexp.MustCompile(`(?m)^\d+(, continued)?: |\n`)
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		var text strings.Builder
		for i := range random.IntN(600) {
			fmt.Fprint(&text, []string{"word ", "東京", "\n", "\n", fmt.Sprint(i), strings.Repeat("x1", random.IntN(2)*random.IntN(300))}[random.IntN(6)])
		}
		source, budget := Document(text.String()), 200+random.IntN(400)
		windows, err := Plan(t.Context(), source, budget)
		if err != nil {
			t.Fatal(err)
		}
		var whole, before string
		for _, w := range windows {
			part, err := w.Text(t.Context(), source)
			if err != nil || llm.EstimateTokens(part) > budget {
				t.Fatalf("seed %d: %d tokens of %d, %v", seed, llm.EstimateTokens(part), budget, err)
			}
			fresh := strings.SplitAfterN(part, "\n", w.Repeated+1)[w.Repeated]
			if fresh == "" || !strings.HasSuffix(before, strings.TrimSuffix(part, fresh)) {
				t.Fatalf("seed %d: %q does not follow %q", seed, part, before)
			}
			whole, before = whole+fresh, part
		}
		if label.ReplaceAllString(whole, "") != strings.ReplaceAll(text.String(), "\n", "") {
			t.Fatalf("seed %d: the windows do not add up to the text", seed)
		}
	}
}

func TestShortLinesOverlap(t *testing.T) {
	windows, err := Plan(t.Context(), Document(strings.Repeat("a line\n", 200)), 200)
	if err != nil || windows[1].First > windows[0].Last || windows[len(windows)-1].Last != 200 {
		t.Error(windows, err)
	}
}

func TestTooManyWindowsAreRefused(t *testing.T) {
	if _, err := Plan(t.Context(), Document(strings.Repeat("a line\n", 100_000)), 200); err == nil {
		t.Error("no error")
	}
}
