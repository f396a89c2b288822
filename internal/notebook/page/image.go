package page

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"strconv"
	"strings"

	"scaup/display/plot"
	"scaup/internal/notebook"
	"scaup/internal/text/lazy"
)

const (
	svgMIME       = "image/svg+xml"
	maxImageBytes = 20 << 20
)

var (
	imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp", svgMIME}
	dataImage  = lazy.Regexp(`^data:image/(png|jpeg|gif|webp|svg\+xml);base64,[\w+/=\s]+$`)
)

// dataURL is the only way in which an image reaches the page. In an img element, no script in an SVG can run.
func dataURL(mimeType string, content []byte) string {
	return "data:" + mimeType + ";base64," + base64.StdEncoding.EncodeToString(content)
}

// picture writes an output's chart or image, and reports whether it has one.
func (b *builder) picture(o notebook.Output) bool {
	chart, _ := plot.PictureOf(data(o))
	if chart.SVG != "" {
		b.printf(`<figure><picture>`)
		if chart.NarrowSVG != "" {
			b.printf(`<source media="screen and (max-width: 520px)" srcset="%s">`, dataURL(svgMIME, []byte(chart.NarrowSVG)))
		}
		b.printf("<img alt=\"%s\" src=\"%s\"></picture></figure>\n", chart.Alt, dataURL(svgMIME, []byte(chart.SVG)))
		return true
	}
	source, mimeType := savedImage(data(o))
	if source == "" {
		return false
	}
	metadata, _ := o["metadata"].(map[string]any)
	about, _ := metadata[mimeType].(map[string]any)
	alt, _ := about["alt"].(string)
	b.printf(`<figure><img alt="%s"`, cmp.Or(alt, o.Text()))
	if width, err := strconv.Atoi(fmt.Sprint(about["width"])); err == nil {
		b.printf(` width="%s"`, strconv.Itoa(width))
	}
	b.printf(" src=\"%s\"></figure>\n", source)
	return true
}

// savedImage returns the image among the forms of an output or an attachment, or "".
func savedImage(forms map[string]any) (source, mimeType string) {
	for _, mimeType := range imageTypes {
		saved := joined(forms[mimeType])
		if content, err := base64.StdEncoding.DecodeString(saved); err == nil && saved != "" {
			return dataURL(mimeType, content), mimeType
		} else if mimeType == svgMIME && saved != "" {
			return dataURL(mimeType, []byte(saved)), mimeType
		}
	}
	return "", ""
}

// embed returns an image of a Markdown cell as a data URL.
func (b *builder) embed(source string, cell *notebook.Cell) (string, error) {
	if dataImage().MatchString(source) {
		return source, nil
	}
	name, err := url.PathUnescape(source)
	if err != nil {
		name = source
	}
	if name, attached := strings.CutPrefix(name, "attachment:"); attached {
		if image, _ := savedImage(cell.Attachment(name)); image != "" {
			return image, nil
		}
		return "", errors.New("the cell has no such attachment")
	}
	if address, err := url.Parse(source); err == nil && (address.Scheme != "" || address.Host != "") {
		return "", errors.New("a page fetches nothing. Save it in the notebook's folder")
	}
	content, err := b.readImage(name)
	if err != nil {
		return "", err
	}
	if strings.EqualFold(path.Ext(name), ".svg") {
		return dataURL(svgMIME, content), nil
	}
	if mimeType := http.DetectContentType(content); strings.HasPrefix(mimeType, "image/") {
		return dataURL(mimeType, content), nil
	}
	return "", errors.New("it is not an image")
}

// readImage stays within the folder, so that a notebook from someone else cannot put other files on a page.
func (b *builder) readImage(name string) ([]byte, error) {
	root, err := os.OpenRoot(b.Folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("there is no such file")
	case err != nil:
		return nil, errors.New("it cannot be read within the notebook's folder")
	case !info.Mode().IsRegular() || info.Size() > maxImageBytes:
		return nil, fmt.Errorf("it is not a file of at most %d MiB", maxImageBytes>>20)
	}
	return root.ReadFile(name)
}
