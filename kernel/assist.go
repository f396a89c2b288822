package kernel

import (
	"context"
	"unicode/utf8"
)

// codeAtCursor is the content of the requests that help with editing. Its cursor counts code points.
type codeAtCursor struct {
	Code   string `json:"code"`
	Cursor *int   `json:"cursor_pos"`
}

func (c codeAtCursor) byteCursor() int {
	if c.Cursor == nil {
		return len(c.Code)
	}
	remaining := *c.Cursor
	for offset := range c.Code {
		if remaining <= 0 {
			return offset
		}
		remaining--
	}
	return len(c.Code)
}

func (k *Kernel) complete(ctx context.Context, r *request) (object, error) {
	var at codeAtCursor
	if err := r.decode(&at); err != nil {
		return nil, err
	}
	cursor := at.byteCursor()
	completion := k.handler.Complete(ctx, at.Code, cursor)
	if len(completion.Matches) == 0 {
		completion.Start, completion.End = cursor, cursor
	}
	start := utf8.RuneCountInString(at.Code[:completion.Start])
	end := utf8.RuneCountInString(at.Code[:completion.End])
	texts, kinds := []string{}, []object{}
	for _, match := range completion.Matches {
		texts = append(texts, match.Text)
		kinds = append(kinds, object{"text": match.Text, "type": match.Kind, "start": start, "end": end})
	}
	return object{
		"matches": texts, "cursor_start": start, "cursor_end": end,
		"metadata": object{"_jupyter_types_experimental": kinds},
	}, nil
}

func (k *Kernel) inspect(ctx context.Context, r *request) (object, error) {
	var at codeAtCursor
	if err := r.decode(&at); err != nil {
		return nil, err
	}
	bundle, found := k.handler.Inspect(ctx, at.Code, at.byteCursor())
	reply := bundle.content()
	reply["found"] = found
	return reply, nil
}

func (k *Kernel) isComplete(_ context.Context, r *request) (object, error) {
	var at codeAtCursor
	if err := r.decode(&at); err != nil {
		return nil, err
	}
	if k.handler.IsComplete(at.Code) {
		return object{"status": "complete"}, nil
	}
	return object{"status": "incomplete", "indent": ""}, nil
}
