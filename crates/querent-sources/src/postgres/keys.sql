-- Unique keys come from the indexes, since not every one of them is a constraint.
WITH keys AS (
  SELECT i.indexrelid AS id, i.indrelid AS child, CASE WHEN i.indisprimary THEN 'p' ELSE 'u' END AS kind,
    k.place, k.own, NULL::oid AS parent, NULL::int2 AS theirs
  FROM pg_catalog.pg_index i, unnest(i.indkey::int2[]) WITH ORDINALITY AS k (own, place)
  WHERE i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
    AND k.place <= i.indnkeyatts
  UNION ALL
  SELECT c.oid, c.conrelid, 'f', k.place, k.own, c.confrelid, k.theirs
  FROM pg_catalog.pg_constraint c, unnest(c.conkey, c.confkey) WITH ORDINALITY AS k (own, theirs, place)
  WHERE c.contype = 'f'
)
SELECT n.nspname, c.relname, keys.id, keys.kind, a.attname, pn.nspname, p.relname, pa.attname
FROM keys
JOIN pg_catalog.pg_class c ON c.oid = keys.child
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace AND n.nspname !~ '^pg_'
JOIN pg_catalog.pg_attribute a ON a.attrelid = keys.child AND a.attnum = keys.own
LEFT JOIN pg_catalog.pg_class p ON p.oid = keys.parent
LEFT JOIN pg_catalog.pg_namespace pn ON pn.oid = p.relnamespace
LEFT JOIN pg_catalog.pg_attribute pa ON pa.attrelid = keys.parent AND pa.attnum = keys.theirs
-- A table's heirs may repeat its keys.
WHERE keys.kind = 'f' OR c.relkind <> 'r' OR NOT EXISTS (SELECT FROM pg_catalog.pg_inherits WHERE inhparent = c.oid)
ORDER BY keys.child, keys.kind, keys.id, keys.place
