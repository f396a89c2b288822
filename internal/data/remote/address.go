package remote

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultRetryTime = 90 * time.Second
	defaultTimeLimit = 2 * time.Minute
)

// Address is an engine's URL, together with the variables SCAUP_NAME_* of its connection.
type Address struct {
	Scheme string
	// Host is as it was written. It may be empty, lack a port, or list several hosts.
	Host string
	// Path is what follows the slash after the host.
	Path                          string
	Options                       url.Values
	User, Password, Token, CAFile string
	// RetryTime is how long a running query waits for a server that has stopped answering.
	RetryTime time.Duration
	Getenv    func(string) string

	name string
	// fullScheme keeps its +library. target is all that follows the user and the password, as it was written.
	fullScheme, target string
	// secretOptions are the values of the options that hold a secret.
	secretOptions []string
	// storedSecret names the variable from which the password or token came, if one did.
	storedSecret string
	secretInURL  bool
	// timeLimit bounds a query of the agent or of a report.
	timeLimit time.Duration
}

// No error repeats a URL, which may hold a secret.
var errMalformed = errors.New("the URL cannot be read. In a user's name or a password, write @ : / ? ; # and % as %40 %3A %2F %3F %3B %23 and %25")

// schemeOf returns a URL's scheme, without the library that SQLAlchemy names after a plus sign.
func schemeOf(text string) string {
	scheme, _, found := strings.Cut(text, "://")
	if !found || !regexp.MustCompile(`^[a-zA-Z][\w+.-]*$`).MatchString(scheme) {
		return ""
	}
	scheme, _, _ = strings.Cut(scheme, "+")
	return strings.ToLower(scheme)
}

// parseURL does not use url.Parse, which refuses PostgreSQL's sockets and Spark's options.
func parseURL(text string) (a Address, err error) {
	a.Scheme = schemeOf(text)
	scheme, rest, _ := strings.Cut(text, "://")
	a.fullScheme, a.target = strings.ToLower(scheme), rest
	var options, credentials string
	if strings.HasPrefix(rest, "/") {
		rest, options, _ = strings.Cut(rest, "?")
	} else {
		if at := strings.IndexAny(rest, "?;"); at >= 0 {
			rest, options = rest[:at], asQuery(rest[at:])
		}
		if at := strings.LastIndex(rest, "@"); at >= 0 {
			credentials, rest, a.target = rest[:at], rest[at+1:], a.target[at+1:]
		}
	}
	a.User, a.Password, _ = strings.Cut(credentials, ":")
	a.Host, a.Path, _ = strings.Cut(rest, "/")
	a.Options, err = url.ParseQuery(options)
	hosts := regexp.MustCompile(`^((\[[^]]+]|[^:,\[\]]*)(:\d*)?(,|$))*$`)
	strayPassword := slices.ContainsFunc(slices.Collect(maps.Keys(a.Options)), func(key string) bool { return strings.Contains(key, "@") })
	if err != nil || !hosts.MatchString(a.Host) || strayPassword {
		return Address{}, errMalformed
	}
	for _, part := range []*string{&a.User, &a.Password, &a.Host, &a.Path} {
		// Like SQLAlchemy, take a % that escapes nothing as it stands.
		if decoded, err := url.PathUnescape(*part); err == nil {
			*part = decoded
		}
	}
	a.User = cmp.Or(a.User, a.TakeOption("user", "user_id"))
	a.Password, a.Token = cmp.Or(a.TakeOption("password", "passwd"), a.Password), a.TakeOption("token")
	a.secretOptions = secretsAmong(a.Options)
	a.secretInURL = a.Password != "" || a.Token != "" || len(a.secretOptions) > 0
	return a, nil
}

// asQuery spells options, which start with ? or ;, as a query. In Spark's, after ;, a plus sign is no space.
func asQuery(options string) string {
	if options[0] == ';' {
		options = strings.NewReplacer("+", "%2B", "?", "&").Replace(options)
	}
	return strings.ReplaceAll(options[1:], ";", "&")
}

// FullScheme is the scheme with all that follows its plus signs.
func (a Address) FullScheme() string { return a.fullScheme }

// WithoutScheme is what follows :// for a driver that reads a URL itself. It holds the credentials, wherever they
// came from, and so is a secret. A stored token stands in for the password.
func (a Address) WithoutScheme() string {
	password := a.Password
	if a.storedSecret != "" {
		password = cmp.Or(a.Token, password)
	}
	switch {
	case a.User == "" && strings.HasPrefix(a.target, "/"):
		// It names a file.
	case password != "":
		return escape(a.User) + ":" + escape(password) + "@" + a.target
	case a.User != "":
		return escape(a.User) + "@" + a.target
	}
	return a.target
}

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// readVariables fills in what the URL left out.
func (a *Address) readVariables(name string, getenv func(string) string) (err error) {
	a.name, a.Getenv = name, getenv
	a.User, a.CAFile = cmp.Or(a.User, getenv(a.Variable("USER"))), getenv(a.Variable("CA_FILE"))
	if a.Password == "" && a.Token == "" {
		a.Password, a.Token = getenv(a.Variable("PASSWORD")), getenv(a.Variable("TOKEN"))
		if a.Token != "" {
			a.storedSecret = a.Variable("TOKEN")
		} else if a.Password != "" {
			a.storedSecret = a.Variable("PASSWORD")
		}
	}
	if a.RetryTime, err = a.duration("RETRY_TIME", defaultRetryTime); err != nil {
		return err
	}
	a.timeLimit, err = a.duration("TIME_LIMIT", defaultTimeLimit)
	return err
}

func (a Address) duration(suffix string, usual time.Duration) (time.Duration, error) {
	d, err := time.ParseDuration(cmp.Or(a.Getenv(a.Variable(suffix)), usual.String()))
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%s must be a length of time, such as 30s or 10m", a.Variable(suffix))
	}
	return d, nil
}

// Variable names one of the connection's environment variables.
func (a Address) Variable(suffix string) string {
	return "SCAUP_" + strings.ToUpper(a.name) + "_" + suffix
}

// TakeOption removes an option, under each of its spellings, and returns its value or "".
func (a Address) TakeOption(spellings ...string) (value string) {
	for _, spelling := range spellings {
		value = cmp.Or(value, a.Options.Get(spelling))
		a.Options.Del(spelling)
	}
	return value
}

// RefuseOtherOptions fails if an option has not been taken. known lists those that are, for the message.
func (a Address) RefuseOtherOptions(known string) error {
	if left := slices.Sorted(maps.Keys(a.Options)); len(left) > 0 {
		return fmt.Errorf("a %s:// URL has no option %s. It takes %s", a.Scheme, left[0], known)
	}
	return nil
}

// HostPort returns the host with its port, or else with the default.
func (a Address) HostPort(defaultPort string) (string, error) {
	u := url.URL{Host: a.Host}
	if u.Hostname() == "" || strings.Contains(a.Host, ",") {
		return "", fmt.Errorf("a %s:// URL needs one host", a.Scheme)
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort)), nil
}

// TakeTLS serves an engine that sends its credentials as they are. It returns nil for a plain connection,
// which may carry none.
func (a Address) TakeTLS() (*tls.Config, error) {
	secure, err := strconv.ParseBool(cmp.Or(a.TakeOption("tls", "use_ssl"), strconv.FormatBool(strings.HasSuffix(a.Host, ":443"))))
	switch {
	case err != nil:
		return nil, errors.New("the option tls is true or false")
	case secure:
		return TLSConfig(a.CAFile)
	case a.Password != "" || a.Token != "":
		return nil, fmt.Errorf("%s and %s are only sent over TLS. Add ?tls=true to the URL", a.Variable("PASSWORD"), a.Variable("TOKEN"))
	}
	return nil, nil
}

// TLSConfig trusts the certificates in caFile, or the system's if that is empty.
func TLSConfig(caFile string) (*tls.Config, error) {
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
