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
), family (root, member) AS (
  SELECT inhparent, inhrelid FROM pg_catalog.pg_inherits
  UNION ALL
  SELECT root, inhrelid FROM family JOIN pg_catalog.pg_inherits ON inhparent = member
), partitioned_rows AS (
  -- Nothing gathers statistics on a parent by itself.
  SELECT root, sum(greatest(reltuples, 0)) AS total
  FROM family JOIN pg_catalog.pg_class ON oid = member AND relkind = 'r' GROUP BY root
), comments AS (
  -- A SQL_ASCII database holds any bytes, and one that is not UTF-8 would fail the whole listing.
  SELECT objoid, objsubid, CASE getdatabaseencoding()
    WHEN 'SQL_ASCII' THEN regexp_replace(description, '[^[:ascii:]]', '?', 'g') ELSE description END AS text
  FROM pg_catalog.pg_description WHERE classoid = 'pg_catalog.pg_class'::regclass
), relations AS (
  SELECT c.oid, n.nspname, c.relname, c.relkind,
    CASE c.relkind WHEN 'p' THEN parts.total ELSE c.reltuples END AS reltuples,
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
  LEFT JOIN partitioned_rows parts ON parts.root = c.oid
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
    AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
)
SELECT r.nspname, r.relname, r.needs_schema, r.relkind IN ('v', 'm'), r.is_left_out,
  of_table.text, NULLIF(r.reltuples, 0),
  a.attname, pg_catalog.format_type(t.oid, a.atttypmod),
  CASE WHEN t.typtype = 'e' THEN 'text' ELSE t.typname END,
  NOT a.attnotnull, of_column.text, labels.list
FROM relations r
LEFT JOIN pg_catalog.pg_attribute a
  ON a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped AND NOT r.is_left_out
  AND pg_catalog.has_column_privilege(a.attrelid, a.attnum, 'SELECT')
LEFT JOIN domains ON domains.type_id = a.atttypid
LEFT JOIN pg_catalog.pg_type t ON t.oid = COALESCE(domains.base_id, a.atttypid)
LEFT JOIN labels ON labels.enumtypid = t.oid
LEFT JOIN comments of_table ON of_table.objoid = r.oid AND of_table.objsubid = 0
LEFT JOIN comments of_column ON of_column.objoid = r.oid AND of_column.objsubid = a.attnum
ORDER BY r.needs_schema, r.nspname, r.oid, a.attnum
