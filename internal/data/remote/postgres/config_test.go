package postgres

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scaup/internal/data/remote"
)

func TestOptionsMeanWhatTheyDoInLibpq(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PG") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("PGPASSFILE", filepath.Join(t.TempDir(), "pgpass"))
	if err := os.WriteFile(os.Getenv("PGPASSFILE"), []byte("own:*:ana:ana:s3cret\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ options, hostAddr, want string }{
		{"host=a&sslcompression=0&gsslib=gssapi&load_balance_hosts=random&ssl_min_protocol_version=TLSv1.2", "", "a:5432 with 2 parameters"},
		{"host=a:1", "", "a:1 with"},
		{"host=a&port=1&host=b&port=2", "", "a:1,b:2 with"},
		{"hostaddr=127.0.0.2", "", "127.0.0.2:5432 with 2 parameters"},
		{"", "127.0.0.2", "127.0.0.2:5432 with"},
		{"host=a", "127.0.0.2", "only one of the two"},
		{"host=a&sslcrl=revoked.pem", "", "sslcrl asks for is not built in"},
		{"host=own", "", "password s3cret"},
	} {
		t.Setenv("PGHOSTADDR", c.hostAddr)
		options, _ := url.ParseQuery(c.options)
		config, err := configure(remote.Address{User: "ana", Options: options, Getenv: os.Getenv})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s with %d parameters and the password %s", (&engine{config: config}).Location(), len(config.RuntimeParams), config.Password)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}
