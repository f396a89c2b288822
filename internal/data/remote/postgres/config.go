package postgres

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"scaup/internal/data/remote"
)

// readBufferBytes is far above the driver's 8 kB, which costs a system call for every hundred rows.
const readBufferBytes = 256 << 10

// configure leaves the port's default, the PG* variables, services, .pgpass and sslmode to the driver,
// which follows libpq.
func configure(a remote.Address) (*pgconn.Config, error) {
	settings, err := settingsOf(a)
	if err != nil {
		return nil, err
	}
	config, err := parse(settings)
	if err != nil {
		return nil, err
	}
	if a.Password != "" {
		config.Password = a.Password
	} else if err := keepPasswordsApart(config, settings, a.Getenv("PGHOST")); err != nil {
		return nil, err
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "scaup")
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, readBufferBytes), w)
	}
	return config, nil
}

// settingsOf spells an address in libpq's keywords.
func settingsOf(a remote.Address) (map[string]string, error) {
	if a.Token != "" {
		return nil, fmt.Errorf("PostgreSQL takes no token. Put it in %s", a.Variable("PASSWORD"))
	}
	var hosts, ports []string
	for host := range strings.SplitSeq(a.Host, ",") {
		u := url.URL{Host: host}
		hosts, ports = append(hosts, u.Hostname()), append(ports, u.Port())
	}
	// SQLAlchemy repeats the option, as host=a:5432&host=b:5433.
	if repeated := a.Options["host"]; len(repeated) > 1 {
		a.Host = strings.Join(repeated, ",")
		a.Options.Del("host")
		return settingsOf(a)
	}
	settings := map[string]string{"user": a.User, "dbname": a.Path, "sslrootcert": a.CAFile, "host": strings.Join(hosts, ",")}
	if strings.Join(ports, "") != "" {
		settings["port"] = strings.Join(ports, ",")
	}
	// tls is scaup's own spelling, and ssl is JDBC's and asyncpg's.
	modes := map[string]string{"true": "verify-full", "false": "disable"}
	tls, ssl := strings.ToLower(a.TakeOption("tls")), strings.ToLower(a.TakeOption("ssl"))
	if ssl == "true" {
		ssl = "require"
	}
	settings["sslmode"] = cmp.Or(modes[tls], tls, modes[ssl], ssl)
	// The driver would send these to the server, which does not know them.
	a.TakeOption("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout", "fallback_application_name", "pgbouncer")
	if a.TakeOption("gssencmode") == "require" {
		return nil, errors.New("GSSAPI encryption is not built in. Use sslmode")
	}
	for option := range a.Options {
		settings[option] = a.Options.Get(option)
	}
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	return settings, nil
}

func parse(settings map[string]string) (*pgconn.Config, error) {
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	var text strings.Builder
	for keyword, value := range settings {
		fmt.Fprintf(&text, "%s='%s' ", keyword, escape.Replace(value))
	}
	config, err := pgconn.ParseConfig(text.String())
	if failure, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		// The message would repeat the settings.
		failure.ConnString = ""
		return nil, errors.New("the URL or a PG variable is wrong: " + strings.TrimPrefix(failure.Error(), "cannot parse ``: "))
	}
	return config, err
}

// keepPasswordsApart withholds PGPASSWORD from any host but PGHOST's, if that is set. It also drops further
// hosts that have another password, since the driver would send each the first one's from .pgpass.
func keepPasswordsApart(config *pgconn.Config, settings map[string]string, pgHost string) error {
	passwordFor := func(host string, port uint16) (string, error) {
		one := maps.Clone(settings)
		one["host"], one["port"] = host, strconv.Itoa(int(port))
		isOwn := func(own string) bool { return remote.SameHost(own, host) }
		if pgHost != "" && !slices.ContainsFunc(strings.Split(pgHost, ","), isOwn) && config.Password == os.Getenv("PGPASSWORD") {
			one["password"] = ""
		}
		parsed, err := parse(one)
		if err != nil {
			return "", err
		}
		return parsed.Password, nil
	}
	password, err := passwordFor(config.Host, config.Port)
	config.Fallbacks = slices.DeleteFunc(config.Fallbacks, func(f *pgconn.FallbackConfig) bool {
		own, err := passwordFor(f.Host, f.Port)
		return err != nil || own != password
	})
	config.Password = password
	return err
}
