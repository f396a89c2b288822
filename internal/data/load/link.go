package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"strings"
	"time"

	"scaup/display"
)

const (
	// maxSilence is how long a server may send nothing.
	maxSilence    = time.Minute
	progressEvery = 300 * time.Millisecond
)

// IsLink reports whether loading pattern would download it.
func IsLink(pattern string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(pattern), "://")
	return found && (scheme == "http" || scheme == "https")
}

// publicName is a link without the password and query, which may hold secrets.
func publicName(pattern string) string {
	if !IsLink(pattern) {
		return pattern
	}
	link, err := url.Parse(pattern)
	if err != nil {
		return "the link"
	}
	return link.Scheme + "://" + link.Host + link.Path
}

// download saves a link to a temporary file. Go's own client follows redirects and the proxy variables.
func (l *loader) download(parent context.Context, link string) (file, error) {
	name := publicName(link)
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	body := &progressReader{out: l.settings.Progress, name: name, start: time.Now()}
	body.shown, body.silence = body.start, time.AfterFunc(maxSilence, func() { cancel(errors.New("the server sent nothing for a minute")) })
	defer body.silence.Stop()
	failed := func(err error) error {
		if quoting := new(url.Error); errors.As(err, &quoting) {
			err = quoting.Err
		}
		return cmp.Or[error](parent.Err(), &refusal{name, "the download failed: " + cmp.Or(context.Cause(ctx), err).Error(),
			"Check the link, and HTTPS_PROXY if you are behind a proxy. If it needs a login, download it in a browser."})
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return file{}, failed(err)
	}
	// A shared link of SharePoint or OneDrive sets a cookie, and redirects to an address that needs it.
	cookies, _ := cookiejar.New(nil) // It has no failure.
	response, err := (&http.Client{Jar: cookies}).Do(request)
	if err != nil {
		return file{}, failed(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return file{}, failed(fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode)))
	}
	if response.ContentLength > maxUnpackedBytes {
		return file{}, &refusal{name, errTooLarge.Error(), "Download it yourself, and load the file."}
	}
	body.ReadCloser, body.size = response.Body, response.ContentLength
	saved, err := l.save(ctx, body)
	if body.finish(); err != nil {
		return file{}, failed(err)
	}
	return inspectAs(saved.Name(), name, servedExtension(response))
}

// servedExtension is that of the name that the server gives the file, or else of the link, or else of its media type.
func servedExtension(response *http.Response) string {
	_, disposition, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
	media, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	byMedia := map[string]string{"application/json": ".json", "application/x-ndjson": ".jsonl", "text/tab-separated-values": ".tsv"}
	return cmp.Or(extension(disposition["filename"]), extension(path.Base(response.Request.URL.Path)), byMedia[media])
}

// progressReader shows a bar while a download is slow.
type progressReader struct {
	io.ReadCloser
	out          display.Sink
	name         string
	done, size   int64
	start, shown time.Time
	silence      *time.Timer
}

func (r *progressReader) Read(data []byte) (int, error) {
	n, err := r.ReadCloser.Read(data)
	r.silence.Reset(maxSilence)
	if r.done += int64(n); r.out != nil && time.Since(r.shown) > progressEvery {
		fraction := -1.0
		if r.shown = time.Now(); r.size > 0 {
			fraction = float64(r.done) / float64(r.size)
		}
		r.out.Update("download "+r.start.String(), display.Progress(fmt.Sprintf("Downloading, %.1f MB", float64(r.done)/1e6), fraction, time.Since(r.start)))
	}
	return n, err
}

// finish leaves a line in the bar's place.
func (r *progressReader) finish() {
	if r.shown.After(r.start) {
		r.out.Update("download "+r.start.String(), display.Note(fmt.Sprintf("Downloaded %.1f MB from %s.", float64(r.done)/1e6, r.name)))
	}
}
