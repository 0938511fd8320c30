SELECT
  (SELECT rolsuper FROM pg_catalog.pg_roles WHERE rolname = current_user),
  (SELECT count(*) FROM pg_catalog.pg_class c
    JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'f') AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
      AND (pg_catalog.has_table_privilege(c.oid, 'DELETE, TRUNCATE')
        OR pg_catalog.has_any_column_privilege(c.oid, 'INSERT, UPDATE')
        OR pg_catalog.pg_has_role(c.relowner, 'USAGE'))),
  (SELECT count(*) FROM pg_catalog.pg_namespace
    WHERE nspname !~ '^pg_' AND pg_catalog.has_schema_privilege(oid, 'CREATE'))
