use std::time::Duration;

use querent_sources::Limits;
use tokio_util::sync::CancellationToken;

use super::{Cases, csv};

#[tokio::test]
async fn sums_are_exact_for_decimals_and_as_sqlite_gives_them_otherwise() {
    let (import, mut cases) = (csv("n\n1\n").await, Cases::default());
    for (values, expected) in [
        ("(0.1), (0.2)", "0.3,0.3,0.15"),
        ("(1000000.10), (-1000000.00)", "0.1,0.1,0.05"),
        ("(1000000.10 - 1000000.00), (NULL)", "0.1,0.1,0.1"),
        ("(19.99 * 3), (1.1 * 1.1), (1), ((19.99 - 19.5) * 7)", "65.61,65.61,16.4025"),
        ("(70000000000000.01), (0.02)", "70000000000000.03,70000000000000.03,35000000000000.016"),
        ("(1.0000000001), (1e-20)", "1.0000000001,1.0000000001,0.50000000005"),
        (
            "(1e100), (1.0 / 3), (-1e100)",
            "0.3333333333333333,0.3333333333333333,0.1111111111111111",
        ),
        ("(1), (2), ('3')", "6,6.0,2.0"),
        ("('2 kg'), ('none')", "2.0,2.0,2.0"),
        ("(NULL)", "null,0.0,null"),
    ] {
        let sql = format!("WITH v(x) AS (VALUES {values}) SELECT SUM(x), TOTAL(x), AVG(x) FROM v");
        cases.check(values, &import.query(&sql).await, &format!("[[{expected}]]"));
    }
    cases.finish();
    assert_eq!(import.query("SELECT SUM(n), TOTAL(n) FROM t WHERE n > 1").await, "[[null,0.0]]");

    let limits = Limits::new(1, Duration::from_secs(60));
    let sql = "WITH v(x) AS (VALUES (9223372036854775807), (1)) SELECT SUM(x) FROM v";
    let outcome = crate::run_within(&*import.source, sql, limits, &CancellationToken::new()).await;
    assert_eq!(outcome.err().unwrap().to_string(), "integer overflow");
}

#[tokio::test]
async fn windows_and_distinct_sums_are_exact_too() {
    let import = csv("n,x\n1,inf\n2,0.1\n3,0.2\n4,0.2\n5,0.7\n").await;
    let moving = "SELECT SUM(x) OVER (ORDER BY n ROWS 1 PRECEDING) FROM t LIMIT 3 OFFSET 2";
    assert_eq!(import.query(moving).await, "[[0.3],[0.4],[0.9]]");
    assert_eq!(import.query("SELECT SUM(DISTINCT x) FROM t WHERE n IN (2, 3, 4)").await, "[[0.3]]");
}
