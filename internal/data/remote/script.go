package remote

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
)

// lexemes finds quoted text, comments, words and semicolons. DuckDB's lexer would misread backticks and backslashes.
var lexemes = sync.OnceValue(func() map[bool]*regexp.Regexp {
	const rest = "|`[^`]*`" + `|--[^\n]*|/\*(?s:.*?)\*/|[$\w]+|;`
	return map[bool]*regexp.Regexp{
		false: regexp.MustCompile(`'[^']*'|"[^"]*"` + rest),
		true:  regexp.MustCompile(`\b[rR]'[^']*'|'(?s:[^'\\]|\\.)*'|"(?s:[^"\\]|\\.)*"` + rest),
	}
})

// Split parts a script into its statements.
func (d Dialect) Split(script string) []string {
	var statements []string
	start := 0
	add := func(end int) {
		if statement := strings.TrimSpace(script[start:end]); sqltext.Trim(statement) != "" {
			statements = append(statements, statement)
		}
		start = end + 1
	}
	for _, span := range lexemes()[d.Backslash].FindAllStringIndex(script, -1) {
		if script[span[0]] == ';' {
			add(span[0])
		}
	}
	add(len(script))
	return statements
}

// bind turns each $name into a parameter.
func (d Dialect) bind(sql string, variables duck.Variables) (q Query, err error) {
	q.SQL = lexemes()[d.Backslash].ReplaceAllStringFunc(sql, func(lexeme string) string {
		token := sqltext.Next(lexeme, 0)
		if token.Kind != sqltext.Variable || err != nil {
			return lexeme
		}
		var v duck.Variable
		if v, err = variables.Lookup(token.Name()); err != nil || v.Null {
			return "NULL"
		}
		arg, cast, known := d.parameterOf(v)
		if !known {
			err = fmt.Errorf("%s is a %s, which cannot be sent to %s. Use text, a number, a boolean, a date or a timestamp", lexeme, v.Type, d.Name)
		}
		marker := d.Marker(len(q.Args))
		q.Args = append(q.Args, arg)
		if cast != "" {
			return "CAST(" + marker + " AS " + cast + ")"
		}
		return marker
	})
	return q, err
}

// parameterOf sends what is not a bool or an integer as its text, with a cast that both dialects know.
func (d Dialect) parameterOf(v duck.Variable) (arg any, cast string, known bool) {
	switch {
	case v.Type == "VARCHAR":
		return v.Text, "", true
	case v.Type == "BOOLEAN":
		return v.Text == "true", "", true
	case strings.HasSuffix(v.Type, "INT") || strings.HasSuffix(v.Type, "INTEGER"):
		if n, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
			return n, "", true
		}
		return v.Text, "DECIMAL(38, 0)", true
	case v.Type == "TIMESTAMP":
		return v.Text, d.Timestamp, true
	case v.Type == "FLOAT":
		return v.Text, "DOUBLE", true
	default:
		return v.Text, v.Type, v.Type == "DOUBLE" || v.Type == "DATE" ||
			strings.HasPrefix(v.Type, "DECIMAL") && strings.HasSuffix(v.Type, ")")
	}
}

// QuoteName quotes a name unless it is a plain word.
func QuoteName(name, quote string) string {
	if word := sqltext.Next(name, 0); word.Kind == sqltext.Word && word.Text == name && !strings.ContainsFunc(name, func(r rune) bool { return r > 'z' || r == '$' }) {
		return name
	}
	return quote + strings.ReplaceAll(name, quote, quote+quote) + quote
}
