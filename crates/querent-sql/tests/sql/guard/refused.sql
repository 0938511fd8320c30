-- sqlite postgres mysql duckdb mssql oracle: not-read-only
DELETE is not even SQL
(UPDATE t SET a = 1)
EXPLAIN SELECT 1
SELECT 1; SELECT 2
SELECT 1; END; DROP TABLE t
WITH w AS (SELECT 1) DELETE FROM t
WITH w AS (SELECT 1) INSERT INTO t SELECT * FROM w
SELECT * FROM (WITH w AS (UPDATE t SET a = 1) SELECT 1) s
SELECT 1 UNION SELECT a INTO u FROM t
SELECT a FROM t FOR UPDATE OF a NOWAIT
SELECT a FROM t FOR NO KEY UPDATE
SELECT a FROM t FOR SHARE
SELECT NEXT VALUE FOR browse
-- sqlite postgres mysql duckdb mssql oracle: unknown-function
SELECT purge()
SELECT app.purge(a) FROM t
SELECT * FROM purge(1)
SELECT * FROM t JOIN u ON purge(a) = 1
SELECT sum(a) OVER (PARTITION BY purge(a) ROWS 1 PRECEDING EXCLUDE TIES) FROM t
SELECT sum(a) OVER (ROWS purge(a) PRECEDING) FROM t
SELECT CAST(purge(a) AS int), 1 FROM t
SELECT a FROM t GROUP BY a HAVING CASE WHEN a THEN purge(a) END
SELECT TRIM(LEADING FROM purge(a)) FROM t
SELECT * FROM (VALUES (purge(1))) v
-- sqlite postgres mysql duckdb mssql oracle: syntax
SELECT 1 END x y
SELECT 'open
SELECT 1.e(2)
SELECT 1e1from t
-- sqlite postgres mysql duckdb mssql oracle: empty
; /* nothing */ ;
-- sqlite: unknown-function
SELECT * FROM pragma_optimize
SELECT * FROM main.PRAGMA_wal_checkpoint
SELECT 1 WHERE 1 IN fsdir2('/x')
SELECT 1 WHERE 1 IN pragma_optimize
SELECT `writefile`('/x', 'y'), fts3_tokenizer('a')
-- sqlite: forbidden
SELECT * FROM 'fsdir' WHERE path = '/x'
-- sqlite: syntax
SELECT $a('), readfile('/x') --')
SELECT x'\', readfile('/x') --'
SELECT [a]], readfile('/x') --]
-- postgres: unknown-function
SELECT public.lower(a) FROM t
SELECT app.trim(a) FROM t
SELECT (pg_ls_dir('.')).*
SELECT "Lower"(a) FROM t
SELECT (a).pg_sleep FROM t
SELECT (1).purge
SELECT f.pg_read_file FROM unnest(ARRAY['/x']) f
SELECT * FROM t, LATERAL pg_ls_dir('.')
SELECT * FROM ROWS FROM (generate_series(1, 2), pg_ls_dir('.'))
SELECT a FROM t LIMIT pg_sleep(1)
SELECT a[pg_sleep(1)] FROM t
SELECT * FROM t TABLESAMPLE SYSTEM (pg_sleep(1))
SELECT * FROM ts_stat('SELECT 1')
SELECT $a$ $b$ $a$, pg_sleep(1) -- $b$
SELECT pg_sleep/**/(1)
-- postgres: forbidden
SELECT * FROM ONLY pg_authid
SELECT * FROM ONLY (pg_authid)
SELECT * FROM (TABLE pg_catalog.pg_authid) a
SELECT ARRAY(TABLE pg_shadow)
SELECT * FROM information_schema.user_mapping_options
SELECT * FROM pg_toast.pg_toast_1260
-- postgres: syntax
SELECT * FROM u&"pg_sh\0061dow"
-- mysql: not-read-only
SELECT @n := @n + 1 FROM t
SELECT a FROM t INTO @a
SELECT s.nextval
-- mysql: unknown-function
SELECT 1 --SLEEP(1)
SELECT BENCHMARK(1000000, 1)
SELECT LAST_INSERT_ID(5)
SELECT app.lower(a) FROM t
SELECT CAST(SLEEP(1) AS CHAR CHARACTER SET utf8)
-- mysql: forbidden
SELECT /*+ SET_VAR(max_execution_time = 0) */ 1
SELECT /*+ MAX_EXECUTION_TIME(0) */ 1
SELECT 1 /*M!100000 , 2 */
SELECT * FROM MYSQL.user
TABLE mysql.servers
-- mysql: syntax
SELECT b"\", SLEEP(1) -- "
SELECT a FROM t PROCEDURE ANALYSE()
-- duckdb: not-read-only
FROM (SUMMARIZE 'x.csv')
-- duckdb: unknown-function
SELECT a.getenv() FROM t
SELECT a[1].lower().getenv() FROM t
SELECT [getenv(x) FOR x IN a] FROM t
SELECT [x FOR x IN a IF getenv(x)] FROM t
SELECT list_transform(a, lambda x: getenv(x)) FROM t
SELECT current_setting('s3_secret_access_key')
SELECT E'\'', getenv('x') --'
PIVOT read_csv('x') ON a USING sum(b)
PIVOT t ON getenv(a) USING sum(b)
PIVOT t ON a USING sum(getenv(b))
FROM t ASOF JOIN glob('*') ON true
-- duckdb: forbidden
FROM 'data'
FROM sales.csv
FROM sales.csv.gz
FROM t, "s3://bucket/x"
SELECT (FROM 'x.parquet')
PIVOT 'x.csv' ON a
SELECT 1 WHERE 1 IN (FROM pg_settings)
SELECT EXISTS (FROM 'x.csv' SELECT a)
FROM (PIVOT 'x.csv' ON a)
UNPIVOT "x.csv" ON a INTO NAME b VALUE c
TABLE 'x.csv'
FROM pg_catalog.pg_settings
-- mssql: not-read-only
SELECT a FROM t OPTION (QUERYTRACEON 4199)
SELECT 1 SHUTDOWN
SELECT 1 SELECT 2
SELECT a FROM t CHECKPOINT
SELECT a FROM t OPTION (MAXDOP 1) DROP TABLE t
SELECT @a = a FROM t
SELECT a FROM t (UPDLOCK)
SELECT a FROM t x (XLOCK)
SELECT a FROM t HOLDLOCK
SELECT a FROM t WITH (NOLOCK, [TABLOCK])
-- mssql: unknown-function
SELECT * FROM OPENQUERY(other, 'SELECT 1')
SELECT * FROM t CROSS APPLY sys.fn_get_audit_file('x', NULL, NULL)
SELECT dbo.value(1)
SELECT {fn purge(1)}
SELECT a FROM t GROUP BY GROUPING SETS ((purge(a)), ())
SELECT LOGINPROPERTY('sa', 'PasswordHash')
-- mssql: forbidden
SELECT command FROM msdb.dbo.sysjobsteps
SELECT * FROM other.db.dbo.t
SELECT * FROM master..syslogins
SELECT * FROM sys.[sql_logins ]
SELECT * FROM sys.ｓql_logins
-- mssql: syntax
SELECT 1COMMIT
SELECT 1eCOMMIT
SELECT 0xSHUTDOWN
SELECT $SHUTDOWN
SELECT db..value(1)
-- oracle: syntax
SELECT * FROM "DBA_USERS""x"
-- oracle: not-read-only
SELECT s.ｎｅｘｔｖａｌ FROM dual
SELECT app.s."NEXTVAL" FROM dual
-- oracle: unknown-function
SELECT sys.dbms_pipe.receive_message('a', 1) FROM dual
SELECT dbms_transaction.local_transaction_id FROM dual
SELECT HTTPURITYPE('x').getclob() FROM dual
SELECT * FROM TABLE(purge(1))
SELECT MAX(a) KEEP (DENSE_RANK LAST ORDER BY purge(b)) FROM t
SELECT q'[']', purge(1) FROM dual --'
-- oracle: forbidden
SELECT * FROM ｄｂａ_users
SELECT * FROM t@other
SELECT * FROM "T" @ other
SELECT * FROM dba_db_links
SELECT * FROM "SYS"."LINK$"
