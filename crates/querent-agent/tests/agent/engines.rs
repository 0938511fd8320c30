//! The checker on the other engines that can run here, and the cost gate.

use querent_agent::{Ask, CancellationToken, Event, Events, Settings, Severity, Status};
use querent_testing::{MARIADB, POSTGRES, duckdb_file};

use crate::{Shop, cases};

pub async fn shop_on(engine: &str, adjust: impl FnOnce(&mut Settings)) -> Shop {
    let folder = tempfile::tempdir().unwrap();
    let sql = include_str!("../cases/shop.sql")
        .replace(" COLLATE NOCASE", "")
        .replace("REAL", "DECIMAL(9, 1)");
    let location = match engine {
        "postgres" => POSTGRES.database(&(sql.replace("DATETIME", "TIMESTAMP") + "ANALYZE")).url(),
        // With a collation that minds case and spaces, as the cases assume.
        "mysql" => {
            MARIADB.database(&sql.replace("TEXT", "TEXT COLLATE utf8mb4_nopad_bin")).owner_url()
        }
        _ => {
            let path = folder.path().join("shop.duckdb");
            // Its rows cannot refer to others of the same INSERT.
            duckdb_file(
                &path,
                &sql.replace("manager_id INTEGER REFERENCES staff (id)", "manager_id INTEGER"),
            );
            path.display().to_string()
        }
    };
    Shop::at(&location, folder, adjust).await
}

/// The cases are written for SQLite, so only those that the engine runs and reads alike count.
async fn cases_hold_on(engine: &str) {
    let (shop, sqlite, mut faults, mut tried) =
        (shop_on(engine, |_| ()).await, Shop::open().await, Vec::new(), 0);
    let plain = |rows: Result<Vec<String>, String>| {
        let noise = ["Decimal", "Real", "Integer", "\"", ".0)", ")", "T", " "];
        Some(noise.iter().fold(rows.ok()?.concat(), |text, it| text.replace(it, "")))
    };
    for case in cases().into_iter().filter(|it| it.code != "unchecked") {
        // MySQL takes any "word" as text, and compares text with a number as numbers.
        let is_read_otherwise =
            engine == "mysql" && (case.sql.contains('"') || case.sql.contains("points > 50"));
        if is_read_otherwise
            || plain(shop.rows(case.sql).await) != plain(sqlite.rows(case.sql).await)
        {
            continue;
        }
        tried += 1;
        let report = shop.check(case.sql, case.question).await;
        let has = |code| report.findings.iter().any(|it| it.code == code);
        let is_found =
            if case.code == "clean" { report.findings.is_empty() } else { has(case.code) };
        let is_mended = match (case.right, &report.fixed_sql) {
            (Some(right), Some(mended)) => {
                plain(shop.rows(mended).await) == plain(sqlite.rows(right).await)
            }
            (right, mended) => right.is_none() && mended.is_none(),
        };
        if !is_found || !is_mended || has("unchecked") {
            let found: Vec<_> = report.findings.iter().map(|it| (it.code, &it.message)).collect();
            faults.push(format!(
                "{}: {}\n  found {found:?}\n  mended {:?}",
                case.code, case.sql, report.fixed_sql
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(tried >= 80, "only {tried} cases were tried");
}

#[tokio::test]
async fn the_cases_hold_on_postgres() {
    cases_hold_on("postgres").await;
}

#[tokio::test]
async fn the_cases_hold_on_mysql() {
    cases_hold_on("mysql").await;
}

#[tokio::test]
async fn the_cases_hold_on_duckdb() {
    cases_hold_on("duckdb").await;
}

#[tokio::test]
async fn a_costly_probe_is_dropped_and_a_costly_query_waits_for_a_yes() {
    let shop = shop_on("postgres", |settings| settings.max_cost = Some(1.0)).await;
    let draft = "SELECT SUM(total) FROM invoice i JOIN invoice_line l ON l.invoice_id = i.id";
    let ask = Ask { question: "total".into(), draft: Some(draft.into()), ..Ask::default() };
    for (says_yes, status) in [(true, Status::Answered), (false, Status::Refused)] {
        let (events, mut inbox) = Events::channel();
        let person = tokio::spawn(async move {
            let mut asked = 0;
            while let Some(event) = inbox.recv().await {
                if let Event::Costly(approval) = event {
                    asked += 1;
                    says_yes.then(|| approval.grant());
                }
            }
            asked
        });
        let answer = shop
            .querent
            .ask(&shop.caller, &shop.database, &ask, &events, &CancellationToken::new())
            .await
            .unwrap();
        drop(events);
        assert_eq!((answer.status, answer.ran, person.await.unwrap()), (status, says_yes, 1));
        assert!(
            answer
                .findings
                .iter()
                .any(|it| it.code == "unchecked" && it.message.contains("--max-cost"))
        );
    }
}

#[tokio::test]
async fn each_engines_own_ways_to_go_wrong_are_mended() {
    let (mysql, postgres) = (shop_on("mysql", |_| ()).await, shop_on("postgres", |_| ()).await);
    for (shop, sql, expected) in [
        (
            &mysql,
            r#"SELECT "name" FROM staff WHERE "id" > 1"#,
            Some("SELECT name FROM staff WHERE id > 1"),
        ),
        (&mysql, r#"SELECT "name" AS label FROM staff WHERE name = "Pia""#, None),
        (
            &mysql,
            "SELECT id FROM invoice WHERE issued_at >= '2025/3/1' OR issued_at < 20250101",
            None,
        ),
        (&mysql, "SELECT s.name FROM Staff s", Some("SELECT s.name FROM staff s")),
        (&postgres, "SELECT id FROM customer WHERE country ILIKE 'brazil'", None),
        (
            &postgres,
            "SELECT id FROM customer WHERE city ILIKE '%sao paulo%'",
            Some("SELECT id FROM customer WHERE city ILIKE '%São Paulo%'"),
        ),
    ] {
        let report = shop.check(sql, None).await;
        assert_eq!(
            (report.fixed_sql.as_deref(), report.findings.is_empty()),
            (expected, expected.is_none()),
            "{report:?}"
        );
    }
}

#[tokio::test]
async fn what_cannot_change_the_result_is_only_a_note() {
    let shop = Shop::open().await;
    for sql in [
        "SELECT staff_id FROM duty WHERE weekday IN ('Saturday', 'Sunday')",
        "SELECT name FROM customer WHERE country = 'Sweden' AND newsletter = 'yes'",
    ] {
        let findings = shop.check(sql, None).await.findings;
        assert_eq!(Vec::from_iter(findings.iter().map(|it| it.severity)), [Severity::Note]);
    }
}

#[tokio::test]
async fn chains_that_double_at_each_link_are_checked_to_their_end() {
    let shop = shop_on("duckdb", |it| it.probe_budget = std::time::Duration::ZERO).await;
    let aliases: String = (1..60).map(|it| format!(", a{0} + a{0} AS a{it}", it - 1)).collect();
    let ctes: String = (1..60)
        .map(|it| format!(", w{it} AS (SELECT 1 AS n FROM w{0} a, w{0} b)", it - 1))
        .collect();
    // The misspelt name keeps each from the engine, which would double them too.
    for sql in [
        format!("SELECT id AS a0{aliases}, a59 / 2 FROM staff JOIN nowhere ON TRUE"),
        format!(
            "SELECT (WITH w0 AS (SELECT s.id AS n){ctes} SELECT n FROM w59), s.nothing FROM staff s"
        ),
    ] {
        let findings = shop.check(&sql, None).await.findings;
        assert!(findings.iter().any(|it| it.code.starts_with("unknown-")), "{findings:?}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_sqlite_file_that_is_replaced_while_it_is_open_is_read_anew() {
    let shop = Shop::open().await;
    assert_eq!(shop.rows("SELECT name FROM staff").await.unwrap().len(), 3);
    let next = shop.folder.path().join("next.sqlite");
    let sql = "CREATE TABLE crew (name TEXT); INSERT INTO crew VALUES ('Ida')";
    rusqlite::Connection::open(&next).unwrap().execute_batch(sql).unwrap();
    std::fs::rename(next, &shop.location).unwrap();
    assert_eq!(shop.rows("SELECT name FROM crew").await.unwrap().len(), 1);
    assert!(shop.rows("SELECT name FROM staff").await.is_err());
}
