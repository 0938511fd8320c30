WITH user_objects AS (
    SELECT o.object_id, o.type, QUOTENAME(s.name) + '.' + QUOTENAME(o.name) AS name
    FROM sys.objects AS o
    JOIN sys.schemas AS s ON s.schema_id = o.schema_id
    WHERE o.is_ms_shipped = 0
)
SELECT
    HAS_PERMS_BY_NAME(NULL, NULL, 'CONTROL SERVER'),
    HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'CREATE TABLE'),
    (
        SELECT COUNT(*) FROM user_objects AS t
        WHERE t.type IN ('U', 'V') AND (
            HAS_PERMS_BY_NAME(t.name, 'OBJECT', 'INSERT') = 1
            OR HAS_PERMS_BY_NAME(t.name, 'OBJECT', 'DELETE') = 1
            OR HAS_PERMS_BY_NAME(t.name, 'OBJECT', 'ALTER') = 1
            OR EXISTS (
                SELECT 1 FROM sys.columns AS c
                WHERE c.object_id = t.object_id
                    AND HAS_PERMS_BY_NAME(t.name, 'OBJECT', 'UPDATE', c.name, 'COLUMN') = 1))
    ),
    (
        SELECT COUNT(*) FROM user_objects AS p
        WHERE p.type IN ('P', 'PC') AND HAS_PERMS_BY_NAME(p.name, 'OBJECT', 'EXECUTE') = 1
    )
