package agent_test

import (
	"strings"
	"testing"
)

func TestHintsFindTheTableBehindAnyAlias(t *testing.T) {
	for _, sql := range []string{
		"SELECT s.city FROM shops h, sales s",
		"SELECT s.city FROM main.sales s",
		"SELECT s.city FROM memory.main.sales AS s, shops",
		"SELECT s.city FROM (shops h JOIN sales s ON true)",
		"SELECT s.city FROM s: sales",
		"SELECT s.city FROM shops s UNION ALL SELECT s.city FROM sales s",
		"SELECT (SELECT max(s.city) FROM shops s), s.city FROM sales s",
	} {
		f := newFixture(t, "", "")
		f.exec("CREATE TABLE shops (city TEXT)")
		f.ask("Go", query(sql), done)
		if result := f.results()[0]; !strings.Contains(result, "s.city does not exist. city is a column of shops.") {
			t.Errorf("%s: %s", sql, result)
		}
	}
}

func TestACommaJoinIsQuestionedAsAnyJoinIs(t *testing.T) {
	f := newFixture(t, "", "")
	f.exec("CREATE TABLE shops AS FROM (VALUES ('Nord'), ('Nord')) t(region)")
	f.ask("Go", query("SELECT s.region FROM shops h, sales s WHERE h.region = s.region"), query("FROM shops h, main.sales s WHERE s.region = 'N'"), done)
	f.contains(f.results()[0], "DISTINCT")
	f.contains(f.results()[1], "No row of sales has region = 'N'")
}
