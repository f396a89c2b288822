package querycheck

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"scaup/internal/duck"
	"scaup/internal/table"
)

//go:embed testdata/shop.sql
var shopSQL string

func shop(t *testing.T) *duck.DB {
	t.Helper()
	db, err := duck.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	exec(t, db, shopSQL)
	return db
}

func exec(t *testing.T, db *duck.DB, statements string) {
	t.Helper()
	if err := db.Exec(t.Context(), statements); err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, db *duck.DB, query string) *table.Table {
	t.Helper()
	result, err := db.Guarded(t.Context(), query, 100)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return result.Table
}

// doubtsOf checks with no time limit, so that a busy machine changes nothing. No probe may fail, or sound would mean unchecked.
func doubtsOf(t *testing.T, db *duck.DB, query string) []Doubt {
	t.Helper()
	c := newChecker(t.Context(), db, run(t, db, query))
	doubts := c.check(query)
	for probe, rows := range c.probes {
		if rows == nil {
			_, err := db.Guarded(t.Context(), probe, 1)
			t.Errorf("%s\nfailed in the probe %s\n%v", query, probe, err)
		}
	}
	return doubts
}

// fault is a query with one doubt: words of its text, then its columns and rows.
type fault struct{ query, text, where string }

func expect(t *testing.T, kind string, faults []fault, sound []string) {
	t.Helper()
	db := shop(t)
	for _, f := range faults {
		doubts := doubtsOf(t, db, f.query)
		if len(doubts) != 1 {
			t.Errorf("%s\ngot %+v, want one doubt", f.query, doubts)
			continue
		}
		d := doubts[0]
		if where := fmt.Sprint(d.Columns, d.Rows); d.Kind != kind || !strings.Contains(d.Text, f.text) || where != f.where || d.Advice == "" || len(d.Subject) == 0 {
			t.Errorf("%s\ngot %+v\nwant %s, %q, %s", f.query, d, kind, f.text, f.where)
		}
	}
	for _, query := range sound {
		for _, d := range doubtsOf(t, db, query) {
			t.Errorf("%s\nis sound, but: %s", query, d.Text)
		}
	}
}

func TestJoinsThatMultiply(t *testing.T) {
	expect(t, JoinMultiplies, []fault{
		{`SELECT sum(o.total) FROM orders o JOIN order_items i USING (order_id)`, "order_items repeats rows of orders, so 2,115 of 4,231 rows (50%) under sum(o.total)", "[0] []"},
		{`SELECT channel, sum(quantity) AS units, round(sum(total), 2) AS revenue, revenue / units FROM order_items i, orders o WHERE i.order_id = o.order_id GROUP BY ALL`, "sum(total)", "[2 3] []"},
		{`SELECT sum(shipping_cost) FROM order_items NATURAL JOIN orders`, "shipping_cost", "[0] []"},
		{`SELECT p.category, sum(o.total) FROM order_items i JOIN orders o USING (order_id) JOIN products p USING (product_id) GROUP BY 1`, "order_items", "[1] []"},
		{`SELECT avg(o.total) FROM orders o LEFT JOIN order_items i ON i.order_id = o.order_id`, "avg(o.total)", "[0] []"},
		{`SELECT region_id, count(c.customer_id) AS customers FROM customers c LEFT JOIN orders o USING (customer_id) GROUP BY 1`, "2,086 of 2,126 rows", "[1] []"},
		{`SELECT channel, count(*) AS n_orders, sum(quantity) FROM orders JOIN order_items USING (order_id) GROUP BY 1`, "count(*)", "[1] []"},
		{`SELECT sum(CASE WHEN channel = 'web' THEN 1 ELSE 0 END) AS web_orders FROM orders JOIN order_items USING (order_id)`, "rows of orders", "[0] []"},
		{`SELECT r.region, sum(r.target) FROM customers c JOIN regions r USING (region_id) GROUP BY 1`, "rows of regions", "[1] []"},
		{`SELECT sum(p.paid) FROM orders o JOIN payments p USING (order_id) JOIN order_items i USING (order_id)`, "order_items repeats rows of payments", "[0] []"},
		{`SELECT c.name, count(t.ticket_id) FROM customers c LEFT JOIN orders o USING (customer_id) LEFT JOIN tickets t USING (customer_id) GROUP BY 1`, "orders repeats rows of tickets", "[1] []"},
		{`SELECT count(*) FROM orders JOIN tickets USING (customer_id)`, "tickets", "[0] []"},
		{`SELECT tier, sum(total) FROM orders JOIN tiers USING (customer_id) GROUP BY 1`, "tiers has more than one row for some values of customer_id", "[1] []"},
		{`SELECT count(*) FROM orders o LEFT JOIN tiers t ON t.customer_id = o.customer_id`, "tiers has more than one row", "[0] []"},
		{`SELECT sum(i.quantity * p.price) FROM order_items i JOIN products p USING (product_id) JOIN product_tags USING (product_id)`, "product_tags", "[0] []"},
		{`WITH lines AS (SELECT o.*, i.quantity FROM orders o JOIN order_items i USING (order_id)), paid AS (SELECT channel, total AS amount FROM lines WHERE status = 'paid')
			SELECT channel, sum(amount) FROM paid GROUP BY channel`, "order_items repeats rows of orders", "[1] []"},
		{`WITH spend(id, spent) AS (SELECT customer_id, sum(total) FROM orders GROUP BY 1) SELECT sum(spent) FROM spend JOIN tickets ON id = customer_id`, "rows of spend", "[0] []"},
		{`SELECT 'all', sum(total), 1 FROM orders UNION ALL SELECT * FROM (SELECT 'paid', sum(total), 2 FROM orders JOIN payments USING (order_id))`, "payments", "[1] []"},
		{`SELECT 1, (SELECT sum(total) FROM orders JOIN payments USING (order_id))`, "payments", "[1] []"},
		{`WITH "my orders" AS (SELECT order_id, total AS "a ""b" FROM orders) SELECT sum("a ""b") FROM "my orders" JOIN payments USING (order_id);`, "my orders", "[0] []"},
	}, []string{
		`SELECT p.category, sum(i.quantity * p.price), count(*) AS lines, count(DISTINCT o.order_id) AS orders, max(o.total) FROM orders o JOIN order_items i USING (order_id) JOIN products p USING (product_id) GROUP BY 1`,
		`SELECT r.region, sum(o.total), count(*) AS orders, avg(o.total) FROM regions r JOIN customers c USING (region_id) JOIN orders o USING (customer_id) GROUP BY 1`,
		`SELECT c.name, avg(c.age), count(o.order_id) FROM customers c LEFT JOIN orders o USING (customer_id) GROUP BY 1`,
		`SELECT channel, avg(c.age) FROM orders JOIN customers c USING (customer_id) GROUP BY 1`,
		`SELECT category, sum(price) FROM order_items JOIN products USING (product_id) GROUP BY 1`,
		`SELECT tag, sum(quantity) FROM order_items JOIN product_tags USING (product_id) GROUP BY tag`,
		`SELECT tier, sum(total) FROM orders JOIN tiers USING (customer_id) WHERE is_current GROUP BY 1`,
		`SELECT sum(total) FROM orders JOIN order_items USING (order_id) WHERE line = 1`,
		`SELECT sum(CASE WHEN line = 1 THEN total ELSE 0 END) FROM orders JOIN order_items USING (order_id)`,
		`SELECT sum(total), sum(units) FROM orders JOIN (SELECT order_id, sum(quantity) AS units FROM order_items GROUP BY 1) USING (order_id)`,
		`SELECT sum(total) FROM orders SEMI JOIN order_items USING (order_id)`,
		`SELECT sum(total) FROM (SELECT DISTINCT order_id, total FROM orders JOIN order_items USING (order_id))`,
		`SELECT sum(total / n) FROM (SELECT total, count(*) OVER (PARTITION BY order_id) AS n FROM orders JOIN order_items USING (order_id))`,
		`SELECT a.product_id, b.product_id, count(*) FROM order_items a JOIN order_items b ON a.order_id = b.order_id AND a.product_id < b.product_id GROUP BY 1, 2`,
		`WITH t AS (SELECT sum(total) AS whole FROM orders) SELECT channel, sum(total) / max(whole), sum(total / whole), count(*) FROM orders CROSS JOIN t GROUP BY 1`,
		`SELECT name, count(c.customer_id) FROM customers c JOIN orders USING (customer_id) GROUP BY 1`,
		`SELECT category, count(p.product_id) AS sold, avg(price) FROM products p JOIN order_items USING (product_id) GROUP BY 1`,
		`SELECT count(*) AS joined_rows, count(DISTINCT order_id) FROM orders JOIN tiers USING (customer_id)`,
		`SELECT avg(total) FROM orders JOIN payments USING (order_id)`,
		`SELECT count(o.order_id) AS payments FROM orders o JOIN payments USING (order_id)`,
		`SELECT b.booked, sum(o.total), count(*) FROM budgets b JOIN orders o ON o.order_date BETWEEN b.booked - 90 AND b.booked GROUP BY 1`,
		`SELECT part, count(*), sum(total) FROM orders, unnest(string_split(channel, 'o')) u(part) GROUP BY 1`,
		`WITH unused AS (SELECT sum(total) FROM orders JOIN payments USING (order_id)) SELECT 1`,
	})
}

func TestJoinsThatDrop(t *testing.T) {
	expect(t, JoinDrops, []fault{
		{`SELECT rep, sum(total) FROM orders JOIN reps USING (rep_id) GROUP BY 1 LIMIT 10`, "212 of 2,116 rows (10%) of orders, whose rep_id is NULL", "[1] []"},
		{`SELECT s.city, count(*) FROM stores s, orders o WHERE s.store_id = o.store_id AND o.year = 2023 GROUP BY 1 ORDER BY 2 DESC LIMIT 3`, "of 1,460 rows (12%) of orders, whose store_id has no match", "[1] []"},
		{`SELECT city, sum(quantity) FROM order_items JOIN orders USING (order_id) JOIN stores USING (store_id) GROUP BY 1`, "stores", "[1] []"},
		{`WITH s AS (SELECT store_id, sum(total) AS revenue FROM orders GROUP BY 1) SELECT city, revenue FROM s JOIN stores USING (store_id)`, "1 of 8 rows", "[] []"},
		{`WITH j AS (SELECT city, total FROM orders JOIN stores USING (store_id)) SELECT city, sum(total) FROM j GROUP BY 1`, "stores", "[1] []"},
		{`SELECT sum(o.total) - coalesce(sum(r.refund), 0) FROM orders o LEFT JOIN returns r USING (order_id) WHERE r.reason = 'late'`, "undoes the LEFT JOIN with returns", "[0] []"},
		{`SELECT c.name, count(o.order_id) FROM customers c LEFT JOIN orders o USING (customer_id) WHERE o.year = 2024 GROUP BY 1`, "10 of 40 rows", "[1] []"},
		{`SELECT sum(total) FROM orders LEFT JOIN stores s USING (store_id) WHERE s.city <> 'City 1'`, "LEFT JOIN with stores", "[0] []"},
	}, []string{
		`SELECT name, sum(total) FROM customers JOIN orders USING (customer_id) GROUP BY 1`,
		`SELECT coalesce(city, 'other'), sum(total) FROM orders LEFT JOIN stores USING (store_id) GROUP BY 1`,
		`SELECT sum(total) FROM orders JOIN stores USING (store_id) WHERE city IN ('City 1', 'City 2')`,
		`SELECT sum(total) FROM orders LEFT JOIN stores USING (store_id) WHERE city = 'City 1'`,
		`WITH j AS (SELECT city, total FROM orders JOIN stores USING (store_id)) SELECT sum(total) FROM j WHERE city = 'City 1'`,
		`SELECT rep, sum(total) FROM orders o JOIN reps USING (rep_id) WHERE o.rep_id IS NOT NULL GROUP BY 1`,
		`SELECT rep, sum(total) FROM orders JOIN reps USING (rep_id) GROUP BY 1 ORDER BY 2 DESC LIMIT 3`,
		`WITH top AS (SELECT customer_id FROM orders GROUP BY 1 ORDER BY sum(total) DESC LIMIT 25) SELECT channel, sum(total) FROM orders JOIN top USING (customer_id) GROUP BY 1`,
		`SELECT reason, sum(quantity) FROM order_items JOIN returns USING (order_id) GROUP BY 1`,
		`SELECT promo, sum(total) FROM orders JOIN promos USING (promo_id) GROUP BY 1`,
		`SELECT b.rep, count(*) FROM reps r JOIN reps b ON r.boss_id = b.rep_id GROUP BY 1`,
		`SELECT count(*) FROM customers c LEFT JOIN orders o USING (customer_id) WHERE o.order_id IS NULL`,
		`SELECT c.name, count(o.order_id) FROM customers c LEFT JOIN orders o ON o.customer_id = c.customer_id AND o.year = 2024 GROUP BY 1`,
		`SELECT order_id, city FROM orders JOIN stores USING (store_id) LIMIT 5`,
	})
}

func TestFiltersThatDropNulls(t *testing.T) {
	expect(t, NullDropped, []fault{
		{`SELECT sum(total) FROM orders WHERE status <> 'cancelled'`, "status <> 'cancelled' also leaves out the 193 of", "[0] []"},
		{`SELECT channel, count(*) FROM orders WHERE status NOT IN ('cancelled', 'void') AND year = 2023 GROUP BY 1`, "status is NULL", "[1] []"},
		{`SELECT name FROM customers WHERE segment NOT LIKE 'pub%'`, "NOT LIKE", "[] []"},
		{`SELECT count(*) FROM customers WHERE NOT (segment = 'trade' OR age > 100)`, "segment", "[0] []"},
		{`SELECT count(*) FROM orders WHERE lower(status) != 'cancelled' AND lower(status) != 'void'`, "193", "[0] []"},
		{`SELECT count(*), count(*) FILTER (status <> 'cancelled') FROM orders`, "193", "[1] []"},
		{`SELECT sum(CASE WHEN status <> 'cancelled' THEN total ELSE 0 END) FROM orders`, "193", "[0] []"},
		{`WITH kept AS (FROM orders WHERE status <> 'cancelled') SELECT channel, avg(total) FROM kept GROUP BY 1`, "193", "[1] []"},
		{`SELECT count(*) FROM reps WHERE rep_id NOT IN (SELECT rep_id FROM orders)`, "gives NULL in 212 rows", "[] []"},
	}, []string{
		`SELECT sum(total) FROM orders WHERE status = 'paid' AND fee > 1`,
		`SELECT sum(total) FROM orders WHERE channel <> 'phone'`,
		`SELECT sum(total) FROM orders WHERE status IS DISTINCT FROM 'cancelled'`,
		`SELECT sum(total) FROM orders WHERE status <> 'cancelled' OR status IS NULL`,
		`SELECT sum(total) FROM orders WHERE coalesce(status, 'open') <> 'cancelled'`,
		`SELECT sum(total) FROM orders WHERE status IS NOT NULL AND status <> 'cancelled'`,
		`SELECT sum(fee), count(DISTINCT status) FROM orders WHERE status <> 'cancelled'`,
		`WITH kept AS (FROM orders WHERE status <> 'cancelled') SELECT sum(fee) FROM kept`,
		`SELECT status, count(*) FROM orders WHERE status <> 'cancelled' GROUP BY 1`,
		`SELECT count(*) FROM orders WHERE status <> ''`,
		`SELECT count(*) FROM orders WHERE note <> 'bad'`,
		`SELECT count(*) FILTER (status <> 'paid'), count(*) FILTER (status IS NULL) FROM orders`,
		`SELECT count(*) FROM reps WHERE rep_id NOT IN (SELECT rep_id FROM orders WHERE rep_id IS NOT NULL)`,
		`SELECT count(*) FROM reps r WHERE NOT EXISTS (FROM orders o WHERE o.rep_id = r.rep_id)`,
	})
}

func TestPartialPeriods(t *testing.T) {
	const byYear = `WITH y AS (SELECT channel, year(order_date) AS yr, sum(total) AS revenue FROM orders GROUP BY ALL) `
	expect(t, PartialPeriod, []fault{
		{`SELECT date_trunc('month', order_date) AS m, sum(total), avg(total) FROM orders GROUP BY m ORDER BY m`, "June 2024, is incomplete: order_date ends at 2024-06-12", "[1] [17]"},
		{`SELECT year(order_date), count(*) FROM orders GROUP BY year(order_date) ORDER BY 1 DESC`, "last year, 2024", "[1] [0]"},
		{`SELECT strftime(order_date, '%Y-%m'), sum(total) FROM orders GROUP BY ALL ORDER BY 1 DESC LIMIT 2`, "June 2024", "[1] [0]"},
		{`SELECT extract(year FROM order_date) AS y, extract(quarter FROM order_date) AS q, sum(total) FROM orders GROUP BY 1, 2 ORDER BY 1, 2`, "Q2 2024", "[2] [5]"},
		{`SELECT monthname(order_date), sum(total) FROM orders WHERE year(order_date) = 2024 GROUP BY 1 ORDER BY min(order_date)`, "June 2024", "[1] [5]"},
		{`SELECT month(order_date), sum(total) FROM orders WHERE year = 2024 GROUP BY 1 ORDER BY 1`, "June 2024", "[1] [5]"},
		{`SELECT year, sum(total) FROM orders GROUP BY year ORDER BY year`, "2024", "[1] [1]"},
		{`SELECT time_bucket(INTERVAL 1 WEEK, order_date), count(*) FROM orders WHERE order_date >= '2024-06-03' GROUP BY 1 ORDER BY 1`, "the week of 2024-06-10", "[1] [1]"},
		{`SELECT date_trunc('month', order_date), count(*) FROM orders WHERE order_date BETWEEN '2023-03-15' AND '2023-06-30' GROUP BY 1 ORDER BY 1`, "first month, March 2023", "[1] [0]"},
		{`WITH m AS (SELECT date_trunc('month', order_date) AS month, sum(total) AS revenue, count(*) AS n FROM orders GROUP BY 1)
			SELECT strftime(month, '%Y-%m'), revenue / n, revenue / lag(revenue) OVER (ORDER BY month) - 1 FROM m ORDER BY month`, "June 2024", "[2] [17]"},
		{`WITH o AS (SELECT year(order_date) AS y, * FROM orders) SELECT y, channel, sum(total) FROM o GROUP BY ALL ORDER BY ALL`, "2024", "[2] [2 3]"},
		{`SELECT channel, sum(total) FILTER (year(order_date) = 2023) AS a, sum(total) FILTER (year(order_date) = 2024) AS b, (b - a) / a FROM orders GROUP BY 1`, "2024", "[2 3] []"},
		{`SELECT sum(CASE WHEN order_date >= '2024-05-01' AND order_date < '2024-06-01' THEN total END), sum(CASE WHEN order_date >= DATE '2024-06-01' THEN total END) FROM orders`, "June 2024", "[1] []"},
		{`SELECT avg(n) FROM (SELECT year(order_date), count(*) AS n FROM orders GROUP BY 1)`, "2024", "[0] []"},
		{`SELECT year(booked), sum(amount) FROM budgets WHERE booked < '2024-10-01' GROUP BY 1 ORDER BY 1`, "2024-09-01", "[1] [2]"},
		{`SELECT at_time::DATE, count(*) FROM visits GROUP BY 1 ORDER BY 1`, "last day, 2024-03-20", "[1] [19]"},
		{`SELECT CASE WHEN year(order_date) = 2024 THEN 'now' ELSE 'before' END, count(*) FROM orders GROUP BY 1 ORDER BY 1`, "2024", "[1] [1]"},
		{`WITH a AS (SELECT channel, sum(total) AS revenue FROM orders WHERE year(order_date) = 2023 GROUP BY 1),
			b AS (SELECT channel, sum(total) AS revenue FROM orders WHERE order_date >= '2024-01-01' GROUP BY 1)
			SELECT channel, a.revenue, b.revenue, b.revenue / a.revenue FROM a JOIN b USING (channel)`, "2024", "[2 3] []"},
		{byYear + `SELECT channel, b.revenue / a.revenue FROM y a JOIN y b USING (channel) WHERE b.yr - a.yr = 1 ORDER BY 1`, "2024", "[1] []"},
		{byYear + `SELECT channel, max(revenue) FILTER (yr = 2024) / max(revenue) FILTER (yr = 2023) FROM y GROUP BY 1`, "2024", "[1] []"},
		{`SELECT monthname(order_date), sum(total) FROM orders GROUP BY 1`, "some months add up 2 years and the others only 1", "[1] []"},
	}, []string{
		`SELECT date_trunc('month', order_date), sum(total) FROM orders WHERE order_date < '2024-06-01' GROUP BY 1`,
		`SELECT year, month, sum(total) FROM orders WHERE year = 2023 GROUP BY 1, 2`,
		`SELECT year(order_date), sum(total) FROM orders WHERE month(order_date) <= 5 GROUP BY 1`,
		`SELECT year(order_date), sum(total) FROM orders WHERE month <= 5 GROUP BY 1`,
		`SELECT date_trunc('month', order_date), sum(total) FROM orders WHERE day(order_date) <= 12 GROUP BY 1`,
		`SELECT year(order_date), sum(total) FROM orders WHERE year(order_date) = 2024 GROUP BY 1`,
		`SELECT date_trunc('month', order_date), avg(total), sum(total) / count(*), sum(total) / count(DISTINCT order_date), count(DISTINCT order_date) FROM orders GROUP BY 1`,
		`WITH m AS (SELECT date_trunc('month', order_date) AS month, sum(total) AS revenue FROM orders GROUP BY 1) FROM m WHERE month < (SELECT max(month) FROM m)`,
		`WITH m AS (SELECT date_trunc('month', order_date) AS month, sum(total) AS revenue FROM orders GROUP BY 1) SELECT avg(revenue) FROM m WHERE month < '2024-06-01'`,
		`SELECT date_trunc('month', order_date), sum(total) FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 3`,
		`SELECT date_trunc('month', order_date), sum(total) FROM orders WHERE order_id < 1400 AND channel = 'phone' GROUP BY 1`,
		`SELECT sum(total) FILTER (year(order_date) = 2023 AND month(order_date) < 6), sum(total) FILTER (year(order_date) = 2024 AND month(order_date) < 6) FROM orders`,
		`SELECT sum(total) FILTER (year(order_date) = 2024), count(*) FILTER (year(order_date) = 2024) FROM orders`,
		`SELECT (SELECT sum(total) FROM orders WHERE year = 2023 AND month < 6), (SELECT sum(total) FROM orders WHERE year = 2024 AND month < 6)`,
		`SELECT month(booked), sum(amount) FROM budgets GROUP BY 1`,
		`SELECT month(order_date), sum(total) FROM orders WHERE month(order_date) < 6 GROUP BY 1`,
		`SELECT month(order_date), sum(total) FROM orders WHERE year = 2023 GROUP BY 1`,
		`SELECT year(order_date), channel, count(*) / sum(count(*)) OVER (PARTITION BY year(order_date)) FROM orders GROUP BY 1, 2`,
		byYear + `SELECT yr, channel, revenue / sum(revenue) OVER (PARTITION BY yr) FROM y`,
		byYear + `SELECT a.channel, a.revenue - b.revenue FROM y a JOIN y b ON a.channel = b.channel AND a.yr = 2023 AND b.yr = 2023`,
		`SELECT dayname(order_date), count(*) FROM orders GROUP BY 1`,
		`SELECT order_date, count(*) FROM orders GROUP BY 1`,
		`SELECT year(booked), sum(amount) FROM budgets GROUP BY 1`,
		`SELECT date_trunc('month', booked), sum(amount) FROM budgets GROUP BY 1`,
		`SELECT date_trunc('quarter', booked), sum(amount) FROM closings GROUP BY 1`,
		`SELECT date_trunc('week', traded), sum(volume) FROM trades GROUP BY 1`,
		`SELECT date_trunc('month', traded), sum(volume) FROM trades GROUP BY 1`,
		`SELECT year(traded), sum(volume) FROM trades GROUP BY 1`,
		`SELECT date_trunc('month', week_end), sum(units) FROM weekly GROUP BY 1`,
		`SELECT date_trunc('quarter', held), count(*) FROM audits GROUP BY 1`,
		`SELECT date_trunc('day', at_time), count(*) FROM calls GROUP BY 1`,
	})
}

func TestAveragesOfAverages(t *testing.T) {
	const byChannel = `WITH c AS (SELECT year, channel, round(avg(total), 2) AS mean, sum(total) AS revenue, count(*) AS n FROM orders WHERE year = 2023 GROUP BY ALL) `
	expect(t, AverageOfAverages, []fault{
		{byChannel + `SELECT avg(mean) FROM c`, "from 73 to 1,387", "[0] []"},
		{byChannel + `SELECT year, round(avg(revenue / nullif(n, 0)), 1) FROM c GROUP BY 1`, "in one row it is 265.9", "[1] []"},
		{byChannel + `, d AS (FROM c WHERE n > 5) SELECT count(*), avg(mean) FROM d`, "avg(mean)", "[1] []"},
		{`SELECT avg(pct) FROM (SELECT channel, 100.0 * count(*) FILTER (total > 100) / count(*) AS pct FROM orders GROUP BY 1)`, "it is 50 where", "[0] []"},
	}, []string{
		byChannel + `SELECT avg(revenue), avg(n) FROM c`,
		byChannel + `SELECT sum(mean * n) / sum(n), avg(mean) FROM c`,
		byChannel + `SELECT avg(mean) AS unweighted_mean FROM c`,
		byChannel + `SELECT channel FROM c WHERE mean > (SELECT avg(mean) FROM c)`,
		byChannel + `SELECT avg(growth) FROM (SELECT revenue / lag(revenue) OVER (ORDER BY channel) AS growth FROM c)`,
		`SELECT avg(mean) FROM (SELECT avg(total) AS mean FROM orders GROUP BY store_id)`,
		byChannel + `SELECT avg(mean) FROM orders JOIN c USING (channel)`,
		`SELECT avg(fee / total) FROM (FROM orders)`,
	})
}

func TestPlainQueriesRunNoProbe(t *testing.T) {
	db := shop(t)
	for _, query := range []string{
		`FROM orders LIMIT 5`, `DESCRIBE orders`, `SELECT name, total FROM orders JOIN customers USING (customer_id)`,
		`SELECT channel, sum(total), avg(total) FROM orders WHERE status = 'paid' GROUP BY 1`,
		`WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT sum(n) FROM r`,
	} {
		c := newChecker(t.Context(), db, run(t, db, query))
		if doubts := c.check(query); len(doubts)+len(c.probes) > 0 {
			t.Errorf("%s: %v, %v", query, doubts, c.probes)
		}
	}
}

const multiplied = `SELECT sum(total) FROM orders JOIN payments USING (order_id)`

func TestWhatCannotBeProbedGivesNoDoubt(t *testing.T) {
	db := shop(t)
	exec(t, db, `CREATE SEQUENCE ids; CREATE VIEW endless AS SELECT i AS order_id FROM range(1000000000000) t(i)`)
	doubling := "WITH c0 AS (SELECT order_id, total FROM orders)"
	for i := range 40 {
		doubling += fmt.Sprintf(", c%d AS (SELECT a.order_id, a.total + b.total AS total FROM c%d a JOIN c%[2]d b USING (order_id))", i+1, i)
	}
	for _, query := range []string{
		doubling + " SELECT sum(total) FROM c40",
		``, `SELEC`, `DELETE FROM orders WHERE status <> 'paid'`, `SELECT sum(a.x) FROM nowhere a JOIN orders USING (order_id) WHERE y <> 1`,
		`SELECT count(*) FROM orders WHERE status <> nextval('ids')::TEXT`, `SELECT a AS b, b AS a, sum(), year() FROM orders, reps GROUP BY a, b, 9`,
		`SELECT sum(total) FROM orders JOIN endless USING (order_id)`,
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		if doubts := Check(ctx, db, query, nil); doubts != nil {
			t.Errorf("%s: %v", query, doubts)
		}
		cancel()
	}
	if next, err := db.Query(t.Context(), `SELECT nextval('ids')`); err != nil || next.Cells[0][0].Text != "1" {
		t.Errorf("a probe had an effect: %v, %v", next, err)
	}
	if len(doubtsOf(t, db, multiplied)) != 1 {
		t.Error("the next check does not work")
	}
}

func TestTheUsersTransactionIsLeftAlone(t *testing.T) {
	db := shop(t)
	exec(t, db, `BEGIN`)
	Check(t.Context(), db, `SELECT count(*) FROM orders WHERE status::INT <> 1`, nil)
	run(t, db, multiplied)
}

func TestAdviceQuotesNoValues(t *testing.T) {
	doubts := doubtsOf(t, shop(t), `SELECT city, year(order_date), sum(total) FROM orders JOIN payments USING (order_id) JOIN stores USING (store_id)
		WHERE status <> 'cancelled' GROUP BY ALL`)
	if len(doubts) != 4 {
		t.Fatalf("got %+v, want four doubts", doubts)
	}
	for _, d := range doubts {
		if strings.ContainsAny(d.Advice, "0123456789'") || !slices.Contains(d.Subject, "orders") {
			t.Errorf("%+v", d)
		}
	}
}
