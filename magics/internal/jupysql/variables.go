package jupysql

import (
	"errors"
	"strings"

	"scaup/internal/duck"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/text/words"
)

// MayUseVariables is a quick test of whether Bind could change sql.
func MayUseVariables(sql string) bool {
	return strings.Contains(sql, "{{") || strings.Contains(sql, "{%") || strings.Contains(strings.ReplaceAll(sql, "::", ""), ":")
}

// Bind turns JupySQL's {{name}} and :name in one statement into a bound value, a quoted name, or text
// inside the quotes that are already there. JupySQL pastes them; here no value can become SQL.
func Bind(statement string, variables duck.Variables) (string, error) {
	b := binder{sql.Analyze(statement), variables}
	return b.rewrite(b.replace)
}

// BindParameters is Bind for :name alone, in a statement that Jinja has already filled in.
func BindParameters(statement string, variables duck.Variables) string {
	b := binder{sql.Analyze(statement), variables}
	bound, _ := b.rewrite(b.parameter)
	return bound
}

func (b binder) rewrite(replace func(i int) (text string, length int, err error)) (string, error) {
	statement := b.Text
	var out strings.Builder
	done := 0
	for i := 0; i < len(b.Tokens()); {
		text, length, err := replace(i)
		if err != nil {
			return "", err
		}
		out.WriteString(statement[done:b.Token(i).Start] + text)
		i += length
		done = b.Token(i - 1).End
	}
	return out.String() + statement[done:], nil
}

type binder struct {
	*sql.Statement
	variables duck.Variables
}

// replace returns the text for the tokens from i on, and how many it stands for.
func (b binder) replace(i int) (text string, length int, err error) {
	switch t := b.Token(i); {
	case t.Kind == sqltext.Quoted || t.Kind == sqltext.String && t.Text[0] == '\'':
		text, err = words.Expand(t.Text, func(name string) (string, error) {
			v, err := b.variables.Lookup(name)
			return strings.ReplaceAll(v.Text, t.Text[:1], t.Text[:1]+t.Text[:1]), err
		})
		return text, 1, err
	case t.Is("{") && b.Token(i+1).Is("%"):
		return "", 0, errors.New("Jinja's {% ... %} runs only in Python. Put %%python on the cell's first line, above %%sql")
	case t.Is("{") && b.Token(i+1).Is("{") && b.Token(i+2).Kind == sqltext.Word && b.Token(i+3).Is("}") && b.Token(i+4).Is("}"):
		text, err = b.placeholder(i)
		return text, 5, err
	default:
		return b.parameter(i)
	}
}

func (b binder) parameter(i int) (text string, length int, err error) {
	if b.isNamedParameter(i) {
		return "$" + b.Token(i+1).Text, 2, nil
	}
	return b.Token(i).Text, 1, nil
}

func (b binder) placeholder(i int) (string, error) {
	name := b.Token(i + 2).Text
	v, err := b.variables.Lookup(name)
	if v.Type == "VARCHAR" && !v.Null && b.wantsName(i) {
		return sqltext.Name(v.Text), err
	}
	return " $" + name + " ", err
}

// wantsName tells FROM {{table}} and avg({{column}}) from region = {{region}}.
func (b binder) wantsName(i int) bool {
	previous := b.Token(i - 1)
	if previous.Is("FROM", "JOIN", "TABLE", "VIEW", "INTO", "UPDATE", "DESCRIBE", "SUMMARIZE", "AS", ".") {
		return true
	}
	for previous.Is(",") && b.Token(i-2).Is("}") {
		i -= len("{{x}},")
		previous = b.Token(i - 1)
	}
	compared := previous.Is("=", "<", ">", "LIKE", "ILIKE", "BETWEEN", "THEN", "ELSE", "LIMIT", "OFFSET") ||
		previous.Is("(") && b.Token(i-2).Is("IN", "VALUES") ||
		previous.Is("AND") && b.Token(i-len("{{x}}")-2).Is("BETWEEN")
	return !compared && b.Has("FROM")
}

// isNamedParameter tells :name from the colons of casts, slices, structs, lambdas and prefix aliases.
func (b binder) isNamedParameter(i int) bool {
	previous, colon, name := b.Token(i-1), b.Token(i), b.Token(i+1)
	if !colon.Is(":") || name.Kind != sqltext.Word || name.Start != colon.End {
		return false
	}
	if _, err := b.variables.Lookup(name.Text); err != nil {
		return false
	}
	return previous.Kind == sqltext.Symbol && !previous.Is(":", "[", "]", ")") || previous.Kind == sqltext.Word && previous.End < colon.Start
}
