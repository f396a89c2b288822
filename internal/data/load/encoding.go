package load

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func (f file) isUTF16() bool {
	return strings.HasPrefix(f.head, "\xff\xfe") || strings.HasPrefix(f.head, "\xfe\xff")
}

// openText decodes by the file's byte-order mark, or else by the named encoding. With neither, the bytes pass as they are.
func (f file) openText(ctx context.Context, named encoding.Encoding) (textBuffer, error) {
	input, err := f.open()
	if err != nil {
		return textBuffer{}, unreadable(f.name, err)
	}
	if named == nil && (f.isUTF16() || strings.HasPrefix(f.head, "\ufeff")) {
		named = encoding.Nop
	}
	if named != nil {
		input = readCloser{transform.NewReader(input, unicode.BOMOverride(named.NewDecoder())), input}
	}
	return textBuffer{ReadCloser: input, ctx: ctx}, nil
}

// textCheck returns a function that refuses decoded text which shows its encoding to be wrong.
func (f file) textCheck(ctx context.Context, named string) func(string) *refusal {
	return func(text string) *refusal {
		switch {
		case !utf8.ValidString(text):
			return &refusal{cause: "the text is not UTF-8", fix: f.encodingAdvice(ctx)}
		case named != "" && strings.ContainsRune(text, utf8.RuneError):
			return &refusal{cause: "the text is not " + named, fix: f.encodingAdvice(ctx)}
		}
		return nil
	}
}

// encodingAdvice names only encodings in which the start of the file can be read, so that following it gets further.
func (f file) encodingAdvice(ctx context.Context) string {
	var head []byte
	if input, err := f.open(); err == nil && ctx.Err() == nil {
		head, _ = io.ReadAll(io.LimitReader(input, 4<<20))
		if len(head) == 4<<20 {
			head = head[:bytes.LastIndexByte(head, '\n')+1]
		}
		_ = input.Close()
	}
	names := slices.DeleteFunc(strings.Fields("windows-1252 windows-1250 windows-1251 shift_jis gb18030 macintosh"), func(name string) bool {
		e, _ := htmlindex.Get(name)
		text, err := e.NewDecoder().Bytes(head)
		return err != nil || bytes.ContainsRune(text, utf8.RuneError)
	})
	return fmt.Sprintf("Name the file's encoding, such as --encoding %s, or set it with %%config encoding=%[1]s. It can be read as any of %s.", names[0], list(names))
}
