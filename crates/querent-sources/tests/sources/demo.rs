use querent_sources::demo;

use crate::json;

#[tokio::test]
async fn the_demo_is_the_same_each_time_and_adds_up() {
    let (one, other) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (first, second) = tokio::join!(demo::ensure(one.path()), demo::ensure(other.path()));
    assert!(std::fs::read(first.unwrap()).unwrap() == std::fs::read(second.unwrap()).unwrap());

    let source = crate::open("demo", one.path()).await.unwrap();
    for claim in [
        "SELECT (SELECT COUNT(*) FROM invoice_line) + (SELECT COUNT(*) FROM invoice) BETWEEN 35000 AND 55000",
        "SELECT COUNT(DISTINCT strftime('%Y', issued_at)) = 3 AND COUNT(DISTINCT status) = 4 FROM invoice",
        "SELECT MAX(ABS(total - (SELECT SUM(unit_price * quantity) FROM invoice_line WHERE invoice_id = i.id))) < 0.001 FROM invoice i",
        "SELECT MIN(r.amount <= i.total AND r.refunded_at >= i.issued_at) FROM refund r JOIN invoice i ON i.id = r.invoice_id",
        "SELECT MIN(c.joined_on <= i.issued_at) FROM invoice i JOIN customer c ON c.id = i.customer_id",
        "SELECT COUNT(*) > COUNT(composer) FROM track",
    ] {
        assert_eq!(json(&*source, claim).await, "[[1]]", "{claim}");
    }
}
