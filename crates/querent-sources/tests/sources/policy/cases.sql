-- Each case is: dialects | query. Under the policy it must give what it gives on the copy: the same
-- columns and rows, or after a ! an error on both.

-- Whole rows, and the names of columns
all | SELECT * FROM orders
all | SELECT r.*, i.* FROM rep r, item i
all | SELECT orders.id, amount + 1, (SELECT COUNT(*) FROM item), (select max(o.id) from orders o) FROM orders
sqlite duckdb | SELECT (SELECT COUNT(*) FROM "orders"), ID FROM Orders
all | WITH few AS (SELECT id FROM orders) SELECT (SELECT MIN(id) FROM few)
postgres duckdb | SELECT o, to_json(o), CAST(o AS text) FROM orders o
postgres | SELECT row_to_json(orders), json_agg(rep.*) OVER () FROM orders JOIN rep ON rep.id = 1 WHERE orders.id = 2
duckdb | SELECT COLUMNS('m.*|c.*') FROM orders
duckdb | SELECT * EXCLUDE (id) FROM orders
sqlite duckdb | SELECT main.orders.amount FROM main.orders
postgres | SELECT public.orders.amount, public.orders.* FROM public.orders
all | SELECT * FROM orders NATURAL JOIN (SELECT 'secret' AS margin, 2 AS rep_id) guess
all | SELECT * FROM orders JOIN item USING (id)
postgres | SELECT o.region, o.card, COUNT(*) FROM orders o JOIN rep r ON r.id = o.rep_id GROUP BY o.id
postgres | SELECT o.region, COUNT(*) FROM orders o GROUP BY (o.id)
postgres | SELECT r.id, r.email, COUNT(*) FROM orders o JOIN rep r ON r.id = o.rep_id GROUP BY 1
postgres duckdb | SELECT r.name, x.n FROM rep r, LATERAL (SELECT COUNT(*) AS n FROM orders o WHERE o.rep_id = r.id) x
postgres | SELECT e.key, e.value FROM orders o, jsonb_each(to_jsonb(o)) e
sqlite | SELECT e.value FROM orders o, json_each(json_array(o.id, o.card)) e
sqlite | SELECT (1, 5, '1') IN paid, (2, 0, 'secret') IN paid
sqlite | SELECT "margin" FROM orders
postgres duckdb mysql | (SELECT id FROM orders) UNION (SELECT id FROM item) ORDER BY 1
postgres duckdb | (WITH o AS (SELECT id FROM orders) SELECT id FROM o)
all | ! SELECT margin FROM orders
all | ! SELECT 1 FROM orders a JOIN orders b USING (margin)
all | ! SELECT 1 FROM orders ORDER BY margin

-- Shadows
all | WITH rep AS (SELECT 2 AS id, 'secret1@x.org' AS email) SELECT * FROM item
all | WITH orders AS (SELECT id, 1 AS rep_id FROM product) SELECT * FROM item
all | SELECT (SELECT COUNT(*) FROM orders) AS n FROM (SELECT 'eu' AS region) orders
all | SELECT * FROM (WITH orders AS (SELECT 1 AS one) SELECT * FROM orders) a, orders
postgres mysql duckdb | WITH orders AS (SELECT * FROM orders WHERE id > 9) SELECT * FROM orders
all | WITH a AS (SELECT id FROM orders), orders AS (SELECT 99 AS id) SELECT * FROM a
all | WITH RECURSIVE a AS (SELECT id FROM orders), orders AS (SELECT 99 AS id) SELECT * FROM a
all | WITH RECURSIVE up AS (SELECT MIN(id) AS n FROM orders UNION ALL SELECT o.id FROM up JOIN orders o ON o.id = up.n + 2) SELECT up.n FROM up
duckdb | WITH RECURSIVE orders AS (SELECT id FROM orders UNION SELECT id + 100 FROM orders WHERE id < 9) SELECT * FROM orders

-- Errors that only a hidden row would cause
all | SELECT id FROM orders WHERE ABS(amount) > 0
all | SELECT id FROM orders WHERE 10 / amount > 1
all | SELECT id FROM orders WHERE amount - 1 > 1
all | SELECT o.id FROM product p JOIN orders o ON ABS(o.amount) = p.id
all | SELECT id FROM product WHERE id IN (SELECT ABS(amount) FROM orders)
all | SELECT id FROM orders WHERE id = 3 AND ABS(amount) > 0
postgres duckdb | SELECT id FROM orders WHERE CAST(code AS INTEGER) > 1
postgres duckdb | SELECT id FROM paid WHERE CAST(note AS INTEGER) > 1
postgres duckdb | SELECT id FROM item WHERE CAST(replace(label, 'box', '1') AS INTEGER) = 1
postgres | SELECT id FROM orders WHERE code LIKE '%secret\'
sqlite | SELECT id FROM orders WHERE code > '' AND json(code) IS NOT NULL
sqlite | SELECT id FROM paid WHERE json(note) IS NOT NULL
mysql | SELECT id FROM orders WHERE EXP(1000 * (code LIKE 'secret%')) > 0
mysql | SELECT id FROM paid WHERE EXP(1000 * (note = 'secret')) > 0
