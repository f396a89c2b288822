// Package textfile reads text files as editors on any system save them.
package textfile

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the text of a file, with LF line ends.
func Read(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return Decode(path, data)
}

// ReadUpTo is Read for a regular file of at most so many MiB.
func ReadUpTo(path string, mebibytes int64) (string, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > mebibytes<<20) {
		return "", fmt.Errorf("%s must be a text file of at most %d MiB", path, mebibytes)
	}
	return Read(path)
}

// Decode reads UTF-8, or UTF-16 with a byte-order mark. The name is for the error.
func Decode(name string, data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	text := string(decoded)
	if err != nil {
		return "", fmt.Errorf("%s, line %d: the text is not UTF-8. Save the file as UTF-8", name, 1+strings.Count(text, "\n"))
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}
