package spark

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestEachWayForACallToEndIsToldApart(t *testing.T) {
	const kind = "application/grpc"
	for _, c := range []struct {
		status                 int
		kind, body, code, text string
		want                   string
		unavailable            bool
	}{
		{200, kind, "\x00\x00\x00\x00\x01a", "0", "", "", false},
		{200, kind, "", "13", "50%25 of caf%C3%A9%0A", "50% of café\n", false},
		{200, kind, "", "13", "100%", "100%", false},
		{200, kind, "", "16", "", "status 16", false},
		{200, kind, "", "14", "draining", "draining", true},
		{200, kind, "\x00\x00\x00\x00\x01a", "", "", "without a status", true},
		{200, kind, "\x00\x00", "0", "", "EOF", true},
		{200, kind, "\x00\x00\x00\x00\x09", "0", "", "EOF", true},
		{200, kind, "\x00\xff\xff\xff\xff", "0", "", "the limit is 256 MiB", false},
		{200, kind, "\x01\x00\x00\x00\x00", "0", "", "compressed", false},
		{200, "text/html", "<p>Log in", "", "", "not as Spark Connect", false},
		{403, "text/plain", "", "", "", "403 Forbidden. Check the token", false},
		{503, "text/plain", "", "", "", "503", true},
	} {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.kind)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
			w.Header().Set(http.TrailerPrefix+"Grpc-Status", c.code)
			w.Header().Set(http.TrailerPrefix+"Grpc-Message", c.text)
		}))
		server.EnableHTTP2 = true
		server.StartTLS()
		roots := x509.NewCertPool()
		roots.AddCert(server.Certificate())
		client := newRPCClient(server.Listener.Addr().String(), &tls.Config{RootCAs: roots}, http.Header{}, time.Minute)
		err := client.call(t.Context(), "AnalyzePlan", nil)
		_, unavailable := errors.AsType[unavailableError](err)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) || unavailable != c.unavailable {
			t.Errorf("%+v gave %v, unavailable %v", c, err, unavailable)
		}
		client.close()
		server.Close()
	}
}
