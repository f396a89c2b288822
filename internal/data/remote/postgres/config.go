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
	"regexp"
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
	if err := standInForLibpq(settings, a.Getenv); err != nil {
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
	// SQLAlchemy puts the port in the option, and repeats that, as host=a:5432&host=b:5433.
	if given := a.Options["host"]; len(given) > 1 || regexp.MustCompile(`^[\w.-]+:\d+$`).MatchString(a.Options.Get("host")) {
		a.Host = strings.Join(given, ",")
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
	for option := range a.Options {
		settings[option] = a.Options.Get(option)
	}
	if ports := a.Options["port"]; len(ports) > 1 {
		settings["port"] = strings.Join(ports, ",")
	}
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	return settings, nil
}

// standInForLibpq takes out the settings that the driver lacks, and would send to the server as parameters.
func standInForLibpq(settings map[string]string, getenv func(string) string) error {
	if settings["gssencmode"] == "require" {
		return errors.New("GSSAPI encryption is not built in. Use sslmode")
	}
	if settings["ssl_min_protocol_version"] == "TLSv1.3" {
		return errors.New("the least version of TLS is always 1.2 here. Leave out ssl_min_protocol_version")
	}
	for _, check := range []string{"sslcrl", "sslcrldir", "requirepeer"} {
		if settings[check] != "" {
			return fmt.Errorf("the check that %s asks for is not built in. Leave it out to connect without it", check)
		}
	}
	switch host, address := cmp.Or(settings["host"], getenv("PGHOST")), cmp.Or(settings["hostaddr"], getenv("PGHOSTADDR")); {
	case address == "" || address == host:
	case host == "":
		settings["host"] = address
	default:
		return errors.New("hostaddr and PGHOSTADDR cannot stand beside a host here. Give only one of the two")
	}
	// The others tune the connection, and do not change where it leads.
	for keyword := range strings.FieldsSeq(`hostaddr keepalives keepalives_idle keepalives_interval keepalives_count tcp_user_timeout
		fallback_application_name pgbouncer gssencmode gsslib gssdelegation sslcompression load_balance_hosts
		ssl_min_protocol_version ssl_max_protocol_version`) {
		delete(settings, keyword)
	}
	return nil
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
		// The driver would look in .pgpass for a database with no name.
		if config.Database == "" {
			one["dbname"] = config.User
		}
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
