package bridge

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"scaup/internal/data/remote"
	"scaup/internal/data/remote/internal/remotetest"
	"scaup/internal/python"
)

func TestOnlyQueriesCountAsReading(t *testing.T) {
	for _, c := range []struct {
		databases, sql string
		reads          bool
	}{
		{"", "WITH a AS (SELECT 'drop' AS \"create\", created FROM t) SELECT * FROM a -- don't", true},
		{"", "SHOW CREATE TABLE t", true},
		{"", "SELECT 1; DROP TABLE t", false},
		{"", "WITH a AS (SELECT 1) MERGE t USING a ON 1 = 1 WHEN NOT MATCHED THEN INSERT (a) VALUES (1)", false},
		{"mssql other", "SELECT 1 DROP TABLE t", false},
		{"mssql other", "SELECT 1TRUNCATE TABLE t", false},
		{"mssql", "SELECT 1. DELETE t", false},
		{"mssql", "SELECT 1 EXEC('x')", false},
		{"mssql other", "SELECT 1 AS [a]]'] DROP TABLE t --']", false},
		{"mssql", "SELECT TOP 3 [drop], #t.a FROM #t ORDER BY a OFFSET 0 ROWS", true},
		{"snowflake other", "SELECT 1 // it's\n; DROP TABLE t --'", false},
		{"snowflake", "SELECT 1 ->> REMOVE @stage", false},
		{"snowflake", "SELECT SYSTEM$ABORT_SESSION(1)", false},
		{"snowflake", "WITH p AS PROCEDURE () RETURNS int LANGUAGE SQL AS $$ x $$ CALL p()", false},
		{"bigquery", `SELECT '''it's; drop''' # drop`, true},
		{"bigquery", `SELECT '''a'b'''; DROP TABLE t --'`, false},
		{"bigquery clickhouse other", "SELECT 1 FROM d.t AS `a\\``; DROP TABLE d.t; -- `", false},
		{"snowflake clickhouse awsathena", "SELECT truncate(x, 2) FROM t", true},
		{"oracle", "SELECT q'[it's; drop]' FROM dual", true},
		{"oracle other", "SELECT q'[']' FROM t FOR UPDATE --'", false},
		{"oracle", "SELECT utl_http.request('x') FROM dual", false},
		{"duckdb", "FROM read_text('secrets')", false},
	} {
		for _, database := range strings.Fields("snowflake bigquery mssql oracle clickhouse databricks awsathena duckdb other") {
			if (c.databases == "" || slices.Contains(strings.Fields(c.databases), database)) && vendorOf(database).IsQuery(c.sql) != c.reads {
				t.Errorf("%s: IsQuery(%q) is %t", database, c.sql, !c.reads)
			}
		}
	}
}

func TestABlockIsSentWhole(t *testing.T) {
	for _, c := range []struct {
		databases string
		parts     []string
	}{
		{"mssql bigquery snowflake", []string{"SELECT 1", "declare x int; SELECT x;"}},
		{"mssql bigquery snowflake oracle", []string{"BEGIN\n UPDATE t SET a = 1; DELETE FROM u; END;"}},
		{"mssql bigquery snowflake oracle", []string{"BEGIN -- first\n INSERT INTO t VALUES (1); END"}},
		{"mssql snowflake", []string{"BEGIN", "BEGIN TRANSACTION", "DELETE FROM t", "COMMIT"}},
		{"bigquery", []string{"BEGIN TRANSACTION; DELETE FROM t; COMMIT"}},
		{"bigquery", []string{"SELECT 1", "CREATE TEMP FUNCTION f(x INT64) AS (x); SELECT f(1)"}},
		{"mssql", []string{"CREATE PROCEDURE purge AS SET NOCOUNT ON; DELETE FROM logs;"}},
		{"mssql", []string{"create or alter proc p AS BEGIN SELECT 1; SELECT 2; END"}},
		{"oracle", []string{"CREATE OR REPLACE PROCEDURE p AS n NUMBER; BEGIN n := 1; END p;"}},
		{"postgresql", []string{"DECLARE c CURSOR FOR SELECT 1", "FETCH 1 FROM c"}},
	} {
		for _, database := range strings.Fields(c.databases) {
			if got := vendorOf(database).Split(strings.Join(c.parts, "; ")); !slices.Equal(got, c.parts) {
				t.Errorf("%s: %q", database, got)
			}
		}
	}
	if got := vendorOf("oracle").Split("BEGIN p(1 / 2); END;\n/\nSELECT 1 FROM dual"); !slices.Equal(got, []string{"BEGIN p(1 / 2); END;", "SELECT 1 FROM dual"}) {
		t.Errorf("a slash ends no block: %q", got)
	}
	e := &engine{vendor: vendorOf("mssql")}
	if got := e.requestFor(remote.Query{SQL: "MERGE t USING u ON 1 = 1"}, false).SQL; !strings.HasSuffix(got[0], ";") {
		t.Errorf("SQL Server is sent %q", got)
	}
}

func TestTransactionsAreFollowed(t *testing.T) {
	for sql, want := range map[string][2]bool{
		"begin": {true, true}, "BEGIN TRAN": {true, true}, "START TRANSACTION READ ONLY": {true, true}, "BEGIN TRY SELECT 1": {false, true},
		"COMMIT WORK": {false, false}, "rollback": {false, false}, "ROLLBACK TO s": {false, true}, "COMMIT AND CHAIN": {false, true},
	} {
		if got := [2]bool{transactionAfter(sql, false), transactionAfter(sql, true)}; got != want {
			t.Errorf("%s: %v", sql, got)
		}
	}
}

// No Python is found, so nothing is contacted.
func TestSecretsAreFoundWhereDriversTakeThem(t *testing.T) {
	driver := Driver(func() (python.Environment, error) { return python.Environment{}, errors.New("no Python for s3cret") })
	engines := remote.New([]remote.Driver{driver}, t.TempDir(), remotetest.Getenv())
	for url, want := range map[string]string{
		"snowflake://ana:s3cret@account/db?warehouse=w":                      "Snowflake at account:",
		"snowflake://ana@account?private_key_file_pwd=s3cret":                "Snowflake at account:",
		"databricks://host?http_path=/sql&access_token=s3cret":               "Databricks SQL at host:",
		"bigquery://project?credentials_base64=s3cret":                       "BigQuery at project:",
		"mssql+pyodbc:///?odbc_connect=Server%3Dhost%3BPWD%3Ds3cret":         "SQL Server at host:",
		"mssql+pyodbc:///?odbc_connect=Pwd%3D%7Bs3cret%7D%3BDSN%3Dhost":      "SQL Server at host:",
		"adbc+flightsql://host:1?adbc.flight.sql.oauth.client_secret=s3cret": "Flight SQL at host:1:",
	} {
		if _, _, err := engines.Connect(t.Context(), "lake", url); !remotetest.Says(err, want) || remotetest.Says(err, "s3cret") {
			t.Errorf("%s: %v", url, err)
		}
		if hidden := remote.HideSecrets(url); strings.Contains(hidden, "s3cret") {
			t.Errorf("a secret is left in %s", hidden)
		}
	}
}
