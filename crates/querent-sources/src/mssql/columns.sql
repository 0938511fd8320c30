SELECT
    s.name,
    o.name,
    CASE WHEN s.name = COALESCE(SCHEMA_NAME(), 'dbo') THEN 0 ELSE 1 END,
    CASE WHEN o.type = 'V' THEN 1 ELSE 0 END,
    0,
    CAST(table_note.value AS nvarchar(4000)),
    sizes.row_count,
    c.name,
    CONCAT(
        COALESCE(TYPE_NAME(c.system_type_id), TYPE_NAME(c.user_type_id)),
        CASE
            WHEN TYPE_NAME(c.system_type_id) IN ('decimal', 'numeric')
                THEN CONCAT('(', c.[precision], ',', c.scale, ')')
            WHEN TYPE_NAME(c.system_type_id) IN ('char', 'varchar', 'binary', 'varbinary')
                THEN CASE c.max_length WHEN -1 THEN '(max)' ELSE CONCAT('(', c.max_length, ')') END
            WHEN TYPE_NAME(c.system_type_id) IN ('nchar', 'nvarchar')
                THEN CASE c.max_length WHEN -1 THEN '(max)' ELSE CONCAT('(', c.max_length / 2, ')') END
        END),
    CASE WHEN c.system_type_id = 240 THEN 'clr' ELSE TYPE_NAME(c.system_type_id) END,
    c.is_nullable,
    CAST(column_note.value AS nvarchar(4000)),
    NULL
FROM sys.objects AS o
JOIN sys.schemas AS s ON s.schema_id = o.schema_id
CROSS APPLY (SELECT QUOTENAME(s.name) + '.' + QUOTENAME(o.name) AS name) AS quoted
LEFT JOIN sys.columns AS c
    ON c.object_id = o.object_id
    -- A graph table's inner columns cannot be selected. A temporal table's hidden ones can.
    AND (c.is_hidden = 0 OR c.generated_always_type <> 0)
    AND COALESCE(
        HAS_PERMS_BY_NAME(quoted.name, 'OBJECT', 'SELECT', c.name, 'COLUMN'),
        HAS_PERMS_BY_NAME(quoted.name, 'OBJECT', 'SELECT')) = 1
LEFT JOIN (
    SELECT p.object_id, SUM(p.rows) AS row_count
    FROM sys.partitions AS p
    WHERE p.index_id IN (0, 1)
    GROUP BY p.object_id
) AS sizes ON sizes.object_id = o.object_id
LEFT JOIN sys.extended_properties AS table_note
    ON table_note.class = 1 AND table_note.name = 'MS_Description'
    AND table_note.major_id = o.object_id AND table_note.minor_id = 0
LEFT JOIN sys.extended_properties AS column_note
    ON column_note.class = 1 AND column_note.name = 'MS_Description'
    AND column_note.major_id = o.object_id AND column_note.minor_id = c.column_id
WHERE o.type IN ('U', 'V') AND o.is_ms_shipped = 0 AND o.name <> 'sysdiagrams'
ORDER BY s.name, o.name, c.column_id
