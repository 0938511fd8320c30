use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use querent_sources::files::ImportOptions;

use super::workbooks::{workbook, zipped};
use super::{Folder, csv, parquet, refusal};

fn half(bytes: Vec<u8>) -> Vec<u8> {
    bytes[..bytes.len() / 2].to_vec()
}

/// Its one part claims to unpack to so many bytes.
fn claiming(bytes: u32) -> Vec<u8> {
    let mut archive = zipped(&[("[Content_Types].xml", &" ".repeat(100_000))]);
    let entry = archive.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap();
    archive[entry + 24..entry + 28].copy_from_slice(&bytes.to_le_bytes());
    archive
}

#[tokio::test]
async fn a_refusal_names_the_file_and_the_cause() {
    let cases: [(&str, Vec<u8>, &str); 16] = [
        ("t.csv", "".into(), "it is empty"),
        ("t.csv", " \n,,\n".into(), "it is empty"),
        ("t.csv", "a,b\n1,2\n3,\"cut sho".into(), "a quote that opens in line 3"),
        ("t.csv", (0..=255).collect(), "it is not text"),
        ("t.csv", b"\x1f\x8b\x08".into(), "it is compressed"),
        ("t.xls", "<html><table>".into(), "it is a web page"),
        ("t.json", "[]".into(), "it is empty"),
        ("t.json", "[{\"a\": 1}, {\"a\"".into(), "it is truncated"),
        ("t.json", "{\"a\": [{\"b\": 1}".into(), "it is truncated"),
        ("t.json", "[{\"a\": 1},\n{a: 2}]".into(), "line 2 is not valid JSON at \"a: 2}]\""),
        ("t.json", "[".repeat(100_000).into(), "more than 100 levels"),
        ("t.xlsx", half(workbook(&[("A", "a\n1")])), "damaged or cut short"),
        ("t.xlsx", claiming(4_000_000_000), "it unpacks from 1 MB to 3814 MB"),
        ("t.xlsx", claiming(10), "damaged"),
        ("t.xlsx", zipped(&[("a.csv", "a")]), "not a workbook"),
        ("t.parquet", half(parquet::sample()), "damaged or cut short"),
    ];
    for (name, content, cause) in cases {
        let message = refusal(name, content).await;
        assert!(message.contains(name) && message.contains(cause), "{cause}: {message}");
    }
}

#[tokio::test]
async fn a_file_that_ends_in_the_middle_of_a_row_is_a_doubt() {
    csv("a,b,c\n1,2,3\n4,5").await.doubts("may be truncated");
    csv("a,b,c\nx,2,3\ny").await.doubts("may be truncated");
    csv("a,b,c\n1,2,3\n4,5,6").await.has_no_doubts();
}

#[tokio::test]
async fn an_unfit_option_is_refused() {
    let none = ImportOptions::default;
    for (options, flag) in [
        (ImportOptions { encoding: Some("klingon".into()), ..none() }, "--encoding"),
        (ImportOptions { separator: Some('"'), ..none() }, "--separator"),
        (ImportOptions { decimal_mark: Some('x'), ..none() }, "--decimal-mark"),
        (ImportOptions { header_row: Some(9), ..none() }, "--header-row 9"),
    ] {
        let folder = Folder { options, ..Folder::new() }.with("t.csv", "a\n1");
        assert!(folder.try_import("t.csv").await.err().unwrap().to_string().contains(flag));
    }
}

/// A panic that was contained still shows in the message.
fn assert_survives(name: &str, content: &[u8], may_give_up: bool) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let folder = Folder::new().with(name, content);
    if let Err(error) = runtime.block_on(folder.try_import(name)) {
        let message = error.to_string();
        assert!(message.starts_with("cannot import"), "{message}");
        assert!(may_give_up || !message.contains("gave up"), "{message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn no_text_makes_a_reader_panic(
        table in r#"([,;\t"\n\r\\ =#$%()é€.:/+eE-]|[0-9]{1,4}|a|Total|NA|Jan|\n){0,60}"#,
        json in r#"[\[{]([\[\]{},:"\n/\\é ]|"a":|"b"|1|null|\{"a":1\}){0,30}"#,
    ) {
        assert_survives("t.csv", table.as_bytes(), false);
        assert_survives("t.json", json.as_bytes(), false);
    }

    #[test]
    fn a_changed_byte_in_parquet_is_survived(at: prop::sample::Index, byte: u8) {
        let mut bytes = parquet::sample();
        *at.get_mut(&mut bytes) = byte;
        assert_survives("t.parquet", &bytes, true);
    }
}
