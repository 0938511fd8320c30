SELECT
    o.owner,
    o.object_name,
    CASE WHEN o.owner = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') THEN 0 ELSE 1 END,
    CASE WHEN o.object_type = 'VIEW' OR view_note.mview_name IS NOT NULL THEN 1 ELSE 0 END,
    -- The dictionary shows a table to whoever holds any privilege on it, even INSERT alone.
    CASE WHEN o.owner <> USER AND grants.may_read = 0 AND everywhere.may_read = 0 THEN 1 ELSE 0 END,
    COALESCE(table_note.comments, view_note.comments),
    t.num_rows,
    c.column_name,
    c.data_type || CASE
        WHEN c.data_type = 'NUMBER' AND c.data_scale IS NOT NULL
            THEN '(' || NVL(c.data_precision, 38) || ',' || c.data_scale || ')'
        WHEN c.data_type IN ('CHAR', 'NCHAR', 'VARCHAR2', 'NVARCHAR2')
            THEN '(' || c.char_length || ')'
    END,
    CASE
        WHEN c.data_type_owner IS NOT NULL THEN 'OBJECT'
        WHEN c.data_type = 'NUMBER' AND c.data_scale <= 0 THEN 'INTEGER'
        ELSE c.data_type
    END,
    CASE WHEN c.nullable = 'N' THEN 0 ELSE 1 END,
    column_note.comments,
    NULL
FROM all_objects o
JOIN all_users u ON u.username = o.owner
CROSS JOIN (
    SELECT COUNT(*) AS may_read FROM session_privs
    WHERE privilege IN ('SELECT ANY TABLE', 'READ ANY TABLE')
) everywhere
LEFT JOIN (
    SELECT
        table_schema,
        table_name,
        MAX(CASE WHEN privilege IN ('SELECT', 'READ') THEN 1 ELSE 0 END) AS may_read
    FROM all_tab_privs
    GROUP BY table_schema, table_name
) grants ON grants.table_schema = o.owner AND grants.table_name = o.object_name
LEFT JOIN all_tables t ON t.owner = o.owner AND t.table_name = o.object_name
LEFT JOIN all_tab_comments table_note
    ON table_note.owner = o.owner AND table_note.table_name = o.object_name
LEFT JOIN all_mview_comments view_note
    ON view_note.owner = o.owner AND view_note.mview_name = o.object_name
LEFT JOIN all_tab_columns c ON c.owner = o.owner AND c.table_name = o.object_name
LEFT JOIN all_col_comments column_note
    ON column_note.owner = c.owner AND column_note.table_name = c.table_name
    AND column_note.column_name = c.column_name
WHERE o.object_type IN ('TABLE', 'VIEW')
    AND (u.oracle_maintained = 'N' OR o.owner = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA'))
    AND o.oracle_maintained = 'N' AND o.generated = 'N' AND o.secondary = 'N'
    AND o.object_name NOT LIKE 'BIN$%'
ORDER BY o.owner, o.object_name, o.object_id, c.column_id
