package llm

import (
	"cmp"
	"strconv"
	"strings"

	"scaup/internal/text/lazy"
)

// Size says how much can be asked of a model. The agent's prompt, tools and limits follow it.
type Size string

// The sizes. Medium is any model that is known to be neither of the others.
const (
	Small  Size = "small"
	Medium Size = "medium"
	Large  Size = "large"
)

const (
	// DefaultContextTokens is the window assumed for a model on this machine of which nothing is known.
	DefaultContextTokens = 16384
	// hostedContextTokens is the same for one elsewhere. A server with less says so in an error.
	hostedContextTokens = 128_000
	// ThinkingTokens is the room for a reply where the window allows. Current models think inside it.
	ThinkingTokens = 32_000

	leastLargeWindow    = 32_000
	mostSmallParameters = 13e9
)

// families gives the tokens that a request may hold, for servers that do not say. The first match counts.
// Past 272,000 OpenAI charges more or refuses, and past 200,000 so do some hosts of Claude.
var families = []struct {
	prefix string
	window int
}{
	{"gpt-3.5", 16_385}, {"gpt-35", 16_385}, {"gpt-4.1", 1_000_000}, {"gpt-4o", 128_000}, {"chatgpt-4o", 128_000},
	{"gpt-4-32k", 32_768}, {"gpt-4-0613", 8192}, {"gpt-4", 128_000},
	{"gpt-5", 272_000}, {"gpt-6", 272_000},
	{"o1-mini", 128_000}, {"o1", 200_000}, {"o3", 200_000}, {"o4", 200_000},
	{"claude-", 200_000}, {"gemini-", 1_048_576},
}

// BareName is a model's name without the prefix of a gateway or a cloud, as in openai/gpt-6-sol or us.anthropic.claude-opus-5.
func BareName(model string) string {
	name := strings.ToLower(model[strings.LastIndex(model, "/")+1:])
	for _, vendor := range []string{"anthropic.", "openai.", "ft:"} {
		if _, rest, found := strings.Cut(name, vendor); found {
			return rest
		}
	}
	return name
}

// FamilyWindow is the window of a model whose family is known by its name, or zero.
func FamilyWindow(model string) int {
	name := BareName(model)
	for _, family := range families {
		if !strings.HasPrefix(name, family.prefix) {
			continue
		}
		if strings.Contains(name, "-chat") {
			return min(family.window, 128_000)
		}
		return family.window
	}
	return 0
}

// Info gives the model's limits. served is the window that its server reports, or zero.
func (c Config) Info(served int) Info {
	window := cmp.Or(c.MaxContextTokens, served, FamilyWindow(c.Model), c.assumedWindow())
	if served > 0 {
		window = min(window, served)
	}
	size := cmp.Or(c.Size, c.size(window))
	reserve, result := min(window/4, ThinkingTokens), min(window/8, 32_000)
	if size == Small {
		// On a CPU, reading a result of 2,000 tokens takes minutes.
		result = min(result, 1024)
	}
	if c.OutputReserve > 0 && c.OutputReserve < window {
		reserve = c.OutputReserve
	}
	return Info{
		Name:                  cmp.Or(c.Name, c.Model),
		ID:                    c.Model,
		Local:                 c.Local(),
		Size:                  size,
		ContextTokens:         window,
		OutputReserve:         reserve,
		MaxToolResultTokens:   cmp.Or(c.MaxToolResultTokens, result),
		MaxConcurrentRequests: cmp.Or(c.MaxConcurrentRequests, 4),
	}
}

func (c Config) assumedWindow() int {
	if c.Local() && (c.Provider == OpenAI || c.Provider == Ollama) {
		return DefaultContextTokens
	}
	return hostedContextTokens
}

// size looks at the parameters first, because a 3B model may well have a window of 128,000 tokens.
func (c Config) size(window int) Size {
	switch parameters := cmp.Or(c.Parameters, parametersInName(c.Model)); {
	case parameters > 0 && parameters <= mostSmallParameters:
		return Small
	case window >= leastLargeWindow:
		return Large
	default:
		return Medium
	}
}

var billions = lazy.Regexp(`(?i)(?:^|[-_:/ ])e?(\d+(?:\.\d+)?)b(?:$|[-_:. ])`)

// parametersInName reads names such as qwen3:4b and SmolLM3-3B-Q4_0.gguf. It gives zero for others.
func parametersInName(model string) float64 {
	match := billions().FindStringSubmatch(model)
	if match == nil {
		return 0
	}
	n, _ := strconv.ParseFloat(match[1], 64)
	return n * 1e9
}
