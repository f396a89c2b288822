package agent

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"scaup/internal/answer"
	"scaup/internal/duck"
	"scaup/internal/llm"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/text/lazy"
)

var (
	fencedSQL    = lazy.Regexp("(?is)```(?:sql|duckdb) *\n(.*?)```")
	sqlArgument  = lazy.Regexp(`(?s)query_sql.*?"sql": *("(?:\\.|[^"\\])*")`)
	sqlParagraph = lazy.Regexp("(?ms)^((?:SELECT|WITH)\\s.*?)(?:;|\n *\n|\n```|\\z)")
)

// FencedSQL returns the last block of SQL in a reply, or "".
func FencedSQL(text string) string { return lastMatch(fencedSQL(), text) }

func lastMatch(form *regexp.Regexp, text string) string {
	matches := form.FindAllStringSubmatch(text, -1)
	if matches == nil {
		return ""
	}
	return strings.TrimSpace(matches[len(matches)-1][1])
}

// queryInText returns the query that a reply gives in place of a call, or "". Small models do that in
// any round and any form. From a large or hosted one, SQL is more likely the answer itself.
func (l *loop) queryInText(ctx context.Context, text string) string {
	sql := FencedSQL(text)
	if l.info.Size == llm.Large || l.info.Size == llm.Medium && !l.info.Local {
		if l.rounds > 0 || sql == "" || l.DB.Guard(ctx, sql) != nil {
			return ""
		}
		return sql
	}
	if sql == "" {
		sql = gjson.Parse(lastMatch(sqlArgument(), text)).String()
	}
	marked := sql != ""
	if !marked {
		sql = lastMatch(sqlParagraph(), text)
	}
	hasRows := slices.ContainsFunc(l.Evidence.Queries(), func(q answer.Query) bool { return q.Rows > 0 })
	if sql == "" || hasRows || l.alreadyTried(sql) {
		return ""
	}
	if err := l.DB.Guard(ctx, sql); err != nil && (!marked || !isMiswritten(sql, err)) {
		return ""
	}
	return sql
}

// isMiswritten tells a query that the model can correct from SQL that the guard would never let it run.
func isMiswritten(query string, refusal error) bool {
	s := sql.Analyze(query)
	failure, _ := errors.AsType[*duck.Error](refusal)
	return s.Begins("SELECT", "WITH") && (failure != nil && failure.Kind == "Parser" || len(s.Split()) > 1)
}

// alreadyTried is true if sql has run in this turn, or has failed twice.
func (l *loop) alreadyTried(sql string) bool {
	words := func(sql string) []string { return strings.Fields(sqltext.Trim(sql)) }
	failures := 0
	for i, m := range l.messages {
		for j, c := range m.ToolCalls {
			if !slices.Equal(words(gjson.Get(c.Arguments, "sql").String()), words(sql)) {
				continue
			}
			if failures++; !l.messages[i+1+j].IsError || failures == 2 {
				return true
			}
		}
	}
	return false
}
