package bridge

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"scaup/internal/data/remote"
	"scaup/internal/data/remote/mysql"
	"scaup/internal/data/remote/postgres"
	"scaup/internal/data/remote/sqlite"
	"scaup/internal/data/remote/trino"
)

// vendor is what scaup knows of one database, beyond what its drivers tell.
type vendor struct {
	remote.Dialect
	known bool
	// dialectPackages bring its SQLAlchemy dialect. library is the driver that this uses unless the URL names another,
	// and is empty where the dialect brings its own.
	dialectPackages []string
	library         string
	adbcPackage     string
	// readOnly has the server refuse writes, and readOnlyWithin does so inside the user's transaction.
	readOnly, readOnlyWithin bracket
	// failsTransaction is set where a transaction takes no more statements after an error.
	failsTransaction bool
	// limitsPages is set where a query keeps its order inside another, so that a page can be asked for with LIMIT.
	limitsPages bool
	// cursorRows is the size of a FETCH, where the drivers hold a whole result in memory unless it is read through DECLARE.
	cursorRows int
	// sessionSQL gives the number that stands for {} in cancelSQL. They serve a library that cannot cancel.
	sessionSQL, cancelSQL string
	// columnsSQL lists columns in one query, where SQLAlchemy would take one for each table.
	columnsSQL string
	probeSQL   string
	lowerCase  bool
	// endsMerge is set where MERGE needs its semicolon.
	endsMerge bool
}

// statementWords start a statement with effects, on engines where only its text shows that a query is one.
var statementWords = strings.Fields("alter call create drop exec execute grant merge revoke truncate undrop")

// standard is for engines whose drivers take Python's own dates and decimals.
func standard(name string, syntax remote.Syntax, unsafeWords ...string) remote.Dialect {
	return remote.Dialect{
		Name: name, Syntax: syntax, TypedArgs: true, UnsafeWords: slices.Concat(statementWords, unsafeWords),
		Casts: map[string]string{"DOUBLE": "", "DECIMAL": "", "DATE": "", "TIME": "", "TIMESTAMP": "", "TIMESTAMP WITH TIME ZONE": ""},
	}
}

func informationSchema(condition string) string {
	return "SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, DATA_TYPE FROM INFORMATION_SCHEMA.COLUMNS WHERE " + condition +
		" ORDER BY TABLE_SCHEMA, TABLE_NAME, ORDINAL_POSITION"
}

func likePostgreSQL(name, library string, dialectPackages ...string) vendor {
	v := vendor{
		Dialect: postgres.Dialect(), dialectPackages: dialectPackages, library: library,
		readOnly: bracket{[]string{"BEGIN READ ONLY"}, []string{"ROLLBACK"}}, failsTransaction: true, limitsPages: true, cursorRows: 8192,
		sessionSQL: "SELECT pg_backend_pid()", cancelSQL: "SELECT pg_cancel_backend({})", lowerCase: true,
		columnsSQL: informationSchema("table_schema NOT IN ('pg_catalog', 'information_schema', 'crdb_internal', 'pg_extension')"),
	}
	v.Name = name
	return v
}

func likeMySQL(name string) vendor {
	return vendor{
		Dialect: mysql.Dialect(name), library: "mysqldb",
		// The first fails in an open transaction, which the second would commit.
		readOnly:   bracket{[]string{"SET TRANSACTION READ ONLY", "START TRANSACTION READ ONLY"}, []string{"ROLLBACK"}},
		sessionSQL: "SELECT connection_id()", cancelSQL: "KILL QUERY {}", columnsSQL: informationSchema("TABLE_SCHEMA = database()"),
	}
}

// vendors are by the start of their URLs.
var vendors = sync.OnceValue(func() map[string]vendor {
	postgreSQL := likePostgreSQL("PostgreSQL", "psycopg")
	postgreSQL.adbcPackage = "adbc-driver-postgresql"
	postgreSQL.readOnlyWithin = bracket{
		[]string{"SAVEPOINT scaup_read", "SET LOCAL transaction_read_only = on"}, []string{"ROLLBACK TO scaup_read", "RELEASE scaup_read"},
	}
	redshift := likePostgreSQL("Redshift", "psycopg2", "sqlalchemy-redshift")
	redshift.Syntax.Backslash, redshift.limitsPages = true, false
	redshift.cursorRows = 1000 // The most that a cluster of one node allows.
	redshift.Casts["JSON"], redshift.Casts["UUID"] = "", ""
	cockroach := likePostgreSQL("CockroachDB", "psycopg2", "sqlalchemy-cockroachdb")
	cockroach.limitsPages = false
	queryOnly := bracket{[]string{"PRAGMA query_only = 1"}, []string{"PRAGMA query_only = 0"}}

	duckDB := standard("DuckDB", postgreSQL.Syntax)
	duckDB.UnsafeCalls = strings.Fields("read_* parquet_* sniff_csv glob query query_table getenv checkpoint force_checkpoint")
	// ->> chains statements.
	snowflake := standard("Snowflake", remote.Syntax{Backslash: true, DollarQuotes: true, SlashComments: true, ReturnEndsComment: true}, "->>")
	snowflake.UpperCase, snowflake.UnsafeCalls = true, []string{"system$*"}
	bigQuery := standard("BigQuery", remote.Syntax{Backslash: true, Backticks: true, BacktickEscapes: true, HashComments: true, TripleQuotes: true, ReturnEndsComment: true})
	bigQuery.UnsafeCalls = []string{"external_query"}
	sqlServer := standard("SQL Server", remote.Syntax{Brackets: true, NestedComments: true, ReturnEndsComment: true}, strings.Fields(
		"add backup begin checkpoint commit dbcc declare delete deny disable enable into kill receive reconfigure restore revert "+
			"rollback save send set setuser shutdown update updatetext use waitfor while writetext")...)
	sqlServer.LacksLimit, sqlServer.UnsafeCalls = true, []string{"openquery", "openrowset", "opendatasource"}
	oracle := standard("Oracle", remote.Syntax{QQuotes: true}, "dbms_*", "utl_*", "httpuritype")
	oracle.UpperCase, oracle.LacksLimit = true, true
	clickHouse := vendor{
		Dialect:     standard("ClickHouse", remote.Syntax{Backslash: true, Backticks: true, BacktickEscapes: true, HashComments: true, SlashComments: true, NestedComments: true, DollarQuotes: true}),
		limitsPages: true, columnsSQL: "SELECT database, table, name, type FROM system.columns WHERE database = currentDatabase() ORDER BY table, position",
	}
	clickHouse.UnsafeCalls = strings.Fields("executable url urlcluster remote remotesecure")
	databricks := standard("Databricks SQL", remote.Syntax{Backslash: true, RawStrings: true, Backticks: true, NestedComments: true, ReturnEndsComment: true})
	databricks.UnsafeCalls = strings.Fields("reflect try_reflect java_method http_request")
	// BEGIN opens a block unless it stands alone, or a word for a transaction follows.
	const script = `DECLARE|IF|WHILE|FOR|LOOP|BEGIN (TRY|SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|CREATE|DROP|ALTER|TRUNCATE|` +
		`DECLARE|LET|SET|IF|FOR|WHILE|LOOP|CALL|EXEC|EXECUTE|RETURN|BEGIN|PRINT|COPY|GRANT|USE|RAISE|RAISERROR|THROW)`
	block := func(starts string) *regexp.Regexp { return regexp.MustCompile(`(?i)^(` + starts + `) `) }
	snowflake.Block, snowflake.OwnVariables = block(script), true
	// BigQuery keeps a transaction, or what is temporary, for one script alone.
	bigQuery.Block = block(script + `|BEGIN|CREATE (OR REPLACE )?TEMP(ORARY)?`)
	// The body of a routine needs no BEGIN on SQL Server.
	sqlServer.Block, sqlServer.OwnVariables = block(script+`|(CREATE|CREATE OR ALTER|ALTER) (PROC|PROCEDURE|FUNCTION|TRIGGER)`), true
	oracle.Block, oracle.SlashEndsBlock = block(`DECLARE|BEGIN|CREATE (OR REPLACE )?(\w*EDITIONABLE )?(PROCEDURE|FUNCTION|TRIGGER|PACKAGE|TYPE)`), true
	with := func(v vendor, dialectPackages ...string) vendor {
		v.dialectPackages = dialectPackages
		return v
	}
	return map[string]vendor{
		"postgresql": postgreSQL, "postgres": postgreSQL, "redshift": redshift, "cockroachdb": cockroach,
		"mysql": likeMySQL("MySQL"), "mariadb": likeMySQL("MariaDB"),
		"sqlite": {Dialect: sqlite.Dialect(), library: "pysqlite", adbcPackage: "adbc-driver-sqlite", readOnly: queryOnly, readOnlyWithin: queryOnly},
		"trino":  with(vendor{Dialect: trino.Dialect()}, "trino"),
		"duckdb": {
			Dialect: duckDB, dialectPackages: []string{"duckdb-engine"}, adbcPackage: "duckdb", failsTransaction: true, limitsPages: true,
			readOnly:   bracket{[]string{"BEGIN TRANSACTION READ ONLY"}, []string{"ROLLBACK"}},
			columnsSQL: informationSchema("table_catalog = current_database()"),
		},
		"snowflake": {
			Dialect: snowflake, dialectPackages: []string{"snowflake-sqlalchemy"}, adbcPackage: "adbc-driver-snowflake",
			columnsSQL: informationSchema("TABLE_SCHEMA <> 'INFORMATION_SCHEMA'"),
		},
		"bigquery": {Dialect: bigQuery, dialectPackages: []string{"sqlalchemy-bigquery"}, adbcPackage: "adbc-driver-bigquery"},
		"mssql":    {Dialect: sqlServer, endsMerge: true, library: "pyodbc", columnsSQL: informationSchema("1 = 1")},
		"oracle": {
			Dialect: oracle, library: "oracledb", probeSQL: "SELECT 1 FROM dual",
			columnsSQL: "SELECT owner, table_name, column_name, data_type FROM all_tab_columns " +
				"WHERE owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N') ORDER BY owner, table_name, column_id",
		},
		"clickhouse": with(clickHouse, "clickhouse-sqlalchemy"), "clickhousedb": with(clickHouse, "clickhouse-connect"),
		"databricks": with(vendor{Dialect: databricks}, "databricks-sqlalchemy"),
		"awsathena":  with(vendor{Dialect: standard("Athena", trino.Dialect().Syntax)}, "pyathena"),
		"flightsql":  {Dialect: unknownDialect("Flight SQL"), adbcPackage: "adbc-driver-flightsql"},
	}
})

// unknownDialect reads SQL as the standard does, and takes for a query only what every dialect above would.
func unknownDialect(name string) remote.Dialect {
	d := standard(name, remote.Syntax{}, "backup", "commit", "kill", "restore", "set", "shutdown")
	d.LacksLimit = true
	d.PossibleSyntaxes = []remote.Syntax{
		postgres.Dialect().Syntax, mysql.Dialect("").Syntax, sqlite.Dialect().Syntax, {Backslash: true, SlashComments: true}, {QQuotes: true},
		{Backslash: true, Backticks: true, BacktickEscapes: true},
	}
	return d
}

func vendorOf(database string) vendor {
	v, known := vendors()[database]
	if v.known = known; !known {
		v.Dialect = unknownDialect(database)
	}
	return v
}

// libraries are the packages of the drivers that SQLAlchemy's URLs name after a plus sign.
var libraries = map[string]string{
	"psycopg": "'psycopg[binary]'", "psycopg2": "psycopg2-binary", "pg8000": "pg8000", "redshift_connector": "redshift-connector",
	"mysqldb": "mysqlclient", "pymysql": "pymysql", "mysqlconnector": "mysql-connector-python", "mariadbconnector": "mariadb",
	"pyodbc": "pyodbc", "pymssql": "pymssql", "mssqlpython": "mssql-python", "oracledb": "oracledb", "cx_oracle": "cx-Oracle", "pysqlite": "",
}

// packages are what pip must install, as words for a shell, or nil if they are not known. A name is never guessed from
// the URL, since anyone may publish a package under a name that is free.
func (v vendor) packages(route, scheme string) []string {
	const arrow = "'pyarrow>=19'"
	hasDialect := v.dialectPackages != nil || v.library != ""
	if route == adbc || route == "" && !hasDialect {
		if v.adbcPackage == "" {
			return nil
		}
		return []string{v.adbcPackage, "adbc-driver-manager", arrow}
	}
	packages := append([]string{alchemy}, v.dialectPackages...)
	_, named, _ := strings.Cut(scheme, "+")
	library, known := libraries[cmp.Or(named, v.library)]
	if !hasDialect || !known && v.library != "" {
		return nil
	} else if library != "" {
		packages = append(packages, library)
	}
	return append(packages, arrow)
}

func (v vendor) probe() string { return cmp.Or(v.probeSQL, "SELECT 1") }

// quoteName also quotes a name whose case the database would change.
func (v vendor) quoteName(name string) string {
	if v.UpperCase && name != strings.ToUpper(name) || v.lowerCase && name != strings.ToLower(name) {
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	if v.Syntax.Backticks {
		return remote.QuoteName(name, "`")
	}
	return remote.QuoteName(name, `"`)
}
