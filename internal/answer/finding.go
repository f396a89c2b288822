package answer

// FindingVersion is the version of a finding's JSON form.
const FindingVersion = 1

// FindingMIME is the type of a finding's JSON form.
const FindingMIME = "application/vnd.scaup.finding+json"

// Severities lists how much a finding can matter, from least to most.
var Severities = []string{"info", "low", "medium", "high", "critical"}

// Finding is an insight worth keeping.
type Finding struct {
	Version  int      `json:"version"`
	ID       string   `json:"id"`
	Content  string   `json:"content"`
	Severity string   `json:"severity"`
	Tags     []string `json:"tags"`
	// Source names what made the finding, such as promote_finding or analyze_data.
	Source string `json:"source"`
	// Queries are those that the finding rests on.
	Queries  []Query   `json:"queries"`
	Numbers  []Number  `json:"numbers,omitempty"`
	Names    []Mention `json:"names,omitempty"`
	Warnings []Warning `json:"warnings,omitempty"`
}

// Prose returns the content with its traced values.
func (f Finding) Prose() Prose {
	return Prose{Text: f.Content, Numbers: f.Numbers, Names: f.Names, Warnings: f.Warnings}
}
