package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/llm"
	"scaup/internal/skill"
	"scaup/internal/sqltext"
)

// Question is what the user asks, with what they have in front of them.
type Question struct {
	// Text has its {{variables}} filled in, Typed has not, and Variables holds the text of each.
	Text, Typed string
	Variables   map[string]string
	// Cells are the SQL cells that have run since the last answer, oldest first.
	Cells       []Cell
	Attachments []Attachment
	Skills      []string
	// Votes is how many attempts are compared by their results. Below 2 there is no vote.
	Votes int
}

// Cell is a notebook cell that the user ran, with its error if it failed.
type Cell struct{ Source, Error string }

// Attachment is a document or a picture that comes with a question.
type Attachment struct {
	// Label names it, with the id by which tools can read more of it.
	Label string
	Text  string
	Image *Image
}

// message is the user's turn: what the model needs for this question alone, then the date and the question.
// All but the user's own words take a fixed share of room.
func (t *Turn) message(ctx context.Context, q Question, room int, schemaIsWhole bool) (llm.Message, error) {
	m := llm.Message{Role: llm.RoleUser}
	var parts []string
	add := func(heading, data string) {
		if data != "" {
			parts = append(parts, heading+"\n"+asData(data))
		}
	}
	if !schemaIsWhole {
		tables, err := t.Catalog.Relevant(ctx, t.topic(q), schemaTokens(room))
		if err != nil {
			return m, err
		}
		add("Tables that may matter:", tables)
	}
	if t.agent.parent == nil {
		parts = append(parts, t.recollection(q, room/8))
		add("Variables, which SQL reads as $name:", clip(t.variables(ctx), room/16))
		add("The user has just run these cells:", t.cells(ctx, q.Cells, min(room/5, maxCellTokens)))
	}
	for _, a := range q.Attachments {
		if a.Image != nil {
			m.Images = append(m.Images, *a.Image)
			parts = append(parts, "Attached: "+a.Label)
		}
		add("Attached: "+a.Label, clip(a.Text, room/3/len(q.Attachments)))
	}
	for _, name := range q.Skills {
		s, err := t.Skills.Get(name)
		if err != nil {
			return m, err
		}
		parts = append(parts, SkillText(s))
	}
	parts = append(parts, "Today is "+t.Now.Format("Monday, 2006-01-02")+".", q.Text)
	m.Text = strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
	return m, nil
}

// SkillText is a skill as the model is given it.
func SkillText(s skill.Skill) string {
	text := "Follow the skill " + s.Name + ":\n" + s.Body
	if files := s.Files(); len(files) > 0 {
		text += "\n\nuse_skill reads its files: " + strings.Join(files, ", ")
	}
	return text
}

// topic is the text by which tables are chosen. A follow-up may name none, so the last cell and question count too.
func (t *Turn) topic(q Question) string {
	topic := q.Text
	if n := len(q.Cells); n > 0 {
		topic += " " + clip(q.Cells[n-1].Source, 200)
	}
	if turns := t.Session.Turns(); len(turns) > 0 {
		topic += " " + turns[len(turns)-1].Question
	}
	return topic
}

func (t *Turn) recollection(q Question, budget int) string {
	return strings.TrimSpace(t.Session.Memory.Prompt(q.Text, min(budget, t.Profile.Memory.MaxTokens)))
}

func (t *Turn) variables(ctx context.Context) string {
	const valueTokens = 40
	variables, _ := t.DB.Variables(ctx) // Only an interrupt fails this, and the request meets that too.
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		v := variables[name]
		if v.Type == "VARCHAR" && !v.Null {
			v.Text = sqltext.Literal(v.Text)
		}
		lines = append(lines, fmt.Sprintf("$%s = %s", name, clip(v.Text, valueTokens)))
	}
	return strings.Join(lines, "\n")
}

const (
	maxCells      = 5
	maxCellTokens = 1500
)

// cells gives the newest cells that fit in budget, and the columns of the last result.
func (t *Turn) cells(ctx context.Context, cells []Cell, budget int) string {
	var entries []string
	for _, c := range slices.Backward(cells[max(0, len(cells)-maxCells):]) {
		entry := clip(strings.TrimSpace(c.Source), budget*2/3)
		if c.Error != "" {
			entry += "\n-- It failed: " + clip(c.Error, budget/3)
		}
		if len(entries) > 0 && llm.EstimateTokens(strings.Join(entries, "")+entry) > budget {
			break
		}
		entries = append(entries, entry)
	}
	if len(entries) == 0 {
		return ""
	}
	slices.Reverse(entries)
	if last, err := t.Catalog.Find(ctx, duck.LastResult); err == nil && cells[len(cells)-1].Error == "" {
		columns := make([]string, len(last.Columns))
		for i, column := range last.Columns {
			columns[i] = t.DB.Quote(ctx, column.Name) + " " + column.Type
		}
		entries = append(entries, "-- The last result has the columns "+clip(strings.Join(columns, ", "), budget/4)+". SELECT * FROM _ reads it.")
	}
	return strings.Join(entries, "\n\n")
}
