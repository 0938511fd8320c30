use super::{SAMPLE, assert_lines, call};
use crate::Shop;

async fn findings(text: &str) -> Vec<String> {
    let report = call!(Shop::knowing(text).await, check_knowledge()).unwrap();
    let line = |it: &querent_agent::knowledge::Fault| {
        assert!(it.file.as_ref().unwrap().ends_with("shop.yaml"));
        format!("{} {}: {}", it.line.unwrap(), it.code, it.message)
    };
    report.findings.iter().map(line).collect()
}

fn terms(sql: &[&str]) -> String {
    let term = |(at, sql): (usize, &&str)| format!("\n- {{name: t{at}, sql: {sql:?}}}");
    format!("terms:{}", sql.iter().enumerate().map(term).collect::<String>())
}

#[tokio::test]
async fn what_fits_has_no_finding() {
    assert_lines(&findings(SAMPLE).await, &[]);
    let sql = [
        "SUM(invoice.total) / COUNT(DISTINCT customer.id)",
        "status = 'paid' AND total > 1.5 -- review.nothing",
        "WHERE \"invoice\".\"status\" <> 'a.b';",
        "SUM(price * quantity)",
        "COUNT(*)",
        "SELECT*FROM invoice",
        "main.invoice.total",
        "EXISTS (SELECT 1 FROM invoice i WHERE i.customer_id = customer.id)",
        "(SELECT MAX(id) FROM staff) > 1",
        "-- All of them.\nWITH paid AS (SELECT * FROM invoice) SELECT COUNT(*) FROM paid",
    ];
    assert_lines(&findings(&terms(&sql)).await, &[]);
}

#[tokio::test]
async fn a_name_that_is_gone_is_found_with_its_line() {
    let text = "tables:\n  invoices:\n    description: Gone.\n    columns: {a: Too., b: Too.}\n  \
        customer:\n    columns:\n      contry: Misspelled.\n\
        relationships:\n  - {from: review.product, to: product.id}\n  \
        - {from: [review.id, depot.id], to: [duty.weekday, duty.staff_id]}\n\
        examples:\n  - {question: A?, sql: SELECT nam FROM staff}\n  - {question: B?, sql: DELETE FROM staff}\n  \
        - {question: C?, sql: SELECT 1 FROM staff WHERE COUNT(*) > 1}\nrulez: []";
    let expected = [
        ("2 unknown-table", "did you mean invoice?"),
        ("7 unknown-column", "did you mean country?"),
        ("9 unknown-column", "did you mean product_id?"),
        ("10 invalid-relationship", "several tables"),
        ("12 unknown-column", "nam"),
        ("13 ", "DELETE"),
        ("14 invalid-query", "aggregate"),
        ("15 faulty-file", "`rules`"),
    ];
    assert_lines(&findings(text).await, &expected);
}

#[tokio::test]
async fn a_terms_sql_is_checked_in_each_of_its_forms() {
    let sql = [
        "SUM(invoice.totl)", "invoce.total > 0", "refunded > 0", "SELECT * FROM refund",
        "SUM(invoice.total", "load_extension('x')", "1; DROP TABLE staff", "drop table staff",
    ];
    let expected = [
        ("2 unknown-column", "totl"),
        ("3 unknown-table", "did you mean invoice?"),
        ("4 unknown-column", "no table has a column refunded"),
        ("5 unknown-table", "refund"),
        ("6 syntax", "at its end"),
        ("7 ", "load_extension"),
        ("8 ", "more than one statement"),
        ("9 ", "DROP"),
    ];
    assert_lines(&findings(&terms(&sql)).await, &expected);
}

#[tokio::test]
async fn schemas_and_terms_are_checked_on_postgres() {
    let sql = "CREATE TABLE sale (id int PRIMARY KEY, total numeric, day date);
        CREATE SCHEMA raw; CREATE TABLE raw.sale (blob text); CREATE TABLE raw.\"Log\" (line text);
        GRANT USAGE ON SCHEMA raw TO PUBLIC; GRANT SELECT ON ALL TABLES IN SCHEMA raw TO PUBLIC";
    let url = querent_testing::POSTGRES.database(sql).url();
    let mut shop = Shop::at(&url, tempfile::tempdir().unwrap(), |_| ()).await;
    let text = "tables:\n  sale: {columns: {total: A.}}\n  RAW.sale: {columns: {blob: B.}}\n  log: C.\n  other.sale: D.\n";
    let sql = ["EXTRACT(YEAR FROM sale.day) = 2024", "SUM(total)::text", "sale.day > 1"];
    shop.save("k/shop.yaml", text.to_owned() + &terms(&sql));
    shop.database.use_knowledge(Some(shop.within("k")));
    let report = call!(shop, check_knowledge()).unwrap();
    let found: Vec<_> = report.findings.iter().map(|it| (it.line.unwrap(), it.code)).collect();
    assert_eq!(found, [(5, "unknown-table"), (9, "invalid-query")], "{report:?}");
}
