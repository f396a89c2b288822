package remote

import (
	"net/url"
	"strings"
	"testing"
)

func FuzzTokensCoverTheScript(f *testing.F) {
	f.Add("SELECT $a$ ; $a$, E'\\'', r'\\', `a``b`, [c] /* /* */ */ -- x\r# y\n/*! 1 */; BEGIN \"", uint16(0xffff))
	f.Fuzz(func(t *testing.T, script string, options uint16) {
		next := func() bool { options >>= 1; return options&1 == 1 }
		syntax := Syntax{
			Backslash: next(), EscapeStrings: next(), RawStrings: next(), DollarQuotes: next(), Backticks: next(),
			Brackets: next(), NestedComments: next(), MySQLComments: next(), ReturnEndsComment: next(),
		}
		end := 0
		for _, token := range syntax.tokens(script) {
			if token.start < end || token.text == "" || script[token.start:token.end()] != token.text {
				t.Fatalf("%+v is misplaced", token)
			}
			end = token.end()
		}
		dialect := Dialect{Syntax: syntax}
		if statements := dialect.Split(script); len(statements) > 1 && dialect.IsQuery(script) {
			t.Errorf("%q pass as one query", statements)
		}
	})
}

func FuzzAPasswordIsReadWholeAndHidden(f *testing.F) {
	f.Add("s3cret/p@ss?#;", ":5432/shop?sslmode=require")
	f.Fuzz(func(t *testing.T, password, rest string) {
		escaped := strings.ReplaceAll(url.QueryEscape("Zq"+password), "+", "%20")
		text := "postgresql://ana:" + escaped + "@db" + rest
		if strings.Contains(HideSecrets(text), "ana:"+escaped) {
			t.Errorf("%s is shown as %s", text, HideSecrets(text))
		}
		a, err := parseURL(text)
		if err == nil && !strings.ContainsAny(rest, "@=") && (a.User != "ana" || a.Password != "Zq"+password) {
			t.Errorf("%s is read as %+v", text, a)
		}
	})
}
