SELECT
    k.schema_name, k.table_name, k.key_name, k.kind, k.column_name,
    k.parent_schema, k.parent_table, k.parent_column
FROM (
    SELECT
        OBJECT_SCHEMA_NAME(i.object_id) AS schema_name,
        OBJECT_NAME(i.object_id) AS table_name,
        i.index_id AS key_name,
        CASE WHEN i.is_primary_key = 1 THEN 'p' ELSE 'u' END AS kind,
        COL_NAME(i.object_id, ic.column_id) AS column_name,
        CAST(NULL AS nvarchar(128)) AS parent_schema,
        CAST(NULL AS nvarchar(128)) AS parent_table,
        CAST(NULL AS nvarchar(128)) AS parent_column,
        ic.key_ordinal AS place
    FROM sys.indexes AS i
    JOIN sys.index_columns AS ic ON ic.object_id = i.object_id AND ic.index_id = i.index_id
    WHERE i.is_unique = 1 AND i.has_filter = 0 AND i.is_disabled = 0 AND i.is_hypothetical = 0
        AND ic.key_ordinal > 0
    UNION ALL
    -- These views call the table that holds a foreign key its parent.
    SELECT
        OBJECT_SCHEMA_NAME(f.parent_object_id),
        OBJECT_NAME(f.parent_object_id),
        f.constraint_object_id,
        'f',
        COL_NAME(f.parent_object_id, f.parent_column_id),
        OBJECT_SCHEMA_NAME(f.referenced_object_id),
        OBJECT_NAME(f.referenced_object_id),
        COL_NAME(f.referenced_object_id, f.referenced_column_id),
        f.constraint_column_id
    FROM sys.foreign_key_columns AS f
) AS k
ORDER BY k.schema_name, k.table_name, k.kind, k.key_name, k.place
