package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scaup/internal/text/lazy"
	"scaup/internal/text/suggest"
	"scaup/internal/text/words"
)

// options are the words of a tile or a table. They are read before values are filled in, so no value is ever a flag.
type options struct {
	plain []string
	flags map[string][]string
}

// parseOptions reads words and flags. A switch takes no value.
func parseOptions(text string, flags []string, switches ...string) (options, error) {
	o := options{flags: map[string][]string{}}
	all, err := splitWords(text)
	if err != nil {
		return o, err
	}
	isFlag := func(w words.Word) bool { return !w.Quoted && strings.HasPrefix(w.Text, "--") }
	for i := 0; i < len(all); i++ {
		name, value, joined := strings.Cut(all[i].Text, "=")
		switch known := slices.Concat(flags, switches); {
		case !isFlag(all[i]):
			o.plain = append(o.plain, all[i].Text)
			continue
		case !slices.Contains(known, name):
			return o, fmt.Errorf("there is no flag %s.%s", name, cmp.Or(suggest.Hint(name, known), " The flags are "+strings.Join(known, ", ")))
		case joined || slices.Contains(switches, name):
		case i+1 == len(all) || isFlag(all[i+1]):
			return o, fmt.Errorf("%s needs a value", name)
		default:
			i++
			value = all[i].Text
			// A list may have spaces after its commas.
			for ; strings.HasSuffix(value, ",") && i+1 < len(all) && !isFlag(all[i+1]); i++ {
				value += all[i+1].Text
			}
		}
		o.flags[name] = append(o.flags[name], value)
	}
	return o, nil
}

func (o options) has(flag string) bool { return len(o.flags[flag]) > 0 }

// value returns a flag's last value, or "".
func (o options) value(flag string) string {
	if values := o.flags[flag]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// wholePart matches a placeholder and a choice of rows, whose spaces and quotes are a formula's.
var wholePart = lazy.Regexp(`\{\{.*?\}\}|\[[^\[\]\n]*\]`)

// splitWords splits as a magic's line is split, but leaves each formula as it was typed.
func splitWords(text string) ([]words.Word, error) {
	var pairs []string
	masked := wholePart().ReplaceAllStringFunc(text, func(part string) string {
		mask := fmt.Sprintf("\uE000%d\uE001", len(pairs))
		pairs = append(pairs, mask, part)
		return mask
	})
	unmask := strings.NewReplacer(pairs...)
	var all []words.Word
	for line := range strings.Lines(masked) {
		for from := 0; ; {
			word, found, err := words.Next(line, from)
			if err != nil {
				return nil, errors.New(unmask.Replace(err.Error()))
			}
			if !found {
				break
			}
			word.Text = unmask.Replace(word.Text)
			all, from = append(all, word), word.End
		}
	}
	return all, nil
}
