package workbook

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
)

// maxTokenBytes is far more than a cell can hold.
const maxTokenBytes = 1 << 20

// tag is one XML tag and the text before it. It is valid until the next is read.
type tag struct {
	before, name, attributes []byte // the name has no prefix
	opens, closes            bool   // both, for <c/>
}

func part(archive *zip.Reader, name string) *zip.File {
	i := slices.IndexFunc(archive.File, func(f *zip.File) bool { return strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), name) })
	if i < 0 {
		return nil
	}
	return archive.File[i]
}

// scan calls visit with each tag of a part, until it returns false. encoding/xml takes ten times as long over a sheet.
func scan(ctx context.Context, archive *zip.Reader, name string, visit func(*tag) bool) error {
	file := part(archive, name)
	if file == nil {
		return fmt.Errorf("it has no %s", name)
	}
	input, err := file.Open()
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	in, t, depth := bufio.NewReaderSize(input, maxTokenBytes), &tag{}, 0
	for n := 0; ; n++ {
		switch err := t.read(in); {
		case errors.Is(err, io.EOF) && depth == 0:
			return nil
		case err != nil:
			return fmt.Errorf("%s is broken: %w", name, err)
		case n%4096 == 0 && ctx.Err() != nil:
			return ctx.Err()
		case t.opens && !t.closes:
			depth++
		case t.closes && !t.opens:
			depth--
		}
		if !visit(t) {
			return nil
		}
	}
}

func (t *tag) read(in *bufio.Reader) error {
	data, _ := in.Peek(in.Buffered())
	length := t.parse(data)
	if length == 0 {
		var err error
		data, err = in.Peek(maxTokenBytes)
		if length = t.parse(data); length == 0 {
			return cmp.Or(err, bufio.ErrTooLong)
		}
	}
	if length < 0 {
		return errors.New("a tag is not closed")
	}
	_, err := in.Discard(length)
	return err
}

// parse returns the length of the first tag with the text before it: 0 if it is not whole, and -1 if it is broken.
func (t *tag) parse(data []byte) int {
	start := bytes.IndexByte(data, '<')
	if start < 0 || start+1 == len(data) {
		return 0
	}
	*t = tag{before: data[:start], closes: data[start+1] == '/'}
	if data[start+1] == '!' || data[start+1] == '?' {
		return t.parseSpecial(data, start)
	}
	name, i := start+1, start+2
	for ; i < len(data) && data[i] > ' ' && data[i] != '>' && data[i] != '/'; i++ {
		if data[i] == ':' {
			name = i + 1
		}
	}
	t.name, t.opens = bytes.TrimPrefix(data[name:i], []byte("/")), !t.closes
	var quote byte
	for end := i; end < len(data); end++ {
		switch c := data[end]; {
		case c > '>':
		case c == '<':
			return -1
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '>':
			t.attributes, t.closes = data[i:end], t.closes || data[end-1] == '/'
			return end + 1
		}
	}
	return 0
}

// parseSpecial reads a declaration, a comment or CDATA as a tag with no name.
func (t *tag) parseSpecial(data []byte, start int) int {
	rest, end := data[start:], ">"
	literal, isText := bytes.CutPrefix(rest, []byte("<![CDATA["))
	if isText {
		end = "]]>"
	} else if bytes.HasPrefix(rest, []byte("<!--")) {
		end = "-->"
	}
	length := bytes.Index(rest, []byte(end))
	if length < 0 {
		return 0
	}
	if isText {
		t.before = append(slices.Clone(t.before), html.EscapeString(string(literal[:length-len("<![CDATA[")]))...)
	}
	return start + length + len(end)
}

// each calls fn with the attributes as they are written, but for the prefixes of their names.
func (t *tag) each(fn func(name, value []byte)) {
	all, start, end := t.attributes, 0, 0
	for i := 0; i < len(all); i++ {
		switch c := all[i]; {
		case c == '"' || c == '\'':
			length := slices.Index(all[i+1:], c) // parse has found the quotes to be paired
			fn(all[start:end], all[i+1:i+1+length])
			i += 1 + length
		case c <= ' ' || c == '=' || c == ':':
		case i == end:
			end++
		default:
			start, end = i, i+1
		}
	}
}

func (t *tag) attribute(wanted string) (text string) {
	t.each(func(name, value []byte) {
		if string(name) == wanted {
			text = unescape(value)
		}
	})
	return text
}

func (t *tag) starts(name string) bool { return t.opens && string(t.name) == name }

func unescape(raw []byte) string {
	return html.UnescapeString(strings.ReplaceAll(strings.ToValidUTF8(string(raw), "\uFFFD"), "\r\n", "\n"))
}

func isTrue(text string) bool { return text == "1" || text == "true" }
