//! A small database with a policy, and a copy that holds only what the policy permits.

use querent_sql::policy::{Attributes, Policy};
use serde_json::json;

/// In every value that the caller may not see.
pub const SECRET: &str = "secret";

pub fn policy() -> Policy {
    let own_orders = "order_id IN (SELECT o.id FROM orders o JOIN rep ON rep.id = rep_id \
        WHERE email = :user) AND qty >= :least";
    let policy = json!({
        "hidden_tables": ["payroll"],
        "granted_views": ["paid"],
        "tables": {
            "rep": {"masked_columns": {"email": "email", "phone": "redact"}},
            "orders": {
                "hidden_columns": ["margin"],
                "masked_columns": {"card": "last4", "cost": "null"},
                // Dear enough that a planner would rather try the caller's condition first.
                "row_filter": "lower(trim(lower(region))) IN (:regions)",
            },
            "item": {"row_filter": own_orders},
        },
    });
    serde_json::from_value(policy).unwrap()
}

pub fn attributes() -> Attributes {
    let regions = ["eu", "uk", "\\') OR 1 = 1 -- ", "') OR ('' = '"];
    serde_json::from_value(json!({"regions": regions, "user": ["secret1@x.org"], "least": ["2"]}))
        .unwrap()
}

/// The statements that make the whole database, or else the copy.
pub fn statements(is_whole: bool) -> String {
    let either = |whole: &str, copy: &str| if is_whole { whole } else { copy }.to_owned();
    let mut sql = format!(
        "CREATE TABLE rep (id INTEGER PRIMARY KEY, name VARCHAR(20), email VARCHAR(30), phone VARCHAR(20));
        CREATE TABLE orders (id INTEGER PRIMARY KEY, {} rep_id INTEGER, region VARCHAR(9), amount BIGINT,
          code VARCHAR(20), card VARCHAR(20), cost INTEGER);
        CREATE INDEX by_code ON orders (code);
        CREATE TABLE item (id INTEGER PRIMARY KEY, order_id INTEGER, qty INTEGER, label VARCHAR(20));
        CREATE TABLE product (id INTEGER PRIMARY KEY, price INTEGER, name VARCHAR(20));
        INSERT INTO product VALUES (1, 2, 'Tea'), (2, NULL, 'Jam'), (3, 2, NULL), (5, 7, 'eu');
        INSERT INTO rep VALUES (1, 'Ann', {}), (2, 'Bob', {}), (3, 'Cy', NULL, NULL);
        {};",
        either("margin VARCHAR(9),", ""),
        either("'secret1@x.org', 'secret'", "'***@x.org', '***'"),
        either("'secret2', 'secret'", "'***', '***'"),
        either(
            "CREATE TABLE payroll (id INTEGER, wage INTEGER, note VARCHAR(20));
            INSERT INTO payroll VALUES (1, 5, '1'), (2, 0, 'secret'), (3, 4, '3');
            CREATE VIEW paid AS SELECT id, wage, note FROM payroll WHERE abs(abs(wage) + 1) > 1;
            CREATE VIEW all_orders AS SELECT * FROM orders",
            "CREATE TABLE paid (id INTEGER, wage INTEGER, note VARCHAR(20));
            INSERT INTO paid VALUES (1, 5, '1'), (3, 4, '3')",
        ),
    );
    let (mut orders, mut items) = (Vec::new(), Vec::new());
    for id in 1..=24 {
        let (rep, region) = (id % 3 + 1, ["'eu'", "'secret'", "'uk'", "NULL"][id % 4]);
        let (amount, code) = match id % 4 {
            0 | 2 => ((id % 5 + 1).to_string(), format!("'{}'", id % 7)),
            1 => ("0".to_owned(), "'secret code'".to_owned()),
            _ => (format!("{} - 1", i64::MIN + 1), "'secret code'".to_owned()),
        };
        let card = match id % 3 {
            0 => either(&format!("'secret-10{id:02}'"), &format!("'***10{id:02}'")),
            1 => either("'1234'", "'***'"),
            _ => "NULL".to_owned(),
        };
        let (margin, cost) = (either("'secret',", ""), either("9", "NULL"));
        orders.extend((is_whole || id % 2 == 0).then(|| {
            format!("({id}, {margin} {rep}, {region}, {amount}, {code}, {card}, {cost})")
        }));
        let qty = id % 5 * 3;
        let is_shown = rep == 1 && qty >= 2;
        let label = if is_shown { "box" } else { SECRET };
        items.extend((is_whole || is_shown).then(|| format!("({id}, {id}, {qty}, '{label}')")));
    }
    sql += &format!("INSERT INTO orders VALUES {};", orders.join(", "));
    sql + &format!("INSERT INTO item VALUES {};", items.join(", "))
}
