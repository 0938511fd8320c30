-- A partition is left out, since its parent stands for it; so is what belongs to an extension.
WITH RECURSIVE base (type_id, base_id) AS (
  SELECT oid, typbasetype FROM pg_catalog.pg_type WHERE typtype = 'd'
  UNION ALL
  SELECT base.type_id, t.typbasetype
  FROM base JOIN pg_catalog.pg_type t ON t.oid = base.base_id AND t.typtype = 'd'
), domains AS (
  SELECT base.* FROM base JOIN pg_catalog.pg_type t ON t.oid = base.base_id AND t.typtype <> 'd'
), labels AS (
  SELECT enumtypid,
    string_agg('''' || replace(enumlabel, '''', '''''') || '''', ',' ORDER BY enumsortorder) AS list
  FROM pg_catalog.pg_enum GROUP BY enumtypid
), relations AS (
  SELECT c.oid, n.nspname, c.relname, c.relkind, c.reltuples,
    NOT pg_catalog.pg_table_is_visible(c.oid) AS needs_schema,
    (c.relispartition AND EXISTS (
      SELECT FROM pg_catalog.pg_inherits i
      WHERE i.inhrelid = c.oid AND pg_catalog.has_any_column_privilege(i.inhparent, 'SELECT')
    ))
    OR NOT c.relispopulated
    OR NOT pg_catalog.has_schema_privilege(n.oid, 'USAGE')
    OR c.oid IN (
      SELECT objid FROM pg_catalog.pg_depend
      WHERE deptype = 'e' AND classid = 'pg_catalog.pg_class'::regclass
    ) AS is_left_out
  FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
    AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
)
SELECT r.nspname, r.relname, r.needs_schema, r.relkind IN ('v', 'm'), r.is_left_out,
  of_table.description, NULLIF(r.reltuples, 0),
  a.attname, pg_catalog.format_type(t.oid, a.atttypmod),
  CASE WHEN t.typtype = 'e' THEN 'text' ELSE t.typname END,
  NOT a.attnotnull, of_column.description, labels.list
FROM relations r
LEFT JOIN pg_catalog.pg_attribute a
  ON a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped AND NOT r.is_left_out
  AND pg_catalog.has_column_privilege(a.attrelid, a.attnum, 'SELECT')
LEFT JOIN domains ON domains.type_id = a.atttypid
LEFT JOIN pg_catalog.pg_type t ON t.oid = COALESCE(domains.base_id, a.atttypid)
LEFT JOIN labels ON labels.enumtypid = t.oid
LEFT JOIN pg_catalog.pg_description of_table
  ON (of_table.objoid, of_table.classoid, of_table.objsubid)
    = (r.oid, 'pg_catalog.pg_class'::regclass, 0)
LEFT JOIN pg_catalog.pg_description of_column
  ON (of_column.objoid, of_column.classoid, of_column.objsubid)
    = (r.oid, 'pg_catalog.pg_class'::regclass, a.attnum)
ORDER BY r.needs_schema, r.nspname, r.oid, a.attnum
