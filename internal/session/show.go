package session

import (
	"fmt"

	"scaup/display"
	"scaup/internal/answer"
)

const maxShownText = 200_000

// ShowObject returns the outputs that show an object, the main one last.
func (s *Session) ShowObject(idOrName string) ([]display.Bundle, error) {
	o, data, err := s.ReadObject(idOrName)
	switch {
	case err != nil:
		return nil, err
	case o.IsImage():
		return []display.Bundle{display.Image(o.MIME, data, o.String())}, nil
	case !o.IsText():
		return []display.Bundle{display.Note(fmt.Sprintf("%s is neither text nor an image. It is stored in %s/objects/%s", o, s.Dir(), o.ID))}, nil
	}
	var outputs []display.Bundle
	text := fmt.Sprintf("%.*s", maxShownText, data)
	if len(text) < len(data) {
		outputs = append(outputs, display.Note(fmt.Sprintf("Showing the first %s of %s.", display.Count(maxShownText, "character"), o)))
	}
	if o.MIME == "text/markdown" {
		return append(outputs, display.Prose(answer.Prose{Text: text}, nil)), nil
	}
	return append(outputs, display.Preformatted(text)), nil
}
