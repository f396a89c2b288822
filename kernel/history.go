package kernel

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The oldest cells are forgotten past either limit, so that a kernel's memory stays flat.
const (
	maxHistoryEntries = 1000
	maxHistoryBytes   = 4 << 20
)

// historySession numbers the only session there is: history ends with the process.
const historySession = 1

type entry struct {
	line          int
	input, output string
}

type history struct {
	entries []entry
	bytes   int
}

func (h *history) add(e entry) {
	h.entries = append(h.entries, e)
	h.bytes += len(e.input) + len(e.output)
	for len(h.entries) > maxHistoryEntries || h.bytes > maxHistoryBytes {
		h.bytes -= len(h.entries[0].input) + len(h.entries[0].output)
		h.entries[0], h.entries = entry{}, h.entries[1:]
	}
}

type historyRequest struct {
	Access                  string `json:"hist_access_type"`
	Output, Unique          bool
	Session, Start, Stop, N int
	Pattern                 string
}

func (k *Kernel) searchHistory(_ context.Context, r *request) (object, error) {
	query := historyRequest{Pattern: "*", N: maxHistoryEntries}
	if err := r.decode(&query); err != nil {
		return nil, err
	}
	entries, err := query.pick(slices.Clone(k.history.entries))
	if err != nil {
		return nil, err
	}
	if query.Access != "range" && query.N >= 0 {
		entries = entries[max(0, len(entries)-query.N):]
	}
	rows := [][]any{}
	for _, e := range entries {
		var text any = e.input
		if query.Output {
			text = []string{e.input, e.output}
		}
		rows = append(rows, []any{historySession, e.line, text})
	}
	return object{"history": rows}, nil
}

func (q historyRequest) pick(entries []entry) ([]entry, error) {
	switch q.Access {
	case "tail":
		return entries, nil
	case "range":
		// Session 0 is the current one, whatever its number.
		current := q.Session == 0 || q.Session == historySession
		return slices.DeleteFunc(entries, func(e entry) bool {
			return !current || e.line < q.Start || (q.Stop > 0 && e.line >= q.Stop)
		}), nil
	case "search":
		return q.search(entries)
	default:
		return nil, fmt.Errorf("hist_access_type is %q, and must be tail, range or search", q.Access)
	}
}

func (q historyRequest) search(entries []entry) ([]entry, error) {
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	glob, err := regexp.Compile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(q.Pattern)) + "$")
	if err != nil {
		return nil, err
	}
	latest := map[string]int{}
	for _, e := range entries {
		latest[e.input] = e.line
	}
	return slices.DeleteFunc(entries, func(e entry) bool {
		return !glob.MatchString(e.input) || (q.Unique && latest[e.input] != e.line)
	}), nil
}
