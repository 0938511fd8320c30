use super::{check_tables, import};

#[tokio::test]
async fn every_usual_shape_gives_the_same_table() {
    let shapes = [
        r#"[{"id": 1, "name": "Zo\u00eb"}, {"name": "Bo", "id": 2}]"#,
        "{\"id\": 1, \"name\": \"Zoë\"}\r\n\r\n{\"id\": 2, \"name\": \"Bo\"}",
        "\u{feff}// people\n[{\"id\": \"1\", \"name\": \"Zoë\",}, {\"id\": 2.0, \"name\": \"Bo\"},]",
        r#"{"meta": {"pages": [{"n": 1}]}, "data": {"people": [{"id": 1, "name": "Zoë"}, {"id": 2, "name": "Bo"}]}}"#,
        r#"[["id", "name"], [1, "Zoë"], [2, "Bo"]]"#,
        r#"{"columns": ["id", "name"], "index": [0, 1], "data": [[1, "Zoë"], [2, "Bo"]]}"#,
        r#"{"id": [1, 2], "name": ["Zoë", "Bo"]}"#,
        r#"{"id": {"0": 1, "1": 2}, "name": {"0": "Zoë", "1": "Bo"}}"#,
    ];
    let cases = shapes.map(|it| (it, r#"t(id INTEGER, name TEXT) [[1,"Zoë"],[2,"Bo"]]"#));
    check_tables("t.json", &cases).await;
    check_tables("t.ndjson", &cases[..3]).await;
}

#[tokio::test]
async fn values_keep_what_the_file_says_of_them() {
    let cases = [
        (
            r#"[{"a": {"b": 1, "c": {"d": true}}, "e": [1, {"f": "g h"}]}, {"a": null}]"#,
            r#"t(a_b INTEGER, a_c_d BOOLEAN, e TEXT) [[1,1,"[1,{\"f\":\"g h\"}]"],[null,null,null]]"#,
        ),
        (
            r#"[{"a": 123456789012345678901234567890.5, "b": 1.234, "c": NaN}, {"c": 1E2}]"#,
            r#"t(a TEXT, b REAL, c INTEGER) [["123456789012345678901234567890.5",1.234,null],[null,null,100]]"#,
        ),
        (
            r#"[{"a": "", "b": "", "c": "007"}, {"a": " N/A", "b": 5, "c": 8}]"#,
            r#"t(a TEXT, b INTEGER, c TEXT) [["",null,"007"],[" N/A",5,"8"]]"#,
        ),
        (
            r#"{"ann": {"age": 3}, "bo": {"age": 4}}"#,
            r#"t(key TEXT, age INTEGER) [["ann",3],["bo",4]]"#,
        ),
        (r#"{"a": 1, "b": "2024-01-31"}"#, r#"t(a INTEGER, b DATE) [[1,"2024-01-31"]]"#),
        ("[1, 2]", "t(value INTEGER) [[1],[2]]"),
    ];
    check_tables("t.json", &cases).await;
}

#[tokio::test]
async fn an_object_of_several_arrays_is_several_tables() {
    let import =
        import("shop.json", r#"{"at": 1, "items": [{"id": 1}], "sales": [{"n": 2}]}"#).await;
    assert_eq!(import.schema().await, "items(id INTEGER) sales(n INTEGER)");
    import.says("dropped what is not a table: \"at\"");
}

#[tokio::test]
async fn a_bad_line_is_skipped_and_told() {
    let import = import("t.jsonl", "{\"a\": 1}\n{\"a\": 2, \"b\n{\"a\": 3}\n{\"a\": 4").await;
    assert_eq!(import.rows().await, "[[1],[3]]");
    import.doubts("in line 2 and 1 more");
    let import = super::import("t.jsonl", "[INFO] started\n{\"a\": 1}\n").await;
    assert_eq!(import.rows().await, "[[1]]");
}

#[tokio::test]
async fn records_survive_the_edges_of_the_window() {
    let record = r#"{"n": 12345, "note": "é \" \\", "ok": true}"#;
    let records = vec![record; 20_000];
    for content in [records.join("\n"), format!("[{}]", records.join(", "))] {
        let import = import("t.json", content).await;
        let rows = import.query("SELECT *, COUNT(*) FROM t GROUP BY 1, 2, 3").await;
        assert_eq!(rows, r#"[[12345,"é \" \\",1,20000]]"#);
    }
}
