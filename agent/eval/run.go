package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"scaup/agent"
	"scaup/display"
	"scaup/internal/duck"
	"scaup/internal/session"
	"scaup/internal/sys/folder"
	"scaup/internal/table"
)

const (
	maxRows = 100_000
	// maxFailedRequests in a row mean that the server is down, which says nothing about the model.
	maxFailedRequests = 3
)

// Runner asks questions of the agent that Builder makes from Options.
type Runner struct {
	Builder *agent.Builder
	Options agent.Options
	Methods []Method
	// Earlier holds outcomes that stand, so that their questions are not asked of the same model again.
	Earlier []Outcome

	home   session.Home
	tap    tap
	failed int
}

// Run reports each outcome as it comes. It takes a database and a method at a time, which suits prompt caches.
func (r *Runner) Run(ctx context.Context, databases []Database, report func(Outcome) error) error {
	// Sessions in a home of their own neither read the user's global memory nor add to it.
	held, err := folder.Temp("", "eval")
	if err != nil {
		return err
	}
	defer func() { _ = held.Remove() }()
	r.home = session.Home(held.Dir)
	r.Builder.OpenModel = r.tap.around(r.Builder.OpenModel)

	// A fault in the last database should not show only after hours.
	golds := make([][][]*table.Table, len(databases))
	for i, d := range databases {
		if golds[i], err = r.goldResults(ctx, d); err != nil {
			return err
		}
	}
	for i, d := range databases {
		r.Builder.Dir = d.dir
		for _, method := range r.Methods {
			for j, q := range d.Questions {
				o := Outcome{Version: outcomeVersion, Database: d.Name, ID: q.ID, Method: method}
				if err := r.withSession(ctx, d, func(s *session.Session) error { return r.score(ctx, s, d, q, golds[i][j], &o) }); err != nil {
					return err
				}
				if err := report(o); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// withSession lends fn a fresh session, so that no question sees what an earlier one said or saved.
func (r *Runner) withSession(ctx context.Context, d Database, fn func(*session.Session) error) error {
	s, err := r.home.New()
	if err != nil {
		return err
	}
	if err = d.load(ctx, s.DB); err == nil {
		err = fn(s)
	}
	return errors.Join(err, s.Close())
}

func (r *Runner) goldResults(ctx context.Context, d Database) ([][]*table.Table, error) {
	results := make([][]*table.Table, len(d.Questions))
	return results, r.withSession(ctx, d, func(s *session.Session) error {
		for i, q := range d.Questions {
			for _, sql := range q.GoldSQL {
				table, err := allRows(ctx, s.DB, sql)
				if err != nil {
					return fmt.Errorf("%s, question %s: its gold SQL fails: %w", d.Name, q.ID, err)
				}
				results[i] = append(results[i], table)
			}
		}
		return nil
	})
}

// score fills in o. What the model gets wrong is part of the outcome; an error ends the run.
func (r *Runner) score(ctx context.Context, s *session.Session, d Database, q Question, gold []*table.Table, o *Outcome) error {
	r.Options.Session = s
	a, err := r.Builder.Build(r.Options)
	if err != nil {
		return err
	}
	a.Profile.Prompt = strings.TrimSpace(a.Profile.Prompt + "\n\n" + d.notes.Glossary)
	a.Profile.Memory.Extract = new(false)
	model, err := a.Model(ctx)
	if err != nil {
		return err
	}
	if _, err := a.Rules(); err != nil {
		return err
	}
	o.Model = model.Info().Name
	if i := slices.IndexFunc(r.Earlier, o.settledBy); i >= 0 {
		*o = r.Earlier[i]
		o.Resumed = true
		return nil
	}
	r.tap.start(o)

	began := time.Now()
	if o.Method == Agent {
		err = askAgent(ctx, a, q.Text, o)
	} else {
		err = askBaseline(ctx, a, s.DB, q.Text, o)
	}
	o.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	var got *table.Table
	if err == nil {
		got, err = allRows(ctx, s.DB, o.SQL)
	}
	if err != nil {
		o.Error = err.Error()
	} else {
		o.Correct = slices.ContainsFunc(gold, func(want *table.Table) bool { return matches(got, want) })
	}
	o.RequestFailed = r.tap.failure != nil
	if r.failed++; !o.RequestFailed {
		r.failed = 0
	}
	if r.failed == maxFailedRequests {
		return fmt.Errorf("stopped, as the model's server failed on %d questions in a row: %w", r.failed, r.tap.failure)
	}
	return ctx.Err()
}

// allRows holds gold SQL to the guard too, since a set of questions may come from anywhere.
func allRows(ctx context.Context, db *duck.DB, sql string) (*table.Table, error) {
	result, err := db.Guarded(ctx, sql, maxRows)
	if err != nil {
		return nil, err
	}
	if !result.Exact || result.Rows > maxRows {
		return nil, fmt.Errorf("results of more than %s are not compared", display.Count(maxRows, "row"))
	}
	return result.Table, nil
}
