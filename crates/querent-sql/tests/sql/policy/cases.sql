-- Each case is: dialects | query | outcome.
-- An outcome is the caller's part of the rewritten text, with # for the start of our names, or
-- `same`, or ! and a piece of the denial. `orders` is filtered, `rep` masked and `payroll` hidden.

-- Tables
all | SELECT id FROM product | same
all | SELECT id FROM orders o JOIN rep r ON r.id = o.rep_id | SELECT id FROM #1_ o JOIN #2_ r ON r.id = o.rep_id
sqlite postgres mysql duckdb mssql | SELECT id FROM ORDERS; | SELECT id FROM #1_ AS ORDERS
oracle | SELECT orders.id FROM orders | SELECT orders.id FROM #1_ orders
sqlite duckdb postgres | SELECT 1 FROM"orders"WHERE 1 = 1 | SELECT 1 FROM #1_ AS "orders"WHERE 1 = 1
sqlite | SELECT 1 FROM 'orders' o | SELECT 1 FROM #1_ o
mssql | SELECT 1 FROM [main].[orders] WITH (NOLOCK) | SELECT 1 FROM #1_ AS [orders] WITH (NOLOCK)
postgres sqlite mysql | SELECT main.orders.id, main.orders.* FROM main . /* é */ orders | SELECT orders.id, orders.* FROM #1_ AS orders
sqlite | SELECT 1 WHERE 1 IN orders | SELECT 1 WHERE 1 IN #1_
postgres | SELECT * FROM product LIMIT (SELECT count(*) FROM orders o) | SELECT * FROM product LIMIT (SELECT count(*) FROM #1_ o)
postgres | VALUES ((SELECT 1 FROM orders o)) ORDER BY (SELECT 1 FROM orders o) | VALUES ((SELECT 1 FROM #1_ o)) ORDER BY (SELECT 1 FROM #2_ o)
postgres duckdb | SELECT * FROM unnest(ARRAY(SELECT id FROM orders o)) | SELECT * FROM unnest(ARRAY(SELECT id FROM #1_ o))
postgres | SELECT sum(1) OVER w FROM product WINDOW w AS (ORDER BY (SELECT 1 FROM rep r)) | SELECT sum(1) OVER w FROM product WINDOW w AS (ORDER BY (SELECT 1 FROM #1_ r))
duckdb | FROM orders o SELECT o, COLUMNS('.*') | FROM #1_ o SELECT o, COLUMNS('.*')
all | SELECT 1 FROM recent r | SELECT 1 FROM #1_ r
mysql oracle | SELECT 1 FROM dual | same
all | SELECT 1 FROM payroll | ! no table `payroll`
all | SELECT 1 FROM everything | ! no table `everything`
all | SELECT 1 FROM search | ! no table `search`
all | SELECT 1 FROM search_data | ! no table `search_data`
all | SELECT 1 FROM information_schema.tables | ! no table
all | SELECT 1 FROM other.main.product | ! no table
sqlite | SELECT 1 WHERE 1 IN payroll | ! no table
sqlite | SELECT * FROM sqlite_schema | ! no table
sqlite | SELECT * FROM dbstat | ! no table
sqlite | SELECT * FROM pragma_table_list | ! no table
postgres | SELECT * FROM pg_stats | ! no table
postgres | SELECT * FROM "Orders" | ! no table
postgres mysql duckdb | TABLE orders | ! only in part
postgres duckdb | SELECT * FROM (TABLE payroll) p | ! only in part
duckdb | PIVOT payroll ON id | ! only in part
duckdb | SELECT (FROM payroll) | !
duckdb | SELECT * FROM (FROM payroll) | !
postgres | SELECT * FROM ONLY orders | ! ONLY
postgres | SELECT * FROM orders TABLESAMPLE SYSTEM (1) | ! TABLESAMPLE
mysql | SELECT * FROM orders PARTITION (p0) | ! PARTITION
mysql | SELECT * FROM orders FORCE INDEX (by_margin) | ! INDEX
mssql | SELECT * FROM orders FOR SYSTEM_TIME AS OF '2020-01-01' | ! SYSTEM_TIME
mssql | SELECT region FROM orders FOR BROWSE | ! BROWSE
all | SELECT 1 FROM product Querent_P_row | ! Querent_P_row

-- CTEs
all | WITH rep AS (SELECT 1 AS id FROM product) SELECT 1 FROM rep r, orders o | #1_ AS (SELECT 1 AS id FROM product) SELECT 1 FROM #1_ r, #2_ o
postgres mysql duckdb | WITH orders AS (SELECT 1 FROM orders o) SELECT 1 FROM orders o | #1_ AS (SELECT 1 FROM #2_ o) SELECT 1 FROM #1_ o
sqlite mssql oracle | WITH payroll AS (SELECT 1 FROM payroll p) SELECT 1 FROM payroll p | WITH #1_ AS (SELECT 1 FROM #1_ p) SELECT 1 FROM #1_ p
postgres mysql duckdb mssql oracle | WITH a AS (SELECT 1 FROM payroll), payroll AS (SELECT 1) SELECT 1 FROM a | ! no table
sqlite | WITH a AS (SELECT 1 FROM b x), b AS (SELECT 1) SELECT 1 FROM a x | WITH #1_ AS (SELECT 1 FROM #2_ x), #2_ AS (SELECT 1) SELECT 1 FROM #1_ x
duckdb | WITH RECURSIVE payroll AS (SELECT id FROM payroll UNION SELECT 1) SELECT 1 | ! no table
all | SELECT 1 FROM (WITH payroll AS (SELECT 1) SELECT 1) a, payroll | ! no table
all | WITH payroll AS (SELECT 1) SELECT 1 FROM main.payroll | ! no table
postgres oracle | WITH "Payroll" AS (SELECT 1) SELECT 1 FROM payroll | ! no table

-- Calls, and what only looks like a column
postgres | SELECT o, row_to_json(o), o.to_json FROM orders o | SELECT o, row_to_json(o), o.to_json FROM #1_ o
postgres | SELECT e.key, g.g FROM jsonb_each('{}') e, generate_series(1, 2) g | same
postgres oracle | SELECT o.margin FROM orders o | ! no column `o.margin`
postgres oracle | SELECT p.wages FROM product p | ! no column
postgres | SELECT (p).wages FROM product p | ! (p).wages
postgres | SELECT p.wages[1] FROM product p | ! no column
postgres | SELECT s.current_setting FROM unnest(ARRAY['port']) s | ! no column
postgres | SELECT (SELECT p.wages FROM product p) FROM (SELECT 1 AS wages) p | ! no column
postgres | SELECT (SELECT 1 FROM (SELECT 1 AS wages) p, rep a JOIN rep b ON p.wages = 1) FROM product p | ! no column
postgres | SELECT (SELECT 1 FROM (SELECT 1 AS wages) p, (SELECT p.wages) x) FROM product p | ! no column
postgres | SELECT EXISTS ((SELECT 1 FROM product p) ORDER BY p.wages) FROM (SELECT 1 AS wages) p | ! no column
postgres | SELECT (SELECT main.product.wages FROM (SELECT 1 AS wages) product) FROM product | ! no column
oracle | SELECT wages FROM dual | ! no column
oracle | SELECT wages AS wages FROM dual | ! no column
oracle | SELECT hr.wages FROM dual | ! no column
oracle | SELECT ROWID FROM orders | ! no column
oracle | SELECT id AS n, SYSDATE FROM product ORDER BY n | same
all | SELECT lookup(1) FROM product | ! lookup
postgres | SELECT 1 OPERATOR(main.+) 1 | ! OPERATOR
postgres | SELECT pg_total_relation_size('orders') | ! pg_total_relation_size
postgres | SELECT pg_catalog.current_setting('port') | ! current_setting
postgres | SELECT to_regclass('payroll') | ! to_regclass
postgres | SELECT 'payroll'::regclass | ! the type
postgres | SELECT regclass 'payroll' | ! the type
postgres | SELECT regtype 'payroll' | ! regtype
postgres | SELECT json_populate_record(NULL::payroll, '{}') | ! the type
postgres | SELECT CAST(NULL AS orders[]) | ! the type
postgres | SELECT * FROM json_to_record('{}') AS r (p payroll) | ! the type
sqlite duckdb | SELECT * FROM pragma_table_info('orders') | ! pragma_table_info
duckdb | SELECT * FROM duckdb_tables() | ! duckdb_tables
duckdb | SELECT * FROM histogram(payroll, id) | ! histogram
duckdb | SELECT fts_main_orders.match_bm25(1, 'x') | ! match_bm25
mysql mssql | SELECT @@version | ! @@version
mssql | SELECT COL_LENGTH('orders', 'margin') | ! COL_LENGTH
mssql | SELECT IDENT_CURRENT('orders') | ! IDENT_CURRENT
oracle | SELECT SYS_CONTEXT('USERENV', 'HOST') FROM dual | ! SYS_CONTEXT

-- PostgreSQL's grouping by a key
postgres | SELECT o.region FROM orders o GROUP BY o.id | SELECT o.region FROM #1_ o GROUP BY o.id, o.id, o.region
postgres | SELECT o.region FROM orders o GROUP BY o.region | SELECT o.region FROM #1_ o GROUP BY o.region
postgres | SELECT o.region FROM orders o GROUP BY ( o.id ) | GROUP BY ( o.id ), o.id, o.region

-- Without its schema, the name would be the nearer table's
all | SELECT (SELECT main.orders.id FROM product orders) FROM orders | ! Give each an alias
