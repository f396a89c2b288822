package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"scaup/internal/answer"
	"scaup/internal/session/store"
)

const findingPrefix = "f"

// Finding is a stored finding.
type Finding struct {
	answer.Finding
	Created time.Time `json:"created"`
}

// Key implements store.Keyed.
func (f Finding) Key() string { return f.ID }

// SQL returns the queries that the finding rests on.
func (f Finding) SQL() []string {
	queries := make([]string, len(f.Queries))
	for i, q := range f.Queries {
		queries[i] = q.SQL
	}
	return queries
}

// AddFinding stores a finding and returns it with its id. One with exactly the same content is
// updated instead: findings that are merely alike may differ in the number or place that matters.
func (s *Session) AddFinding(f answer.Finding) (answer.Finding, error) {
	stored, err := s.AddFindings([]answer.Finding{f})
	return stored[0], err
}

// AddFindings is AddFinding for several, all or none, in one write.
func (s *Session) AddFindings(findings []answer.Finding) ([]answer.Finding, error) {
	findings = slices.Clone(findings)
	for i := range findings {
		f := &findings[i]
		f.Version, f.Severity = store.Version, cmp.Or(f.Severity, answer.Severities[0])
		if strings.TrimSpace(f.Content) == "" {
			return findings, errors.New("a finding needs some text")
		}
		if err := checkSeverity(f.Severity); err != nil {
			return findings, err
		}
	}
	return findings, s.findings.Update(func(list *store.List[Finding]) error {
		byContent := map[string]int{}
		for i, old := range list.Items {
			byContent[old.Content] = i
		}
		for i := range findings {
			f := &findings[i]
			if at, known := byContent[f.Content]; known {
				f.ID = list.Items[at].ID
				list.Items[at].Finding = *f
				continue
			}
			f.ID, byContent[f.Content] = list.NextID(findingPrefix), len(list.Items)
			list.Items = append(list.Items, Finding{*f, now()})
		}
		return nil
	})
}

func checkSeverity(severity string) error {
	if !slices.Contains(answer.Severities, severity) {
		return fmt.Errorf("unknown severity %q: use %s", severity, strings.Join(answer.Severities, ", "))
	}
	return nil
}

// Findings returns every finding, oldest first. The caller may not change them.
func (s *Session) Findings() []Finding { return s.findings.Get().Items }

// SearchFindings returns the findings of a severity whose content or tags hold every word of text.
// An empty argument matches all.
func (s *Session) SearchFindings(severity, text string) ([]Finding, error) {
	if severity = strings.ToLower(severity); severity != "" {
		if err := checkSeverity(severity); err != nil {
			return nil, err
		}
	}
	wanted := strings.Fields(strings.ToLower(text))
	return slices.DeleteFunc(slices.Clone(s.Findings()), func(f Finding) bool {
		haystack := strings.ToLower(f.Content + " " + strings.Join(f.Tags, " "))
		lacks := func(word string) bool { return !strings.Contains(haystack, word) }
		return severity != "" && f.Severity != severity || slices.ContainsFunc(wanted, lacks)
	}), nil
}

// Finding returns the finding with that id.
func (s *Session) Finding(id string) (Finding, error) {
	list := s.findings.Get()
	if i := list.Index(id); i >= 0 {
		return list.Items[i], nil
	}
	return Finding{}, fmt.Errorf("there is no finding %q. %%findings lists the ids", id)
}

// DeleteFindings removes findings. If an id is unknown it removes none.
func (s *Session) DeleteFindings(ids ...string) error {
	for _, id := range ids {
		if _, err := s.Finding(id); err != nil {
			return err
		}
	}
	return s.findings.Update(func(list *store.List[Finding]) error {
		list.Delete(ids...)
		return nil
	})
}
