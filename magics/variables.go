package magics

import (
	"context"

	"scaup/internal/text/words"
)

// expand replaces each {{name}} in text by that variable's text, and returns the variables that it used.
func (in *Interpreter) expand(ctx context.Context, text string) (expanded string, used map[string]string, err error) {
	used = map[string]string{}
	expanded, err = words.Expand(text, func(name string) (string, error) {
		variables, err := in.DB().Variables(ctx)
		if err != nil {
			return "", err
		}
		in.DB().NoteVariables(name)
		v, err := variables.Lookup(name)
		used[name] = v.Text
		return v.Text, err
	})
	return expanded, used, err
}

func (in *Interpreter) expandAll(ctx context.Context, texts []string) ([]string, error) {
	expanded := make([]string, len(texts))
	for i, text := range texts {
		var err error
		if expanded[i], _, err = in.expand(ctx, text); err != nil {
			return nil, err
		}
	}
	return expanded, nil
}
