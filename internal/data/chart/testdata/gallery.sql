-- The data of the gallery. It uses whole-number arithmetic alone, so it is the same on every machine.
CREATE TABLE sales AS
SELECT ['North', 'South', 'East', 'West'][1 + i % 4] AS region,
       ['Online', 'Retail', 'Trade'][1 + i // 4 % 3] AS channel,
       last_day(DATE '2024-01-01' + INTERVAL (i // 12 % 12) MONTH) AS month,
       20 + i * i % 31 + i * 7 % 23 + i // 12 % 12 * 3 + i % 4 * 9 AS units,
       units * (40 - i // 4 % 3 * 11) + i * i * i % 499 AS revenue
FROM range(288) t(i);

CREATE TABLE monthly AS
SELECT month, sum(revenue) AS revenue, sum(revenue) - 9000 AS low, sum(revenue) + 7000 AS high, (20 + month(month) * 5 % 11) / 100 AS margin
FROM sales WHERE month(month) != 5 GROUP BY month ORDER BY month;

CREATE TABLE changes AS
SELECT region || 'ern district and its suburbs' AS district, sum(units) - 5400 AS change FROM sales GROUP BY region ORDER BY change DESC;

CREATE TABLE stores AS
SELECT ['North', 'South'][1 + i % 2] AS region, (i + 2) ** 3 AS visits, 10 + 2 * i + i * i % 13 AS spend, 1 + i * 17 % 40 AS staff FROM range(24) t(i);

CREATE TABLE swings AS
SELECT region || 'ern district and its suburbs' AS district, channel, sum(units) - 1750 AS change FROM sales GROUP BY ALL ORDER BY ALL;

-- Day 42 stands alone between two gaps, and the second sensor starts late.
CREATE TABLE readings AS
SELECT DATE '2024-01-01' + i::INT AS day, sensor, 30 + i * i % 17 + 9 * sensor AS level
FROM range(80) t(i), range(2) s(sensor) WHERE (i NOT BETWEEN 36 AND 48 OR i = 42) AND (sensor = 0 OR i > 15);

CREATE TABLE items AS SELECT 'item ' || i AS item, 200 - i AS sold FROM range(60) t(i);
