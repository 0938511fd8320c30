-- A login has the powers of every role that it may switch to.
WITH roles AS (
  SELECT * FROM pg_catalog.pg_roles WHERE pg_catalog.pg_has_role(oid, 'MEMBER')
), counts (verb, noun, number) AS (
  SELECT 'may write to', 'table', count(DISTINCT c.oid)
  FROM roles, pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'v', 'f') AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
    AND (pg_catalog.has_table_privilege(roles.oid, c.oid, 'DELETE, TRUNCATE')
      OR pg_catalog.has_any_column_privilege(roles.oid, c.oid, 'INSERT, UPDATE')
      OR c.relowner = roles.oid)
  UNION ALL
  SELECT 'may create tables in', 'schema', count(DISTINCT n.oid)
  FROM roles, pg_catalog.pg_namespace n
  WHERE n.nspname !~ '^pg_' AND pg_catalog.has_schema_privilege(roles.oid, n.oid, 'CREATE')
)
SELECT 'is a superuser' FROM roles HAVING bool_or(rolsuper)
UNION ALL
SELECT concat_ws(' ', verb, number, noun || CASE WHEN number > 1 THEN 's' ELSE '' END)
FROM counts WHERE number > 0
UNION ALL
SELECT 'may create roles, databases or schemas' FROM roles
HAVING bool_or(rolcreaterole OR rolcreatedb
  OR pg_catalog.has_database_privilege(oid, current_database(), 'CREATE'))
UNION ALL
SELECT 'may write files or run programs on the server' FROM roles
HAVING bool_or(rolname IN ('pg_write_server_files', 'pg_execute_server_program'))
