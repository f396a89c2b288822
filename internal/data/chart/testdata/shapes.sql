-- Tables of awkward shapes. Each has a category k, a second category g, a date d and numbers v and w.
CREATE MACRO noise(i, salt) AS (hash(i, salt) % 1000 + hash(i, salt + 1) % 1000 + hash(i, salt + 2) % 1000)::DOUBLE / 1500 - 1;

CREATE TABLE plain AS
SELECT ['North', 'South', 'East', 'West', 'Central'][1 + (hash(i) % 5)::INT] AS k,
       ['Online', 'Retail', 'Trade'][1 + (hash(i, 9) % 3)::INT] AS g,
       (DATE '2024-01-01' + INTERVAL (i % 18) MONTH)::DATE AS d,
       round(4000 + 2500 * noise(i, 1) + 120 * (i % 18) + 600 * (hash(i, 9) % 3), 2) AS v,
       round(v / 90 + 20 * noise(i, 5), 1) AS w
FROM range(900) t(i);

CREATE TABLE long AS
SELECT * REPLACE ('Department of regional planning and the environment, ' || k AS k, g || ' sales through partners and their subsidiaries' AS g) FROM plain;

CREATE TABLE negative AS SELECT * REPLACE (v - 5700 AS v, w - 70 AS w) FROM plain;

CREATE TABLE missing AS
SELECT nullif(k, 'East') AS k, nullif(g, 'Trade') AS g, CASE WHEN w > 80 THEN 'infinity'::DATE WHEN w > 40 THEN d END AS d,
       CASE WHEN w > 85 THEN 'nan'::DOUBLE WHEN w > 80 THEN '-inf'::DOUBLE WHEN w < 70 THEN v END AS v, w
FROM plain;

CREATE TABLE one AS FROM plain LIMIT 1;

CREATE TABLE empty AS FROM plain LIMIT 0;

CREATE TABLE many AS
SELECT 'item ' || hash(i) % 200 AS k, 'group ' || hash(i, 3) % 200 AS g, DATE '2020-01-01' + (i % 1500)::INT AS d,
       exp(2 * noise(i, 1)) * 1000 AS v, noise(i, 5) AS w
FROM range(20000) t(i);

CREATE TABLE scripts AS
SELECT * REPLACE (MAP {'North': '東京都', 'South': 'Москва', 'East': 'شارع 12 القاهرة', 'West': 'תל אביב', 'Central': '서울'}[k] AS k,
                  MAP {'Online': 'say "hi" \', 'Retail': 'constructor', 'Trade': '<b>$5 and $6'}[g] AS g)
FROM plain;
