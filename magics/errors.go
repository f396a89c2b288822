package magics

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"scaup/internal/data/remote"
	"scaup/internal/duck"
	"scaup/internal/python"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/text/words"
)

// cellError is a failure as the user reads it.
type cellError struct {
	name, message string
	cause         error
}

func (e *cellError) Error() string { return e.message }
func (e *cellError) Unwrap() error { return e.cause }

// Name is the class of the error, which clients show before its message.
func (e *cellError) Name() string { return e.name }

// present turns a Go error, which is written to be wrapped, into sentences.
func present(err error) error {
	var failure *duck.Error
	var raised *python.Exception
	switch {
	case err == nil:
		return nil
	case errors.As(err, &raised):
		return err
	case errors.Is(err, context.Canceled):
		return &cellError{name: "Interrupted", message: "Interrupted.", cause: err}
	case errors.As(err, &failure):
		return &cellError{name: "SQLError", message: remote.HideSecrets(err.Error()), cause: err}
	default:
		return &cellError{name: "Error", message: asSentence(remote.HideSecrets(err.Error())), cause: err}
	}
}

// sentenceOpeners are first words that cannot be a name, whose case would matter.
var sentenceOpeners = []string{"a", "an", "the", "there", "this", "that", "no", "nothing", "cannot", "could", "it", "only"}

func asSentence(message string) string {
	if first, _, _ := strings.Cut(message, " "); slices.Contains(sentenceOpeners, first) {
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	// A closing stop would read as part of a path, a flag or a line to type.
	lastLine := message[strings.LastIndex(message, "\n")+1:]
	lastWord := lastLine[strings.LastIndex(lastLine, " ")+1:]
	if strings.Contains(lastLine, ". ") && !strings.HasPrefix(lastLine, "Usage:") && lastWord != "" &&
		!strings.ContainsFunc(lastWord, func(r rune) bool { return !unicode.IsLower(r) }) {
		message += "."
	}
	return message
}

// locate adds to DuckDB's error the cell's line, a caret and, for a mistyped magic or a file, a hint.
// In a file, any other error gets its line too.
func (in *Interpreter) locate(err error, cell string, s step, amongOthers bool) error {
	var failure *duck.Error
	if !errors.As(err, &failure) || s.magic != nil && s.magic.Name == "run" {
		if s.label.file == "" {
			return err
		}
		return fmt.Errorf("%w\n\n%s", present(err), firstLineOf(cell, s))
	}
	var details string
	if offset, found := offsetInCell(failure, s); found {
		details = "\n\n" + pointAt(cell, offset, s.label)
	} else if amongOthers || s.label.file != "" {
		details = "\n\n" + firstLineOf(cell, s)
	}
	if s.magic == nil || s.magic.Name == "sql" {
		statement := sql.Analyze(s.body)
		details += in.magicHint(failure, statement) + syntaxHint(failure, statement) + loadHint(failure, statement) + connectHint(failure)
	}
	if strings.Contains(failure.Message, "storage version") && strings.Contains(failure.Message, "v2.0.0") {
		details += "\n\nIf this session is from scaup 0.1.0, %session save NEW_NAME carries on in a copy that can hold it."
	}
	if failure.Invalidated() {
		details += "\n\nFinished cells are safe on disk. If the disk is full, free some space. Then run %session open NAME."
	}
	return fmt.Errorf("%w%s", err, details)
}

func firstLineOf(cell string, s step) string {
	first, _, _ := strings.Cut(cell[s.start:], "\n")
	return s.label.at(cell, s.start) + ": " + runewidth.Truncate(remote.HideSecrets(first), 2*caretMargin, "…")
}

// offsetInCell maps the error's position to the cell. What ran is a part of the step's body,
// perhaps inside other SQL, as with <<.
func offsetInCell(failure *duck.Error, s step) (int, bool) {
	if failure.Position < 0 {
		return 0, false
	}
	if at := strings.Index(s.body, failure.SQL); at >= 0 {
		return s.bodyStart + at + failure.Position, true
	}
	query := s.body
	if _, stored, ok := cutAssignment(query); ok {
		query = stored
	}
	query = sqltext.Trim(query)
	at := strings.LastIndex(failure.SQL, query)
	within := failure.Position - at
	return s.bodyStart + strings.LastIndex(s.body, query) + within, query != "" && at >= 0 && within >= 0 && within <= len(query)
}

// caretMargin is how many columns of a long line are shown on each side of the caret.
const caretMargin = 60

func pointAt(cell string, offset int, label lineLabel) string {
	for offset < len(cell) && !utf8.RuneStart(cell[offset]) {
		offset--
	}
	before := strings.ReplaceAll(cell[strings.LastIndex(cell[:offset], "\n")+1:offset], "\t", "    ")
	if label.file != "" {
		before = strings.ReplaceAll(before, "%sql ", "") // The file does not hold these.
	}
	after, _, _ := strings.Cut(cell[offset:], "\n")
	if excess := runewidth.StringWidth(before) - caretMargin; excess > 0 {
		before = runewidth.TruncateLeft(before, excess, "…")
	}
	before = label.at(cell, offset) + ": " + before
	return before + runewidth.Truncate(after, caretMargin, "…") + "\n" + strings.Repeat(" ", runewidth.StringWidth(before)) + "^"
}

// magicHint explains a line that starts like a magic and was read as modulo. The parser cannot tell the two apart.
func (in *Interpreter) magicHint(failure *duck.Error, s *sql.Statement) string {
	p := cellParser{magics: in.magics, cell: s.Text}
	tokens := s.Tokens()
	for i, t := range tokens {
		if i == 0 || !t.Is("%") || !strings.Contains(s.Text[tokens[i-1].End:t.Start], "\n") {
			continue
		}
		if name, _, _ := p.nameAt(t.Start); name != "" && (failure.Kind == "Parser" || strings.Contains(failure.Message, `column "`+name+`"`)) {
			return fmt.Sprintf("\n\nThis was read as modulo, because %v.", p.unknownMagic(name))
		}
	}
	return ""
}

var loadableExtensions = []string{".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".xlsx", ".arrow", ".feather"}

// loadHint points to %load when DuckDB's own reader may have failed on a file as people save them.
func loadHint(failure *duck.Error, s *sql.Statement) string {
	if failure.Kind == "Parser" || strings.Contains(failure.Message, "No files found") || s.Begins("COPY") {
		return ""
	}
	for _, path := range s.Reads(nil).Files {
		if slices.Contains(loadableExtensions, filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))) {
			return "\n\nIf the file has title rows, other separators, regional formats or another encoding, or is a workbook, try: %load " + words.Quote(path)
		}
	}
	return ""
}
