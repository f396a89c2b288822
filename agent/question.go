package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"scaup/internal/duck"
	"scaup/internal/llm"
	"scaup/internal/profile/skill"
	"scaup/internal/session"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// Question is what the user asks, with what they have in front of them.
type Question struct {
	// Text has its {{variables}} filled in, Typed has not, and Variables holds the text of each.
	Text, Typed string
	Variables   map[string]string
	// Statements are those that the user has run since the last answer, oldest first.
	Statements []Statement
	// Attachments are ids of the session's objects. Those attached since the last turn come along unasked.
	Attachments []string
	Skills      []string
	// Votes is how many attempts are compared by their results. Below 2 there is no vote.
	Votes int
	// Fresh starts a new conversation. The record keeps the old one.
	Fresh bool
}

// Statement is SQL that the user ran in the notebook.
type Statement struct {
	SQL string
	// Name is the table that its result was stored as, if any.
	Name string
	// Columns is nil unless it returned rows.
	Columns []table.Column
	Err     error
}

// message is the user's turn: what the model needs for this question alone, then the date and the question.
// All but the user's own words take a fixed share of room.
func (t *Turn) message(ctx context.Context, q Question, room int, schemaIsWhole bool) (llm.Message, error) {
	m := llm.Message{Role: llm.RoleUser}
	var parts []string
	add := func(heading, data string) {
		if data != "" {
			parts = append(parts, heading+"\n"+AsData(data))
		}
	}
	if !schemaIsWhole {
		tables, err := t.Catalog.Relevant(ctx, t.topic(q), schemaTokens(t.Model.Info(), room))
		if err != nil {
			return m, err
		}
		add("Tables that may matter:", tables)
	}
	if t.agent.parent == nil {
		parts = append(parts, t.recollection(q, room/8))
		add("Variables, which SQL reads as $name:", clip(t.variables(ctx), room/16))
		if t.Model.Info().Size == llm.Small && !aboutStatements(q) {
			add(`If the question says "this", it means the user's last result:`, t.lastResult(ctx, q.Statements, room/16))
		} else {
			add("The user has just run this SQL:", t.statements(ctx, q.Statements, min(room/5, maxStatementTokens)))
		}
	}
	add("These are out of date. If you use one, say so in the answer:", clip(t.outdated(), room/16))
	if t.continues(q) && t.agent.stale() {
		parts = append(parts, "The data may have changed since the results above. Query again before you quote one.")
	}
	attached := t.attachments(q)
	for _, id := range attached {
		text, images, err := t.Session.Present(id, room/3/len(attached))
		if err != nil {
			return m, err
		}
		m.Images = append(m.Images, images...)
		add("The user has attached:", text)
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

// continues is true if the model is sent earlier turns along with q.
func (t *Turn) continues(q Question) bool {
	return t.agent.parent == nil && !q.Fresh && len(t.Session.Turns()) > 0
}

func (t *Turn) attachments(q Question) []string {
	ids := slices.Clone(q.Attachments)
	for _, o := range t.Session.Objects() {
		if t.agent.parent == nil && o.Kind == session.KindAttachment && !slices.Contains(ids, o.ID) && isNew(o, t.Session.Turns()) {
			ids = append(ids, o.ID)
		}
	}
	return ids
}

// isNew is true if no turn has begun since o was stored. Its time has only whole seconds, so within one the text decides.
func isNew(o session.Object, turns []session.Turn) bool {
	for _, turn := range slices.Backward(turns) {
		switch since := turn.Time.Sub(o.Created); {
		case since < 0:
			return true
		case since >= time.Second || len(turn.Messages) > 0 && strings.Contains(turn.Messages[0].Text, o.String()):
			return false
		}
	}
	return true
}

// SkillText is a skill as the model is given it.
func SkillText(s skill.Skill) string {
	text := "Follow the skill " + s.Name + ":\n" + s.Body
	if files := s.Files(); len(files) > 0 {
		text += "\n\nuse_skill reads its files: " + strings.Join(files, ", ")
	}
	return text
}

// topic is the text by which tables are chosen. A follow-up may name none, so the last statement and question count too.
func (t *Turn) topic(q Question) string {
	const topicTokens = 300
	topic := clip(q.Text, topicTokens)
	if n := len(q.Statements); n > 0 {
		topic += " " + clip(q.Statements[n-1].SQL, topicTokens)
	}
	if turns := t.Session.Turns(); t.continues(q) {
		topic += " " + clip(turns[len(turns)-1].Question, topicTokens)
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

func (t *Turn) outdated() string {
	var lines []string
	for _, outdated := range t.DB.Lineage().Outdated() {
		lines = append(lines, outdated.String())
	}
	return strings.Join(lines, "\n")
}

const (
	maxStatements      = 5
	maxStatementTokens = 1500
)

// aboutStatements is true if a question may need the text of the user's SQL. A small model is shown it only
// then, because it runs a query that it sees in place of writing the one that was asked for.
func aboutStatements(q Question) bool {
	if n := len(q.Statements); n > 0 && q.Statements[n-1].Err != nil {
		return true
	}
	words := strings.FieldsFunc(strings.ToLower(q.Text), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"sql", "query", "queries", "statement", "cell", "code"}, word)
	})
}

// lastResult names the newest result as a table, with its columns.
func (t *Turn) lastResult(ctx context.Context, all []Statement, budget int) string {
	for _, s := range slices.Backward(all) {
		if s.Name != "" {
			return "the table " + t.DB.Quote(ctx, s.Name)
		}
		if s.Err == nil && s.Columns != nil {
			return "the table " + duck.LastResult + " (" + clip(t.columns(ctx, s.Columns), budget) + ")"
		}
	}
	return ""
}

// statements gives the newest statements that fit in budget, each with what came of it.
func (t *Turn) statements(ctx context.Context, all []Statement, budget int) string {
	const briefTokens = 30
	var entries []string
	described := false
	for _, s := range slices.Backward(all[max(0, len(all)-maxStatements):]) {
		limit := budget * 2 / 3
		if s.Err == nil && s.Columns == nil {
			// It made or changed something, and the list of tables shows the outcome.
			limit = briefTokens
		}
		entry := clip(strings.TrimSpace(s.SQL), limit)
		switch {
		case s.Err != nil:
			entry += "\n-- It failed: " + clip(s.Err.Error(), budget/3)
		case s.Name != "":
			entry += "\n-- Its result is the table " + t.DB.Quote(ctx, s.Name) + "."
		case s.Columns != nil && !described:
			entry += "\n-- It gave the columns " + clip(t.columns(ctx, s.Columns), budget/3)
			described = true
		}
		if len(entries) > 0 && llm.EstimateTokens(strings.Join(entries, "")+entry) > budget {
			break
		}
		entries = append(entries, entry)
	}
	slices.Reverse(entries)
	return strings.Join(entries, "\n\n")
}

func (t *Turn) columns(ctx context.Context, columns []table.Column) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = t.DB.Quote(ctx, column.Name) + " " + column.Type
	}
	return strings.Join(parts, ", ")
}
