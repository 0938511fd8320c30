use querent_sql::Dialect;
use querent_sql::catalog::{Catalog, Column, Kind, Relationship, Table};
use querent_sql::guard::Guard;
use querent_sql::policy::{Attributes, Policy, Restrictions};
use serde_json::{Value as Json, json};

fn catalog(dialect: Dialect) -> Catalog {
    let stored = |it: &str| if dialect == Dialect::Oracle { it.to_uppercase() } else { it.into() };
    let column = |name: &str| Column {
        name: stored(name),
        kind: if name.ends_with("id") { Kind::Integer } else { Kind::Text },
        ..Column::default()
    };
    let table = |name: &str, columns: &str| Table {
        schema: Some(stored("main")),
        name: stored(name),
        columns: columns.split(' ').map(column).collect(),
        primary_key: vec![0],
        estimated_rows: Some(9),
        ..Table::default()
    };
    let link = |child, column, parent| Relationship {
        child,
        parent,
        columns: vec![(column, 0)],
        declared: true,
    };
    let tables = vec![
        table("payroll", "id rep_id"),
        table("orders", "id margin rep_id region"),
        table("rep", "id email"),
        Table { comment: Some("Priced from the payroll".into()), ..table("product", "id") },
        Table { is_view: true, ..table("recent", "id") },
        Table { is_view: true, ..table("everything", "id") },
        Table { is_virtual: true, ..table("search", "id") },
    ];
    let relationships = vec![link(0, 1, 2), link(1, 2, 2)];
    Catalog { dialect, tables, relationships, left_out: vec![stored("search_data")] }
}

fn policy(json: Json) -> Policy {
    serde_json::from_value(json).unwrap()
}

fn attributes(json: Json) -> Attributes {
    serde_json::from_value(json).unwrap()
}

fn usual() -> Policy {
    policy(json!({
        "hidden_tables": ["payroll"],
        "granted_views": ["recent"],
        "tables": {
            "orders": {"hidden_columns": ["margin"], "row_filter": "region = :region"},
            "rep": {"masked_columns": {"email": "email"}},
        },
    }))
}

fn filtering(condition: &str) -> Policy {
    policy(json!({"tables": {"orders": {"row_filter": condition}}}))
}

/// The rewritten text with `#` for the start of our names, or the denial after `!`.
fn rewritten(dialect: Dialect, restrictions: &Restrictions, sql: &str) -> String {
    let guard = Guard::new(dialect).allowing(["lookup".to_owned()]);
    let query = match guard.admit(sql) {
        Ok(query) => query,
        Err(refusal) => return format!("the guard refuses it before any policy: {refusal}"),
    };
    match restrictions.enforcer(catalog(dialect), guard).unwrap().rewrite(&query) {
        Ok(rewritten) => rewritten.query.sql().replace("querent_p", "#"),
        Err(denial) => format!("! {denial}"),
    }
}

fn names(catalog: &Catalog) -> Vec<String> {
    catalog.all_columns().map(|it| catalog.name_of(it)).collect()
}

#[test]
fn each_query_is_rewritten_or_denied() {
    let restrictions = Restrictions::new(&[usual()], &attributes(json!({"region": ["eu"]})));
    let mut wrong = Vec::new();
    for case in include_str!("cases.sql").lines().filter(|it| !it.is_empty()) {
        if case.starts_with("--") {
            continue;
        }
        let [dialects, sql, expected] = case.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{case}")
        };
        let is_listed = |it: &Dialect| dialects == "all" || dialects.contains(it.name());
        for dialect in Dialect::ALL.into_iter().filter(is_listed) {
            let outcome = rewritten(dialect, &restrictions, sql);
            let is_right = match expected.strip_prefix('!') {
                Some(piece) => outcome.starts_with('!') && outcome.contains(piece.trim()),
                None if expected == "same" => outcome == sql,
                None => outcome.starts_with("WITH #") && outcome.ends_with(expected),
            };
            wrong.extend((!is_right).then(|| format!("{dialect}: {sql}\n  {outcome}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_engines_that_no_test_reaches_get_their_fence_and_masks() {
    let mut policy = usual();
    policy.tables.get_mut("rep").unwrap().row_filter = Some("id = :id".to_owned());
    let restrictions = Restrictions::new(&[policy], &attributes(json!({"id": ["7"]})));
    assert_eq!(
        rewritten(Dialect::Mssql, &restrictions, "SELECT 1 FROM rep").replace('"', ""),
        "WITH #1_ AS (SELECT TOP (9223372036854775807) #_row.id AS id, CASE WHEN CHARINDEX('@', \
         CAST(#_row.email AS NVARCHAR(MAX))) > 0 THEN CONCAT('***', SUBSTRING(CAST(#_row.email AS \
         NVARCHAR(MAX)), CHARINDEX('@', CAST(#_row.email AS NVARCHAR(MAX))), 4000)) WHEN \
         #_row.email IS NOT NULL THEN '***' END AS email FROM rep #_row WHERE (#_row.id = (7)\n))\n\
         SELECT 1 FROM #1_ AS rep"
    );
    assert_eq!(
        rewritten(Dialect::Oracle, &restrictions, "SELECT 1 FROM rep").replace('"', ""),
        "WITH #1_ AS (SELECT #_row.ID AS ID, CASE WHEN INSTR(TO_CHAR(#_row.EMAIL), '@') > 0 THEN \
         '***' || SUBSTR(TO_CHAR(#_row.EMAIL), INSTR(TO_CHAR(#_row.EMAIL), '@')) WHEN #_row.EMAIL \
         IS NOT NULL THEN '***' END AS EMAIL FROM REP #_row WHERE (#_row.ID = (7)\n) AND ROWNUM >= \
         1)\nSELECT 1 FROM #1_ rep"
    );
}

#[test]
fn attributes_become_literals_and_columns_are_tied_to_their_tables() {
    let given = attributes(json!({
        "one": ["eu"], "two": ["eu", "us"], "none": [], "id": ["-7"], "ids": ["1", "x", "2"],
        "odd": ["\\' OR 1=1 --"], "broken": ["a\nb"],
    }));
    for (condition, expected) in [
        ("region = :one", "#_row.region = 'eu'"),
        ("orders.region=:two", "#_row.region IN ('eu', 'us')"),
        (
            "region NOT IN (:two, ':one') -- :none",
            "#_row.region NOT IN ('eu', 'us', ':one') -- :none",
        ),
        ("region = :id OR rep_id > :id", "#_row.region = '-7' OR #_row.rep_id > (-7)"),
        ("rep_id IN (:ids)", "#_row.rep_id IN ((1), (2))"),
        ("region = :odd", "#_row.region = '\\\\'' OR 1=1 --'"),
        (
            "rep_id IN (SELECT id FROM rep WHERE email = :one AND region <> '')",
            "#_row.rep_id IN (SELECT #_1_0.id FROM rep #_1_0 WHERE #_1_0.email = 'eu' AND \
             #_row.region <> '')",
        ),
        ("region = :one OR region IN (:none)", "#_row.region = 'eu' OR #_row.region IN (NULL)"),
        ("region <> :two", "1 = 0"),
        ("region NOT IN (:none)", "1 = 0"),
        ("1 = 1 OR region = :missing", "1 = 0"),
        ("rep_id <= :one", "1 = 0"),
        ("region <> :broken", "1 = 0"),
    ] {
        let restrictions = Restrictions::new(&[filtering(condition)], &given);
        let text = rewritten(Dialect::Mysql, &restrictions, "SELECT 1 FROM orders");
        assert!(text.replace('\n', "").contains(&format!("WHERE ({expected}) LIMIT")), "{text}");
    }
}

#[test]
fn a_faulty_policy_is_explained() {
    let (catalog, guard) = (catalog(Dialect::Postgres), Guard::new(Dialect::Postgres));
    assert_eq!(usual().validate(&catalog, &guard), Ok(()));
    assert!(serde_json::from_value::<Policy>(json!({"hiden_tables": []})).is_err());
    for (policy, expected) in [
        (policy(json!({"hidden_tables": ["wages"]})), "the table `wages`, which the source lacks"),
        (policy(json!({"granted_views": ["wages"]})), "the table `wages`"),
        (policy(json!({"granted_views": ["rep"]})), "needs no grant"),
        (policy(json!({"tables": {"rep": {"hidden_columns": ["pay"]}}})), "the column `pay`"),
        (filtering(""), "syntax error"),
        (filtering("region ="), "syntax error"),
        (filtering("region = eu"), "Write text as 'eu'"),
        (filtering("1 = 0) OR (1 = 1"), "parentheses"),
        (filtering("true; DROP TABLE rep"), "more than one statement"),
        (filtering("lookup(id)"), "`lookup`"),
        (filtering("id IN (SELECT id FROM wages)"), "no table `wages`"),
        (filtering("id IN (WITH r AS (SELECT 1 AS id) SELECT id FROM r)"), "WITH"),
        (filtering("id IN (SELECT id FROM rep JOIN product USING (id))"), "Use ON"),
    ] {
        let message = policy.validate(&catalog, &guard).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_permitted_catalog_tells_of_nothing_hidden() {
    let restrictions = Restrictions::new(&[usual()], &Attributes::new());
    let permitted = restrictions.permitted(&catalog(Dialect::Postgres));
    assert_eq!(
        names(&permitted).join(" "),
        "orders.id orders.rep_id orders.region rep.id rep.email product.id recent.id"
    );
    let links: Vec<_> = permitted.relationships.iter().flat_map(Relationship::pairs).collect();
    assert_eq!(
        links.iter().map(|it| permitted.name_of(it.0)).collect::<Vec<_>>(),
        ["orders.rep_id"]
    );
    let sizes: Vec<_> = permitted.tables.iter().map(|it| it.estimated_rows).collect();
    assert_eq!(sizes, [None, Some(9), Some(9), None]);
    let whole = format!("{permitted:?}");
    assert!(["payroll", "margin", "everything", "search"].iter().all(|it| !whole.contains(it)));

    let mut renamed = catalog(Dialect::Postgres);
    renamed.tables[1].columns[1].name = "profit".to_owned();
    let permitted = restrictions.permitted(&renamed);
    assert!(permitted.tables.is_empty() && permitted.left_out.is_empty());
}

#[test]
fn policies_add_up_in_any_order() {
    let other = policy(json!({
        "hidden_tables": ["recent"],
        "granted_views": ["everything"],
        "tables": {
            "main.orders": {"row_filter": "id > 0"},
            "REP": {"masked_columns": {"email": "last4"}},
        },
    }));
    let given = attributes(json!({"region": ["eu"], "reg": ["x"], "user": ["ann"]}));
    let both = Restrictions::new(&[usual(), other.clone()], &given);
    let text = rewritten(Dialect::Sqlite, &both, "SELECT 1 FROM orders, rep");
    let pieces = ["#_row.region = 'eu'", ") AND (", "#_row.id > 0", "CASE WHEN #_row.email IS NOT"];
    assert!(pieces.iter().all(|it| text.contains(it)), "{text}");
    assert!(rewritten(Dialect::Sqlite, &both, "SELECT 1 FROM recent").starts_with('!'));
    // A view could show what a policy that has not granted it keeps back.
    let reads_everything = |policies: &[Policy]| {
        let restrictions = Restrictions::new(policies, &given);
        !rewritten(Dialect::Sqlite, &restrictions, "SELECT 1 FROM everything").starts_with('!')
    };
    assert!(!reads_everything(&[usual(), other.clone()]));
    assert!(reads_everything(&[Policy::default(), other.clone()]));

    let fingerprint =
        |given| Restrictions::new(&[other.clone(), usual()], &attributes(given)).fingerprint();
    assert_eq!(both.fingerprint(), fingerprint(json!({"region": ["eu", "eu"]})));
    assert_ne!(both.fingerprint(), fingerprint(json!({"region": ["us"]})));
}

#[test]
fn hidden_names_are_found_in_what_people_write() {
    let mut policy = usual();
    policy.tables.get_mut("orders").unwrap().hidden_columns.push("id".to_owned());
    let restrictions = Restrictions::new(&[policy], &Attributes::new());
    let secrets = restrictions.secrets(&catalog(Dialect::Postgres)).unwrap();
    for text in ["See the\nPayroll.", "SUM(o.\"margin\")", "SELECT id FROM orders", "everything"] {
        assert!(secrets.are_told_by(text), "{text}");
    }
    for text in ["payroll_day", "marginal", "SELECT id FROM rep", "orders.region", ""] {
        assert!(!secrets.are_told_by(text), "{text}");
    }
    assert!(secrets.names_a_mask("rep.email") && !secrets.names_a_mask("rep.id"));
    assert!(secrets.names_a_narrowed_table("orders") && !secrets.names_a_narrowed_table("product"));
}
