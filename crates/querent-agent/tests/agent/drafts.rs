use querent_agent::{Confidence, Status, Value};

use crate::Shop;

#[tokio::test]
async fn the_sql_shown_is_the_mended_one_that_ran() {
    let answer = Shop::open()
        .await
        .ask("customers in brazil", "SELECT COUNT(*) FROM customer WHERE country = 'brazil'")
        .await;
    assert_eq!(answer.sql.unwrap(), "SELECT COUNT(*) FROM customer WHERE country = 'Brazil'");
    assert_eq!(answer.result.rows, [[Value::Integer(2)]]);
    assert!(answer.findings[0].fixed && answer.confidence == Confidence::Medium);
}

#[tokio::test]
async fn a_finding_that_remains_lowers_the_confidence() {
    let shop = Shop::open().await;
    assert_eq!(
        shop.ask("all totals", "SELECT total FROM invoice").await.confidence,
        Confidence::High
    );
    let answer = shop
        .ask("totals by customer", "SELECT customer_id, total, COUNT(*) FROM invoice GROUP BY 1")
        .await;
    assert_eq!((answer.status, answer.confidence), (Status::Answered, Confidence::Low));
    assert_eq!(answer.findings[0].span.unwrap().text(&answer.sql.unwrap()), "total");
}

#[tokio::test]
async fn emptiness_is_explained() {
    let shop = Shop::open().await;
    for (sql, message, hint) in [
        (
            "SELECT COUNT(*) FROM invoice WHERE total > 99",
            "no row has total > 99",
            Some("invoice.total runs from 3 to 21"),
        ),
        (
            "SELECT id FROM customer WHERE name = 'Jon Smith'",
            "no row has name = 'Jon Smith'",
            Some("the nearest in customer.name: 'John Smith'"),
        ),
        (
            "SELECT SUM(total) FROM invoice WHERE status = 'void' AND total > 10",
            "some rows have status = 'void', but none of those has total > 10",
            None,
        ),
        (
            "SELECT status FROM invoice GROUP BY status HAVING COUNT(*) > 9",
            "there are rows, but no group has COUNT(*) > 9",
            None,
        ),
        (
            "SELECT MAX(company) FROM customer WHERE id = 1",
            "there are rows, but company is NULL in all of them",
            None,
        ),
    ] {
        let answer = shop.ask("anything?", sql).await;
        let reason = answer.findings.iter().find(|it| it.code == "empty-result").unwrap();
        assert_eq!((reason.message.as_str(), reason.hint.as_deref()), (message, hint));
        assert!(answer.summary.contains(message) && answer.sql.unwrap() == sql);
    }
}

#[tokio::test]
async fn the_period_is_stated_and_so_is_the_end_of_the_data() {
    let shop = Shop::with(|settings| {
        settings.now = Some("2025-07-01T00:30:00+02:00[Europe/Oslo]".parse().unwrap())
    })
    .await;
    let sql = "SELECT SUM(total) FROM invoice WHERE issued_at >= date('now', 'start of month', '-1 month') AND issued_at < date('now', 'start of month')";
    assert_eq!(
        shop.ask("revenue last month", sql).await.assumptions,
        [
            "\"last month\" is taken as 2025-06-01 to 2025-06-30, as today is 2025-07-01 (Europe/Oslo).",
            "The data ends earlier: the last invoice.issued_at is 2025-04-02, before this period starts.",
        ]
    );
}

#[tokio::test]
async fn a_query_that_leaves_out_a_part_of_the_question_is_not_trusted() {
    let (shop, question) = (Shop::open().await, "the price and the grams of each product");
    let confidence = async |sql| shop.ask(question, sql).await.confidence;
    assert_eq!(confidence("SELECT price, grams FROM product").await, Confidence::High);
    assert_eq!(confidence("SELECT price FROM product").await, Confidence::Medium);
}
