SELECT
    k.owner, k.table_name, k.key_name, k.kind, k.column_name,
    k.parent_owner, k.parent_table, k.parent_column
FROM (
    SELECT
        c.owner,
        c.table_name,
        c.constraint_name AS key_name,
        CASE c.constraint_type WHEN 'P' THEN 'p' WHEN 'U' THEN 'u' ELSE 'f' END AS kind,
        own.column_name,
        theirs.owner AS parent_owner,
        theirs.table_name AS parent_table,
        theirs.column_name AS parent_column,
        own.position AS place
    FROM all_constraints c
    JOIN all_cons_columns own ON own.owner = c.owner AND own.constraint_name = c.constraint_name
    LEFT JOIN all_cons_columns theirs
        ON theirs.owner = c.r_owner AND theirs.constraint_name = c.r_constraint_name
        AND theirs.position = own.position
    -- A warehouse often declares its keys with RELY, and does not enforce them.
    WHERE c.constraint_type IN ('P', 'U', 'R') AND (c.status = 'ENABLED' OR c.rely = 'RELY')
    UNION ALL
    SELECT
        i.table_owner, i.table_name, i.index_name, 'u', ic.column_name,
        NULL, NULL, NULL, ic.column_position
    FROM all_indexes i
    JOIN all_ind_columns ic ON ic.index_owner = i.owner AND ic.index_name = i.index_name
    WHERE i.uniqueness = 'UNIQUE' AND i.index_type = 'NORMAL' AND NOT EXISTS (
        SELECT 1 FROM all_constraints c
        WHERE c.owner = i.table_owner AND c.table_name = i.table_name
            AND c.index_name = i.index_name)
) k
JOIN all_users u ON u.username = k.owner
WHERE u.oracle_maintained = 'N' OR k.owner = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')
ORDER BY k.owner, k.table_name, k.kind, k.key_name, k.place
