-- sqlite postgres mysql duckdb mssql oracle
SELECT DISTINCT(a), COUNT(DISTINCT(b)) FROM t WHERE(a > 1) AND NOT(b) AND EXISTS(SELECT 1 FROM u) AND c IN(1, 2)
SELECT CASE WHEN(a) THEN(1) ELSE(2) END FROM(SELECT * FROM t)s JOIN(SELECT * FROM u)v ON(s.a = v.a)
SELECT 1e3, 1.5E-2, .5, 5., t1.a2, a-1, a/2*3 FROM t1 /* it's; DROP TABLE t */ -- it's
;; SELECT sleep, nextval, password, credentials.id FROM credentials, users;;
SELECT sum(a) OVER (ORDER BY b ROWS UNBOUNDED PRECEDING EXCLUDE TIES) FROM t
SELECT TRIM(LEADING FROM a), TRIM(BOTH 'x' FROM a) FROM t
SELECT 'a''b', '' FROM t
SELECT a FROM t WHERE a IN (VALUES (1), (2))
-- sqlite
VALUES (1, 2), (3, 4)
SELECT a FROM t WHERE a ISNULL OR b NOTNULL OR c NOT NULL OR d IS NOT DISTINCT FROM 1
SELECT a FROM t INDEXED BY i WHERE a IN u AND b NOT GLOB 'x*' AND c NOT REGEXP 'y' AND d NOT MATCH 'z'
SELECT x'00ff', 0xFF, a -> '$.b', a ->> 0, a COLLATE NOCASE, ~a, a << 2, CAST(a AS UNSIGNED BIG INT) FROM t
SELECT glob('a*', a), like('a%', a), replace(a, 'x', 'y'), max(a, b), char(65), time('now') FROM main.t
SELECT * FROM t NATURAL LEFT OUTER JOIN u CROSS JOIN v ON 1 WHERE (a, b) IN (VALUES (1, 2)) LIMIT -1 OFFSET 2
WITH w AS NOT MATERIALIZED (SELECT 1), x AS MATERIALIZED (SELECT 2) SELECT * FROM w, x
SELECT group_concat(DISTINCT a ORDER BY b), count() FROM t WINDOW w AS (ORDER BY a), x AS (w ROWS 1 PRECEDING)
SELECT key, value, action, replace, "order", 'a' 'b' FROM json_tree('{}'), pragma_table_list /* open
SELECT bm25(docs), snippet(docs, 0, '[', ']', '…', 8) FROM docs WHERE docs MATCH 'x' ORDER BY rank
SELECT top, view, offset, interval, trim, struct, array FROM t
-- postgres
(TABLE a) UNION ALL TABLE public.b ORDER BY 1 LIMIT 2
WITH w AS (TABLE a) TABLE w
SELECT 1 AS table, 2 AS into, t.table FROM t WHERE a IN (TABLE b)
SELECT (address).city, (jsonb_each(meta)).key, (t).*, (t.a).b, a[1].b, lo_price, t.lo_price FROM t
SELECT pg_catalog.lower(a), "lower"(a), current_user, current_date, current_schema, localtime FROM t
SELECT a FROM ONLY t WHERE a BETWEEN SYMMETRIC 2 AND 1 AND b ISNULL AND c LIKE ALL (ARRAY['a%']) AND d ILIKE ANY (ARRAY['b'])
SELECT * FROM ROWS FROM (generate_series(1, 2), unnest(ARRAY[1])) WITH ORDINALITY AS r(a, b, n)
WITH RECURSIVE w(a) AS (SELECT 1) SEARCH DEPTH FIRST BY a SET s CYCLE a SET c TO true DEFAULT false USING p SELECT * FROM w
SELECT a, b FROM t JOIN u USING (a) AS j GROUP BY DISTINCT ROLLUP (a), CUBE (b)
SELECT mode() WITHIN GROUP (ORDER BY a), ARRAY(SELECT 1), ROW(1, 2), concat(VARIADIC ARRAY['a']) FROM t
SELECT a AT TIME ZONE 'UTC', (a, b) OVERLAPS (c, d), EXTRACT(ISODOW FROM a), make_interval(days => 1), INTERVAL '1' DAY, a AT LOCAL FROM t
SELECT a #>> '{b}', a @> '{}', a ? 'b', a ?| ARRAY['b'], a @? '$.b', a - 'b', to_tsvector(a) @@ to_tsquery('b'), a <-> b, |/ 4, @ a, 2 ^ 3 FROM t
SELECT * FROM t, LATERAL (SELECT 1) l, LATERAL jsonb_to_recordset(a) AS r(b int, c text), json_to_record(a) AS (d int)
SELECT U&'d\0061t', B'101', X'ff', $$it's$$, $a$ $$ $a$, a$b, a COLLATE "C", COLLATION FOR (a) /* /* nested */ ' */ FROM t
SELECT JSON_VALUE(a, '$.b' RETURNING int DEFAULT 0 ON ERROR), JSON_OBJECT('a' VALUE 1), JSON_QUERY(a, '$' WITH WRAPPER), a IS JSON FROM t
SELECT * FROM JSON_TABLE('[]', '$[*]' COLUMNS (a int PATH '$.a', n FOR ORDINALITY)) j
SELECT xmlelement(name a, xmlattributes(b AS c), d), xmlforest(a AS b), xpath('/a', b) FROM t
SELECT a OPERATOR(pg_catalog.+) b, TIMESTAMP WITH TIME ZONE '2024-01-01', a::interval day, substring(a SIMILAR 'x' ESCAPE '#') FROM t ORDER BY a USING > LIMIT ALL
SELECT a FROM t OFFSET 1 + 1 ROWS FETCH FIRST (1 + 1) ROWS ONLY
SELECT sum(a) year, count(*) month, 1 name FROM t GROUP BY ()
-- mysql
SELECT 1--1, a MOD 2, MOD(a, 2), !a, a XOR b, a SOUNDS LIKE b, a NOT RLIKE 'x', a && b, a->>'$.b', 1 MEMBER OF (a) FROM t
SELECT a + INTERVAL '1:30' HOUR_MINUTE, EXTRACT(DAY_SECOND FROM a), GET_FORMAT(DATE, 'EUR'), INTERVAL 1 DAY + a, UTC_DATE FROM t
SELECT CHAR(65 USING utf8mb4), CONVERT(a, CHAR(10)), CONVERT(a, SIGNED INTEGER), CAST(a AS CHAR(5) CHARSET latin1), _utf8mb4'a' COLLATE utf8mb4_bin, b'01', 0xFF FROM t
SELECT /*+ NO_ICP(t) */ SQL_NO_CACHE DISTINCT 2024_sales, t.1st FROM t PARTITION (p) FORCE INDEX FOR ORDER BY (i) STRAIGHT_JOIN u ON 1
SELECT MATCH (a, b) AGAINST ('x' IN BOOLEAN MODE), INSERT(a, 1, 2, 'x'), REPLACE(a, 'x', 'y'), LEFT(a, 1), INTERVAL(1, 2, 3), @@version FROM t
SELECT GROUP_CONCAT(a, b ORDER BY c DESC SEPARATOR ',' LIMIT 3) FROM t GROUP BY a DESC
SELECT * FROM JSON_TABLE(a, '$[*]' COLUMNS (b INT PATH '$.b' DEFAULT '0' ON EMPTY)) AS j, mysql.time_zone_name
SELECT JSON_VALUE(a, '$.b' RETURNING DECIMAL(4, 2)), WEIGHT_STRING(a), TIMESTAMP(a, b), DATE '2024-01-01' FROM t FOR SYSTEM_TIME ALL
VALUES ROW(1, 2), ROW(3, 4)
TABLE t ORDER BY a LIMIT 1
SELECT 1 FROM DUAL
-- duckdb
SELECT E'it\'s; DROP TABLE t', $$it's$$, 1_000, 2 ** 3, 7 // 2, a ^@ 'x', a GLOB 'x*', a NOT ILIKE 'x', a SIMILAR TO 'x' FROM t
WITH w AS (FROM t) PIVOT w ON a, b IN ('x', 'y') USING sum(c) AS total, count(*) GROUP BY d ORDER BY d LIMIT 2
FROM (PIVOT (SELECT * FROM t) ON a USING first(b))
PIVOT t JOIN u ON t.a = u.a ON b USING sum(c)
PIVOT t USING sum(c) GROUP BY a
UNPIVOT t ON a, b INTO NAME month VALUE sales
UNPIVOT t ON COLUMNS(* EXCLUDE (a)) INTO NAME month VALUE sales
SELECT (FROM u SELECT max(b)) FROM (FROM t) WHERE a IN (FROM u) AND EXISTS (FROM u)
FROM t UNPIVOT (sales FOR month IN (a, b))
SELECT [lower(x) FOR x, i IN string_split(a, ' ') IF len(x) > 1], [[y FOR y IN x] FOR x IN b] FROM t
SELECT list_transform(a, x -> x + 1), list_reduce(a, (x, y) -> x + y), list_filter(a, lambda x: x > 1), a[1:2], a[:2], a[-1], a[::2] FROM t
SELECT a.trim().upper(), (a).lower(), 'x'.upper(), s.b.c, s.*, {'a': 1}.a, MAP {'a': 1}, struct_pack(a := 1), a::STRUCT(b INT), a::INT[3] FROM main.t
SELECT total: sum(a), "b c": {x: 1, y: 2} FROM t USING SAMPLE 10%
SELECT * FROM t USING SAMPLE reservoir(50 ROWS) REPEATABLE (1)
SELECT * FROM t USING SAMPLE 10 PERCENT (bernoulli, 1)
SELECT * FROM t TABLESAMPLE 10% LIMIT 5%
SELECT * FROM t POSITIONAL JOIN u ASOF LEFT JOIN v USING (a) SEMI JOIN w ON true ANTI JOIN x USING (a)
SELECT * RENAME (a AS b), coalesce(*COLUMNS(*)), min(COLUMNS(c -> c LIKE 'a%')) FROM t
SELECT * LIKE 'a%' FROM t
SELECT count() FILTER (a > 1), first(a ORDER BY b), lag(a IGNORE NULLS) OVER (), TRY_CAST(a AS INT) FROM t QUALIFY row_number() OVER () = 1
SELECT INTERVAL 1 DAY, INTERVAL (a) MONTH, INTERVAL 2 WEEKS, EXTRACT(epoch FROM a), a IN [1, 2], 'x' IN a, #1, FROM range(3) r(a), generate_series(1, 2), unnest([1])
SELECT a FROM t GROUP BY GROUPING SETS ((a), ()) ORDER BY ALL DESC
WITH RECURSIVE w(a, b) USING KEY (a) AS (SELECT 1, 2) FROM w
FROM (VALUES (1, 2)) v(a, b), duckdb_tables(), information_schema.columns
-- mssql
SELECT a FROM t (NOLOCK) INNER HASH JOIN u WITH (NOLOCK, INDEX(i)) ON a !< b OPTION (RECOMPILE, MAXDOP 1, HASH JOIN, USE HINT ('X'))
SELECT TRY_PARSE(a AS date USING 'en-GB'), TRY_CONVERT(varchar(max), a, 120), IIF(a > 1, 1, 0), LEFT(a, 1), $1.50, 0xFF, @@VERSION, CURRENT_USER FROM db.dbo.t
SELECT (SELECT a FROM t FOR XML PATH(''), TYPE).value('.', 'nvarchar(max)'), t.x.value('/a', 'int'), geography::Point(1, 2, 4326).STDistance(g) FROM t CROSS APPLY t.x.nodes('/a') AS n(c)
SELECT * FROM t CROSS APPLY STRING_SPLIT(a, ',') s OUTER APPLY OPENJSON(b) WITH (c int '$.c') j ORDER BY a OFFSET 1 ROWS FETCH NEXT 2 ROWS ONLY FOR JSON PATH
SELECT a, 'total' = SUM(b), [open], [a]]b] FROM t TABLESAMPLE (10 PERCENT) GROUP BY a WITH ROLLUP
SELECT a AT TIME ZONE 'UTC', a COLLATE Latin1_General_CI_AS, {d '2024-01-01'}, a%b FROM t FOR SYSTEM_TIME BETWEEN '2020' AND '2021' WHERE CONTAINS(a, 'x')
SELECT a FROM db..t UNPIVOT (v FOR k IN (a, b)) u, sys.tables GROUP BY GROUPING SETS ((a), ())
-- oracle
SELECT UNIQUE a, SYSDATE, USER, 1.5f, nq'{it's}', q'!a'b!', DBMS_LOB.SUBSTR(a, 1), DBMS_RANDOM.VALUE FROM t, u WHERE t.a = u.a(+) AND a ^= 1 MINUS SELECT 1 FROM dual
SELECT CONNECT_BY_ROOT a, SYS_CONNECT_BY_PATH(a, '/') FROM t START WITH b IS NULL CONNECT BY NOCYCLE PRIOR a = b ORDER SIBLINGS BY a
SELECT MIN(a) KEEP (DENSE_RANK FIRST ORDER BY b DESC, c) OVER (PARTITION BY d), NTH_VALUE(a, 2) FROM LAST IGNORE NULLS OVER () FROM t
SELECT LISTAGG(DISTINCT a, ',' ON OVERFLOW TRUNCATE '…' WITH COUNT) WITHIN GROUP (ORDER BY a), TO_NUMBER(a DEFAULT 0 ON CONVERSION ERROR) FROM t SAMPLE (10) SEED (1)
SELECT (a - b) DAY(3) TO SECOND, INTERVAL '1-2' YEAR TO MONTH, INTERVAL '100' DAY(3), CAST(a AS VARCHAR2(10 CHAR)), CAST(a AS TIMESTAMP WITH LOCAL TIME ZONE), TRUNC(a, 'MM') FROM t PARTITION (p)
SELECT JSON_OBJECT(KEY 'a' VALUE b), JSON_VALUE(a, '$.b' RETURNING NUMBER NULL ON ERROR) FROM t, JSON_TABLE(t.a, '$[*]' COLUMNS (b NUMBER PATH '$.b')) j
SELECT COLUMN_VALUE FROM TABLE(SYS.ODCINUMBERLIST(1, 2)) CROSS APPLY (SELECT 1 FROM dual) FETCH FIRST 10 PERCENT ROWS WITH TIES
WITH w(a) AS (SELECT 1 FROM dual) SEARCH DEPTH FIRST BY a SET s CYCLE a SET c TO 'Y' DEFAULT 'N' SELECT * FROM w
SELECT * FROM t PARTITION BY (a) RIGHT OUTER JOIN u ON t.b = u.b
SELECT * FROM t UNPIVOT INCLUDE NULLS (v FOR k IN (a AS 'A', b AS 'B'))
SELECT RTRIM(XMLAGG(XMLELEMENT(e, a || ',').EXTRACT('//text()') ORDER BY a).GETCLOBVAL(), ',') FROM t
-- sqlite postgres mysql duckdb mssql
SELECT "a""b" FROM t
