-- A shop with four orders a day from 1 January 2023 to 12 June 2024.
CREATE TABLE regions AS FROM (VALUES (1, 'North', 100), (2, 'South', 200), (3, 'West', 300), (4, 'Empty', 50)) t(region_id, region, target);
CREATE TABLE customers AS SELECT i AS customer_id, 'Customer ' || i AS name, 1 + i % 3 AS region_id, 20 + i AS age, 1000 * i AS credit_limit,
    CASE WHEN i % 5 > 0 THEN ['retail', 'trade', 'public'][1 + i % 3] END AS segment FROM range(1, 41) t(i);
CREATE TABLE orders AS SELECT i AS order_id, DATE '2023-01-01' + (i // 4)::INT AS order_date, year(order_date) AS year, month(order_date) AS month,
    1 + i % 30 AS customer_id, CASE WHEN i % 10 > 0 THEN 1 + i % 5 END AS rep_id, 1 + i % 8 AS store_id,
    CASE WHEN i % 20 = 0 THEN 'phone' ELSE 'web' END AS channel, (CASE WHEN i % 20 = 0 THEN 500 ELSE 20 END + i % 13)::DECIMAL(9, 2) AS total,
    5 AS shipping_cost, CASE WHEN i % 11 > 0 THEN ['paid', 'paid', 'cancelled'][1 + i % 3] END AS status,
    CASE WHEN status IS NOT NULL THEN 2 END AS fee, CASE WHEN i > 0 THEN 'ok' END AS note, CASE WHEN i % 9 = 0 THEN 1 + i % 2 END AS promo_id
    FROM range(2116) t(i);
CREATE TABLE products AS SELECT i AS product_id, ['toys', 'books'][1 + i % 2] AS category, 3 * i AS price FROM range(1, 13) t(i);
CREATE TABLE order_items AS SELECT order_id, n AS line, 1 + (order_id + n) % 10 AS product_id, n AS quantity FROM orders, range(1, 4) t(n) WHERE n <= 1 + order_id % 3;
CREATE TABLE payments AS SELECT order_id, total / 2 AS paid FROM orders, range(2);
CREATE TABLE returns AS SELECT order_id, total AS refund, ['broken', 'late'][1 + order_id % 2] AS reason FROM orders WHERE order_id % 7 = 0;
CREATE TABLE tickets AS SELECT i AS ticket_id, 1 + i % 20 AS customer_id FROM range(70) t(i);
CREATE TABLE promos AS FROM (VALUES (1, 'spring'), (2, 'winter')) t(promo_id, promo);
CREATE TABLE reps AS SELECT i AS rep_id, 'Rep ' || i AS rep, nullif(i // 2, 0) AS boss_id FROM range(1, 8) t(i);
-- Store 8 is missing.
CREATE TABLE stores AS SELECT i AS store_id, 'City ' || i AS city FROM range(1, 8) t(i);
-- Two customers have an old row too.
CREATE TABLE tiers AS SELECT customer_id, 'gold' AS tier, true AS is_current FROM customers UNION ALL VALUES (1, 'silver', false), (2, 'silver', false);
CREATE TABLE product_tags AS SELECT product_id, tag FROM products, (VALUES ('new'), ('gift')) t(tag);

CREATE TABLE budgets AS SELECT d::DATE AS booked, 10 AS amount FROM generate_series(DATE '2022-01-01', DATE '2024-12-01', INTERVAL 1 MONTH) t(d);
CREATE TABLE closings AS SELECT last_day(booked) AS booked, amount FROM budgets;
CREATE TABLE trades AS SELECT d::DATE AS traded, 7 AS volume FROM generate_series(DATE '2022-01-03', DATE '2023-12-29', INTERVAL 1 DAY) t(d) WHERE isodow(d) < 6;
CREATE TABLE weekly AS SELECT d::DATE AS week_end, 7 AS units FROM generate_series(DATE '2023-01-07', DATE '2024-05-25', INTERVAL 7 DAY) t(d);
CREATE TABLE audits AS SELECT DATE '2021-01-20' + (i * 25 + i * i % 17)::INT AS held FROM range(43) t(i);
CREATE TABLE visits AS SELECT at_time FROM generate_series(TIMESTAMP '2024-03-01', TIMESTAMP '2024-03-20 09:00', INTERVAL 30 MINUTE) t(at_time);
CREATE TABLE calls AS FROM visits WHERE hour(at_time) BETWEEN 9 AND 17 AND day(at_time) < 20;
