WITH granted AS (
    SELECT g.table_schema || '.' || g.table_name AS name, g.privilege
    FROM (
        SELECT table_schema, table_name, privilege FROM all_tab_privs
        UNION ALL
        SELECT table_schema, table_name, privilege FROM all_col_privs
    ) g
    JOIN all_users u ON u.username = g.table_schema
    -- Everyone may write to some of the temporary tables that come with the database.
    WHERE u.oracle_maintained = 'N' AND g.table_schema <> USER
)
SELECT
    (SELECT COUNT(*) FROM user_tables),
    (SELECT COUNT(DISTINCT name) FROM granted WHERE privilege IN ('INSERT', 'UPDATE', 'DELETE', 'ALTER')),
    (SELECT COUNT(DISTINCT name) FROM granted WHERE privilege = 'EXECUTE')
FROM sys.dual
