use querent_agent::{Severity, TablePatterns};

use crate::{Shop, cases};

#[tokio::test]
async fn every_case_gets_its_code_and_its_mend() {
    let shop = Shop::open().await;
    let mut faults = Vec::new();
    for case in cases() {
        let report = shop.check(case.sql, case.question).await;
        let is_found = match case.code {
            "clean" => report.findings.is_empty(),
            code => report.findings.iter().any(|it| it.code == code),
        };
        let is_mended = match (case.right, &report.fixed_sql) {
            (Some(right), Some(mended)) => {
                shop.rows(mended).await == Ok(shop.rows(right).await.unwrap())
            }
            (right, mended) => right.is_none() && mended.is_none(),
        };
        let is_complete =
            case.code == "unchecked" || report.findings.iter().all(|it| it.code != "unchecked");
        if !(is_found && is_mended && is_complete) {
            let found: Vec<_> = report.findings.iter().map(|it| (it.code, &it.message)).collect();
            faults.push(format!(
                "{}: {}\n  found {found:?}\n  mended {:?}",
                case.code, case.sql, report.fixed_sql
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_manual_lists_every_code() {
    let manual = include_str!("../../../../docs/checker.md");
    for case in cases().iter().filter(|it| it.code != "clean") {
        assert!(manual.contains(&format!("`{}`", case.code)), "{}", case.code);
    }
}

#[tokio::test]
async fn a_finding_has_its_evidence_and_its_place() {
    let sql = "SELECT 'é', SUM(i.total)\nFROM invoice i JOIN invoice_line l ON l.invoice_id = i.id";
    let finding = Shop::open().await.check(sql, None).await.findings.remove(0);
    assert_eq!(finding.severity, Severity::Error);
    assert_eq!(
        finding.message,
        "in SUM(i.total), each invoice is counted 1.8 times: once for each invoice line"
    );
    assert_eq!(finding.span.unwrap().text(sql), "SUM(i.total)");
}

#[tokio::test]
async fn a_mend_keeps_the_layout_and_the_comments() {
    let sql = "-- Brazil only\r\nselect  name -- who\r\n  from customer\r\n where country!='brazil' /* sic */\r\n   and company = null;\r\n";
    let mended = Shop::open().await.check(sql, None).await.fixed_sql.unwrap();
    assert_eq!(mended, sql.replace("'brazil'", "'Brazil'").replace("= null", "IS null"));
}

#[tokio::test]
async fn a_mend_keeps_the_layout_of_a_long_query() {
    let names = "'客',  'é\n🙂',".repeat(1000);
    let sql =
        format!("select coalesce(city,'é') in ({names}'') from customer where company = null");
    let mended = Shop::open().await.check(&sql, None).await.fixed_sql.unwrap();
    assert_eq!(mended, sql.replace("= null", "IS null"));
}

#[tokio::test]
async fn a_keyword_counts_only_where_it_is_one() {
    let shop = Shop::open().await;
    let (average, lowest) = ("the average price of a product", "the product with the lowest price");
    let both = cases().into_iter().find(|it| it.code == "both-as-either").unwrap();
    let commented = format!("{} -- no INTERSECT", both.sql);
    for (code, question, sql, is_found) in [
        ("word-ignored", average, "SELECT SUM(price) /* each */ FROM product", true),
        ("word-ignored", lowest, "SELECT name, 'order by' FROM product", true),
        ("word-ignored", lowest, "SELECT name AS \"of all\" FROM product", true),
        ("word-ignored", lowest, "SELECT name FROM product ORDER\n  BY price LIMIT 1", false),
        ("period-ignored", "revenue last month", "SELECT SUM(total) AS known FROM invoice", true),
        (both.code, both.question.unwrap(), commented.as_str(), true),
    ] {
        let report = shop.check(sql, Some(question)).await;
        assert_eq!(report.findings.iter().any(|it| it.code == code), is_found, "{sql}");
    }

    let sql = "SELECT id FROM customer /* not staff */ \
        WHERE id IN (SELECT customer_id FROM invoice WHERE total > 99)";
    let findings = shop.ask("anything?", sql).await.findings;
    assert!(findings.iter().any(|it| it.message == "no row has total > 99"), "{findings:?}");
}

#[tokio::test]
async fn a_check_that_cannot_probe_says_so() {
    let shop = Shop::with(|settings| settings.probe_budget = std::time::Duration::ZERO).await;
    let report = shop
        .check("SELECT SUM(total) FROM invoice i JOIN invoice_line l ON l.invoice_id = i.id", None)
        .await;
    let messages: Vec<_> = report.findings.iter().map(|it| it.message.as_str()).collect();
    assert_eq!(messages, ["the check for fan-out could not finish: --probe-seconds ran out"]);
}

#[tokio::test]
async fn a_table_that_is_left_out_is_neither_unknown_nor_quoted() {
    let mut shop = Shop::open().await;
    shop.caller.tables = TablePatterns { include: Vec::new(), exclude: vec!["CUST*".to_owned()] };
    let report = shop.check("SELECT name FROM customer WHERE country = 'brazil'", None).await;
    assert_eq!(report.findings.iter().map(|it| it.code).collect::<Vec<_>>(), ["unchecked"]);
    let report = shop.check("SELECT id FROM invoice WHERE status = 'Brazil'", None).await;
    assert!(!format!("{report:?}").contains("customer"), "{report:?}");
}

#[tokio::test]
async fn what_only_the_engine_rejects_is_still_an_error() {
    let report = Shop::open()
        .await
        .check("SELECT id FROM staff UNION SELECT id, name FROM staff", None)
        .await;
    assert_eq!(report.findings[0].code, "invalid-query");
}

#[tokio::test]
async fn a_correlated_subquery_with_both_values_does_not_panic() {
    let sql = "SELECT c.name FROM staff s JOIN customer c ON c.rep_id = s.id \
        WHERE c.id IN (SELECT c.id FROM invoice WHERE status = 'paid' AND status = 'void')";
    let report =
        Shop::open().await.check(sql, Some("customers with both paid and void invoices")).await;
    assert!(report.findings.iter().any(|it| it.code == "contradiction"));
}
