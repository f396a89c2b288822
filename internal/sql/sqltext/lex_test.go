package sqltext

import (
	"slices"
	"strings"
	"testing"
)

func TestTokens(t *testing.T) {
	for sql, want := range map[string]string{
		`'a;''b' "c;""d";`:            `'a;''b'|"c;""d"|;`,
		`E'\';' e'\\' ';'`:            `E'\';'|e'\\'|';'`,
		`'\' ;`:                       `'\'|;`,
		"a -- ; 'x\n/* /* ; */ ' */b": `a|b`,
		`$$;$$ $t$ $$ $t$ $v $1 a$b`:  `$$;$$|$t$ $$ $t$|$v|$|1|a$b`,
		`1_000 1.5e-3 .5 1e t.x`:      `1_000|1.5e-3|.5|1|e|t|.|x`,
		"größe\u00a0<<\u200b名":        `größe|<|<|名`,
		`'never; closed`:              `'never; closed`,
	} {
		var texts []string
		for _, token := range Tokens(sql) {
			texts = append(texts, token.Text)
		}
		if got := strings.Join(texts, "|"); got != want {
			t.Errorf("%s: %s, want %s", sql, got, want)
		}
	}
}

func TestSubqueryClosesWhateverEndsTheQuery(t *testing.T) {
	if got := Subquery("/* a */ SELECT ';' ;; -- b"); got != "(SELECT ';')" {
		t.Error(got)
	}
}

func TestVariablesAreListedOnce(t *testing.T) {
	if got := Variables("SELECT $a, '$b', $c + $a -- $d"); !slices.Equal(got, []string{"a", "c"}) {
		t.Error(got)
	}
}

// FuzzQuoting checks that any text stays one token once quoted, and that lexing any text advances.
func FuzzQuoting(f *testing.F) {
	for _, seed := range []string{`a"b'c`, `\'; --`, "$x$", "/*", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tokens := Tokens(Ident(text) + " " + Literal(text))
		if len(tokens) != 2 || tokens[0].Name() != text || tokens[1].Kind != String || tokens[1].Open {
			t.Errorf("%+v", tokens)
		}
		for _, token := range Tokens(text) {
			if token.End <= token.Start || text[token.Start:token.End] != token.Text {
				t.Errorf("%+v", token)
			}
		}
	})
}
