-- Each table with each of its ancestors, and each foreign table with none.
WITH RECURSIVE family (ancestor, heir) AS (
  SELECT inhparent, inhrelid FROM pg_catalog.pg_inherits
  UNION
  SELECT ancestor, inhrelid FROM family JOIN pg_catalog.pg_inherits ON inhparent = heir
), links AS (
  SELECT * FROM family
  UNION ALL
  SELECT NULL, oid FROM pg_catalog.pg_class WHERE relkind = 'f'
)
SELECT n.nspname, c.relname, an.nspname, a.relname
FROM links
JOIN pg_catalog.pg_class c ON c.oid = links.heir AND c.relkind IN ('r', 'p', 'f')
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_catalog.pg_class a ON a.oid = links.ancestor
LEFT JOIN pg_catalog.pg_namespace an ON an.oid = a.relnamespace
