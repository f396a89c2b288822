package remote

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
)

// Address is where an engine is and who the user is to it.
type Address struct {
	Scheme string
	// Host includes the port.
	Host string
	// Path is the default catalog and schema, as far as they were given.
	Path                  []string
	User, Password, Token string
	// TLS is nil for a plain connection.
	TLS *tls.Config
}

var defaultPorts = map[string]string{"sc": "15002", "trino": "8080"}

// parseAddress reads a URL, and its credentials from the variables SCAUP_NAME_*. No error repeats the URL,
// which may hold a secret.
func parseAddress(name, text string, getenv func(string) string) (Address, error) {
	prefix := "SCAUP_" + strings.ToUpper(name) + "_"
	// Spark's URLs put their options after semicolons.
	if base, options, found := strings.Cut(text, ";"); found {
		text = base + "?" + strings.ReplaceAll(options, ";", "&")
	}
	u, err := url.Parse(text)
	if err != nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "" {
		return Address{}, errors.New("an engine's URL is sc://HOST:PORT for Spark Connect, or trino://USER@HOST:PORT/CATALOG/SCHEMA")
	}
	options := u.Query()
	if _, hasPassword := u.User.Password(); hasPassword || options.Has("token") || options.Has("password") {
		return Address{}, fmt.Errorf("a secret in the URL would be saved with the notebook. Remove it, and set %sPASSWORD or %sTOKEN before Jupyter starts", prefix, prefix)
	}
	a := Address{
		Scheme:   u.Scheme,
		Host:     net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme])),
		Path:     strings.FieldsFunc(u.Path, func(r rune) bool { return r == '/' }),
		User:     cmp.Or(u.User.Username(), options.Get("user_id"), getenv(prefix+"USER"), getenv("USER"), "scaup"),
		Password: getenv(prefix + "PASSWORD"),
		Token:    getenv(prefix + "TOKEN"),
	}
	secure, err := wantsTLS(options, u.Port())
	switch {
	case err != nil:
		return Address{}, err
	case secure:
		a.TLS, err = tlsConfig(getenv(prefix + "CA_FILE"))
	case a.Password != "" || a.Token != "":
		err = fmt.Errorf("%sPASSWORD and %sTOKEN are only sent over TLS. Add ?tls=true to the URL", prefix, prefix)
	}
	return a, err
}

func wantsTLS(options url.Values, port string) (bool, error) {
	for option := range options {
		if option != "tls" && option != "use_ssl" && option != "user_id" {
			return false, fmt.Errorf("an engine's URL has no option %s. It takes tls=true, and Spark's use_ssl and user_id", option)
		}
	}
	secure, err := strconv.ParseBool(cmp.Or(options.Get("tls"), options.Get("use_ssl"), strconv.FormatBool(port == "443")))
	if err != nil {
		return false, errors.New("the option tls is true or false")
	}
	return secure, nil
}

func tlsConfig(caFile string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if caFile == "" {
		return config, nil
	}
	certificates, err := os.ReadFile(caFile)
	if err != nil {
		return nil, err
	}
	if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s holds no PEM certificate", caFile)
	}
	return config, nil
}

// withoutSecrets is for messages from a server, which may repeat what it was sent.
func (a Address) withoutSecrets(text string) string {
	for _, secret := range []string{a.Password, a.Token} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return text
}
