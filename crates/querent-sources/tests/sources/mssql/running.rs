use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use querent_sources::{Limits, Rows, Source, SourceError};
use tokio_util::sync::CancellationToken;

use super::peer::{self, BIGINT, BIT, MONEY, NULL_TEXT, Reply, TEXT, cell, money, result, text};
use super::{QUERY, ROLLBACK, answering, start};
use crate::run_within;

const AMPLE: Duration = Duration::from_secs(60);

async fn run(source: &dyn Source, rows: usize, time: Duration) -> Result<Rows, SourceError> {
    run_within(source, QUERY, Limits::new(rows, time), &CancellationToken::new()).await
}

fn numbers(count: i64) -> Vec<u8> {
    result(
        &[("n", BIGINT)],
        &(0..count).map(|it| vec![cell(&it.to_le_bytes())]).collect::<Vec<_>>(),
    )
}

fn stalls(request: &str) -> Reply {
    if request == QUERY { Reply::Silence } else { Reply::Usual }
}

#[tokio::test]
async fn a_result_is_faithful_and_is_rolled_back() {
    let hierarchy_id = [0xf0, 0x7c, 0x03, 0, 0, 0, 0, 0];
    let columns: [(&str, &[u8]); 9] = [
        ("a", BIGINT),
        ("a", &[0x6a, 17, 38, 10]),
        ("", TEXT),
        ("paid", BIT),
        ("price", MONEY),
        ("at", &[0x2b, 1]),
        ("id", &[0x24, 16]),
        ("variant", &[0x62, 0x50, 0x1f, 0, 0]),
        ("node", &hierarchy_id),
    ];
    let digits = 12_345_678_901_234_567_890_123_456_789_012_345_678_u128;
    // 18:29:59.5 in UTC on day 738,944, and 330 minutes east.
    let moment = [&665_995_u32.to_le_bytes()[..3], &738_944_u32.to_le_bytes()[..3], &[0x4a, 1]];
    let full = vec![
        cell(&i64::MIN.to_le_bytes()),
        cell(&[&[0], &digits.to_le_bytes()[..]].concat()),
        text(""),
        cell(&[1]),
        money(-5_000_000_000_000_001),
        cell(&moment.concat()),
        cell(&(0xf0..=0xff).collect::<Vec<u8>>()),
        vec![6, 0, 0, 0, 0x38, 0, 7, 0, 0, 0],
        vec![1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0x58, 0, 0, 0, 0],
    ];
    let mut nulls = vec![cell(&[]); 7];
    nulls[2] = NULL_TEXT.to_vec();
    nulls.extend([vec![0; 4], vec![0xff; 8]]);
    let (mut peer, source) = answering(result(&columns, &[full, nulls])).await;

    let rows = run(&*source, 10, AMPLE).await.unwrap();
    let described = |it: &querent_sources::ResultColumn| format!("{} {:?}", it.name, it.kind);
    assert_eq!(
        rows.columns.iter().map(described).collect::<Vec<_>>().join(", "),
        "a Integer, a Decimal, column3 Text, paid Boolean, price Decimal, at Timestamp, id Text, \
         variant Unknown, node Binary"
    );
    assert_eq!(
        serde_json::to_value(&rows.rows).unwrap(),
        serde_json::json!([
            [
                "-9223372036854775808",
                "-1234567890123456789012345678.9012345678",
                "",
                true,
                "-500000000000.0001",
                "2024-02-29T23:59:59.5+05:30",
                "F3F2F1F0-F5F4-F7F6-F8F9-FAFBFCFDFEFF",
                7,
                "X'58'"
            ],
            [null, null, null, null, null, null, null, null, null]
        ])
    );
    assert_eq!(
        peer.heard_until(ROLLBACK).await,
        ["SELECT 1", "BEGIN TRANSACTION", QUERY, ROLLBACK]
    );
}

#[tokio::test]
async fn an_error_after_some_rows_fails_the_query_and_keeps_the_connection() {
    let failure = peer::error(8134, 16, "Divide by zero error encountered.");
    let (mut peer, source) = answering([numbers(2), failure].concat()).await;
    for _ in 0..2 {
        let error = run(&*source, 10, AMPLE).await.unwrap_err();
        assert!(
            matches!(error, SourceError::Query(it) if it == "Divide by zero error encountered.")
        );
        assert_eq!(peer.heard_until(ROLLBACK).await[0], "SELECT 1");
    }
}

#[tokio::test]
async fn what_cannot_be_read_exactly_fails_only_its_query() {
    let code_page_850 = [0xa7, 10, 0, 0x09, 0x04, 0xd0, 0x00, 42];
    for (tokens, words) in [
        (result(&[("debt", MONEY)], &[vec![money(i64::MAX)]]), "debt holds more money"),
        (result(&[("a", &code_page_850)], &[vec![vec![1, 0, b'x']]]), "nvarchar(max)"),
        (result(&[("a", &[0xf5])], &[]), "unsupported column type"),
        ([numbers(1), numbers(1)].concat(), "two queries"),
    ] {
        let (_peer, source) = answering(tokens).await;
        let error = run(&*source, 10, AMPLE).await.unwrap_err();
        assert!(matches!(&error, SourceError::Query(it) if it.contains(words)), "{error}");
    }
}

#[tokio::test]
async fn the_row_limit_stops_the_server() {
    let (mut peer, source) = answering(numbers(2000)).await;
    let rows = run(&*source, 3, AMPLE).await.unwrap();
    assert_eq!(serde_json::to_string(&rows.rows).unwrap(), "[[0],[1],[2]]");
    assert!(rows.truncated);
    assert_eq!(peer.heard_until("attention").await[2..], [QUERY, "attention"]);
    let rows = run(&*source, 2000, AMPLE).await.unwrap();
    assert_eq!((rows.rows.len(), rows.truncated), (2000, false));
}

#[tokio::test]
async fn a_timeout_stops_the_server_and_closes_the_connection() {
    let (mut peer, source) = start(stalls).await;
    let time = Duration::from_millis(300);
    assert!(matches!(run(&*source, 1, time).await, Err(SourceError::Timeout(it)) if it == time));
    assert!(peer.heard_until("closed").await.ends_with(&["attention".into(), "closed".into()]));
}

#[tokio::test]
async fn cancelling_or_dropping_a_call_stops_the_server() {
    for is_dropped in [false, true] {
        let (mut peer, source) = start(stalls).await;
        let cancel = CancellationToken::new();
        let mut call = Box::pin(run_within(&*source, QUERY, Limits::new(1, AMPLE * 2), &cancel));
        tokio::select! {
            outcome = &mut call => panic!("{outcome:?}"),
            _ = peer.heard_until(QUERY) => {}
        }
        if is_dropped {
            drop(call);
        } else {
            cancel.cancel();
            assert!(matches!(call.await, Err(SourceError::Cancelled)));
        }
        assert_eq!(peer.heard_until("closed").await, ["attention", "closed"]);
    }
}

#[tokio::test]
async fn a_connection_lost_mid_query_is_named_and_replaced() {
    let killed = peer::error(596, 21, "The session is in the kill state.");
    for (last_words, cause) in [
        (peer::packet(&numbers(2), false), "the server hung up"),
        (peer::packet(&killed, true), "The session is in the kill state"),
    ] {
        let has_failed = AtomicBool::new(false);
        let (_peer, source) = start(move |request| match request {
            QUERY if has_failed.swap(true, Ordering::SeqCst) => Reply::Tokens(numbers(1)),
            QUERY => Reply::HangUp(last_words.clone()),
            _ => Reply::Usual,
        })
        .await;
        let error = run(&*source, 10, AMPLE).await.unwrap_err();
        assert!(matches!(&error, SourceError::Lost { cause: it, .. } if it == cause), "{error}");
        assert_eq!(run(&*source, 10, AMPLE).await.unwrap().rows.len(), 1);
    }
}

#[tokio::test]
async fn a_connection_that_ended_while_idle_is_replaced_unseen() {
    let (_peer, source) = start(|request| match request {
        "SELECT 1" => Reply::HangUp(Vec::new()),
        QUERY => Reply::Tokens(numbers(1)),
        _ => Reply::Usual,
    })
    .await;
    assert_eq!(run(&*source, 10, AMPLE).await.unwrap().rows.len(), 1);
}
