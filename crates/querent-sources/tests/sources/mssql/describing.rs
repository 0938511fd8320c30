use querent_sources::SourceError;
use querent_sql::catalog::Kind;
use tokio_util::sync::CancellationToken;

use super::peer::{self, BIGINT, FLOAT, NULL_TEXT, Reply, TEXT, cell, result, text};
use super::{QUERY, ROLLBACK, admitted, answering, start};

/// Rows of cells between bars. A column is `bigint` where `types` has an `n`, and text elsewhere.
fn listing(types: &str, rows: &[&str]) -> Reply {
    let columns: Vec<_> =
        types.chars().map(|it| ("", if it == 'n' { BIGINT } else { TEXT })).collect();
    let encode = |(written, kind): (&str, char)| match (written, kind) {
        ("", 'n') => cell(&[]),
        (_, 'n') => cell(&written.parse::<i64>().unwrap().to_le_bytes()),
        ("", _) => NULL_TEXT.to_vec(),
        _ => text(written),
    };
    let row = |row: &&str| row.split('|').zip(types.chars()).map(encode).collect();
    Reply::Tokens(result(&columns, &rows.iter().map(row).collect::<Vec<_>>()))
}

fn plan(steps: &[(&str, f64, f64)]) -> Vec<u8> {
    let number = |it: f64| cell(&it.to_le_bytes());
    let statement = vec![NULL_TEXT.to_vec(), number(steps[0].1), cell(&[])];
    let steps =
        steps.iter().map(|(name, rows, runs)| vec![text(name), number(*rows), number(*runs)]);
    let columns = [("LogicalOp", TEXT), ("EstimateRows", FLOAT), ("EstimateExecutions", FLOAT)];
    result(&columns, &[statement].into_iter().chain(steps).collect::<Vec<_>>())
}

#[tokio::test]
async fn the_listings_become_a_catalog() {
    let (_peer, source) = start(|request| match request {
        _ if request.contains("sys.extended_properties") => listing(
            "ttnnntntttntt",
            &[
                "dbo|orders|0|0|0|One a sale|12|shop|int|int|0||",
                "dbo|orders|0|0|0|One a sale|12|stamp|timestamp|timestamp|0||",
                "dbo|salaries|0|0|0||3||||||",
                "sales|lines|1|0|0|||stamp|binary(8)|binary|1||",
                "sales|lines|1|0|0|||shop|int|int|1|Its number|",
            ],
        ),
        _ if request.contains("sys.foreign_key_columns") => listing(
            "ttnttttt",
            &[
                "dbo|orders|1|p|shop|||",
                "dbo|orders|1|p|stamp|||",
                "sales|lines|77|f|shop|dbo|orders|shop",
                "sales|lines|77|f|stamp|dbo|orders|stamp",
            ],
        ),
        _ => Reply::Usual,
    })
    .await;
    let catalog = source.introspect(&CancellationToken::new()).await.unwrap();
    let names: Vec<_> = catalog.tables.iter().map(|it| it.full_name()).collect();
    assert_eq!(names, ["orders", "sales.lines"]);
    assert_eq!(catalog.left_out, ["salaries"]);
    let orders = &catalog.tables[0];
    assert_eq!((orders.estimated_rows, orders.primary_key.as_slice()), (Some(12), &[0, 1][..]));
    assert_eq!(orders.columns[1].kind, Kind::Binary);
    assert_eq!(catalog.relationships[0].columns, [(1, 0), (0, 1)]);
}

#[tokio::test]
async fn write_powers_are_put_in_words() {
    let (_peer, source) = start(|request| match request.contains("CONTROL SERVER") {
        true => listing("nnnn", &["|1|3|1"]),
        false => Reply::Usual,
    })
    .await;
    assert_eq!(
        source.write_powers(&CancellationToken::new()).await.unwrap(),
        ["may create tables", "may write to 3 tables", "may run 1 stored procedure"]
    );
}

#[tokio::test]
async fn compiling_passes_the_query_as_a_value_and_reports_the_first_error() {
    let (mut peer, source) =
        start(|request| match request.contains("sp_describe_first_result_set") {
            true => {
                let unknown = peer::error(207, 16, "Invalid column name 'a'.");
                Reply::Tokens([unknown, peer::error(11501, 16, "The batch is at fault.")].concat())
            }
            false => Reply::Usual,
        })
        .await;
    let error = source.compile(&admitted(QUERY), &CancellationToken::new()).await.unwrap_err();
    assert!(matches!(error, SourceError::Query(words) if words == "Invalid column name 'a'."));
    let heard = peer.heard_until(ROLLBACK).await;
    assert!(heard[2].contains("@tsql = @P1") && heard[2].ends_with(QUERY), "{heard:?}");
}

#[tokio::test]
async fn the_estimate_is_the_busiest_step_unless_the_first_rows_come_early() {
    let streams = [("Inner Join", 1e3, 1.0), ("Table Scan", 1e3, 1.0), ("Table Scan", 500.0, 1e3)];
    let sorts = [("Sort", 1e3, 1.0), ("Table Scan", 500.0, 1e3)];
    for (steps, wanted, work) in
        [(&streams[..], None, 5e5), (&streams, Some(10), 5e3), (&sorts, Some(10), 5e5)]
    {
        let (_peer, source) = answering(plan(steps)).await;
        let estimate = source.estimate(&admitted(QUERY), wanted, &CancellationToken::new()).await;
        assert_eq!(estimate.unwrap(), Some(work));
    }
}

#[tokio::test]
async fn without_showplan_there_is_no_estimate_and_the_session_is_restored() {
    let (mut peer, source) = answering(peer::error(262, 14, "SHOWPLAN permission denied.")).await;
    let estimate = source.estimate(&admitted(QUERY), None, &CancellationToken::new()).await;
    assert_eq!(estimate.unwrap(), None);
    assert_eq!(
        peer.heard_until(ROLLBACK).await[2..],
        ["SET SHOWPLAN_ALL ON", QUERY, "SET SHOWPLAN_ALL OFF", ROLLBACK]
    );
}
