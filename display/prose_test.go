package display

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"scaup/internal/answer"
)

var hostileMarkdown = []string{
	"<script>alert(1)</script> <img src=x onerror=alert(1)>\n\n<iframe src=//evil.example>",
	"![a](http://evil.example/a.png) ![b][r] !\\\n[c](http://ok.example) \\![d](http://ok.example)\n\n[r]: http://evil.example/b.png",
	"[a](javascript:alert(1)) [b](JaVa&#83;cript:x) [c](data:text/html,x) [d](file:///etc/passwd) [e](//evil.example) <javascript:x>",
	`[a](http://ok.example/"onmouseover="x) [![b](http://evil.example/c)](http://ok.example)`,
	`from $7 to $9, $$x$$, \(y\), \\(y\\), \\[z\\], \input{/etc/passwd}, \begin{x}y\end{x}`,
	"`\\input{x}`{=latex} `a`{=html} `` `<img src=x>` ``\n\n```{=latex}\n\\input{x}\n```\n\n```\n\\end{verbatim}\\input{x}\n```",
	"| $7 | <b> |\n|-|-|\n| \\input{x} | ![a](http://evil.example) $9 |",
	"# h {onclick=x}\n\n&lt;img src=x&gt; &#36;7 and &#36;9 &#92;input{x}\n\n" + strings.Repeat("> - ", 5) + "deep",
	"\uE0000\uE001 &#xE000;0&#xE001;",
}

func TestHostileMarkdownStaysTextInHTML(t *testing.T) {
	tag := regexp.MustCompile(`<[^>]*>`)
	allowed := regexp.MustCompile(`^</?(div|p|h\d|ul|ol|li|blockquote|pre|code|em|strong|br|hr|table|thead|tr|th|td|a)( (style|class|start|rel|title)="[^"]*"| href="http://ok[^"]*")*>$`)
	for _, text := range hostileMarkdown {
		markup := Prose(answer.Prose{Text: text}, nil).Data["text/html"].(string)
		for _, found := range tag.FindAllString(markup, -1) {
			if !allowed.MatchString(found) {
				t.Errorf("%q gives %s", text, found)
			}
		}
		if !strings.HasPrefix(markup, "<div "+noMath) || strings.Contains(markup, "\n") {
			t.Errorf("%q is not one line that is closed to MathJax: %s", text, markup)
		}
	}
}

func runPandoc(t *testing.T, from, to, text string) string {
	t.Helper()
	if _, err := exec.LookPath("pandoc"); err != nil && os.Getenv("CI") == "" {
		t.Skip("SKIPPED: pandoc is not installed")
	}
	command := exec.CommandContext(t.Context(), "pandoc", "-f", from, "-t", to, "--wrap=none")
	command.Stdin = strings.NewReader(text)
	out, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestHostileMarkdownStaysTextInPandoc(t *testing.T) {
	const nbconvert = "markdown+tex_math_double_backslash"
	var all string
	for _, text := range hostileMarkdown {
		value := answer.Prose{Text: "a " + text, Names: []answer.Mention{{Text: text, Start: 2}}}
		for _, b := range []Bundle{Prose(answer.Prose{Text: text}, nil), Prose(value, nil), Finding(answer.Finding{Content: text, Tags: []string{text}})} {
			all += b.Data["text/markdown"].(string) + "\nnext\n\n"
		}
	}
	live := regexp.MustCompile(`"t":"(Raw\w+|Math|Image)".{0,80}|\["(javascript|data|file|//)[^"]*",""\]`)
	for _, dialect := range []string{nbconvert, "gfm"} {
		if found := live.FindAllString(runPandoc(t, dialect, "json", all), -1); found != nil {
			t.Errorf("%s reads %q", dialect, found)
		}
	}
	if latex := runPandoc(t, nbconvert, "latex", all); strings.Contains(latex, `\input`) {
		t.Errorf("TeX got through:\n%s", latex)
	}
}

func TestMarkdownKeepsItsStructure(t *testing.T) {
	b := Prose(answer.Prose{Text: "# Title\n\n**Bold**, *so* `a_b` [here](https://example.org/a)\nand on\\\nnext\n\n3. one\n   - two\n\n> quote\n\n| a | n |\n|-|-:|\n| x | 1 |"}, nil)
	for mime, wanted := range map[string][]string{
		"text/html":     {">Title</h1>", "<strong>Bold</strong>", "<code>a_b</code>", `href="https://example.org/a"`, "and on<br>next", `<ol start="3"`, `text-align:right">1</td>`},
		"text/markdown": {"# Title\n", "**Bold**, *so* `a_b` [here](https://example.org/a) and on  \nnext", "3. one\n", "   - two", "> quote", "| x "},
		"text/plain":    {"Title\n", "Bold, so a_b here (https://example.org/a)"},
	} {
		for _, want := range wanted {
			if got := b.Data[mime].(string); !strings.Contains(got, want) {
				t.Errorf("%s lacks %q:\n%s", mime, want, got)
			}
		}
	}
}

func TestUntracedNumbersAreMarkedInEveryForm(t *testing.T) {
	queries := []answer.Query{{ID: "q1", SQL: `SELECT "<a>"`}}
	for _, around := range []string{"@", "**@**", "`@`", "```\n@\n```", "# @", "| a |\n|-|\n| @ |", "[@](http://a.example)", "![@](x)"} {
		text := strings.Replace(around, "@", "12 or 99", 1)
		at := strings.Index(text, "12")
		numbers := []answer.Number{{Mention: answer.Mention{Text: "12", Start: at, Query: "q1", Row: 2, Column: "n", Value: "12.3"}, Traced: true}, {Mention: answer.Mention{Text: "99", Start: at + 6}}}
		whole, finding := answer.Answer{Prose: answer.Prose{Text: text, Numbers: numbers}, Queries: queries}, answer.Finding{Content: text, Numbers: numbers, Queries: queries}
		for _, b := range []Bundle{Answer(whole), Finding(finding)} {
			for _, mime := range []string{"text/html", "text/markdown", "text/plain"} {
				shown := regexp.MustCompile(`<[^>]*>|\\`).ReplaceAllString(b.Data[mime].(string), "")
				if !strings.Contains(shown, "12 or 99 [untraced]") {
					t.Errorf("%q in %s: %s", text, mime, shown)
				}
			}
			if hover := `title="q1, row 2, column n: 12.3&#10;SELECT &#34;&lt;a&gt;&#34;"`; !strings.Contains(b.Data["text/html"].(string), hover) {
				t.Errorf("%q has no hover: %s", text, b.Data["text/html"])
			}
		}
	}
}

func TestOnlyAFinishedAnswerCanBeFrozen(t *testing.T) {
	a := answer.Answer{Prose: answer.Prose{Text: "so far"}, Steps: []answer.Step{{Tool: "query_sql", Detail: "SELECT\n1"}}}
	if live := LiveAnswer(a); live.Data[answer.AnswerMIME] != nil || !strings.Contains(live.Data["text/plain"].(string), "query_sql · SELECT 1 · running") {
		t.Errorf("%v", live.Data)
	}
	if stopped := StoppedAnswer(a, "Interrupted"); stopped.Data[answer.AnswerMIME] != nil || strings.Contains(stopped.Data["text/plain"].(string), "so far") {
		t.Errorf("%v", stopped.Data)
	}
}

func TestEndlessNestingIsShownAsTyped(t *testing.T) {
	for _, unit := range []string{"[a](", "*a **a ", ">", "- ", "1. ", "*", "_a "} {
		half := strings.Repeat(unit, maxDelimiters)
		if markup := renderProse(answer.Prose{Text: half + "a" + half}, nil).html; !strings.Contains(markup, "<pre") {
			t.Errorf("%q was parsed", unit)
		}
	}
}
