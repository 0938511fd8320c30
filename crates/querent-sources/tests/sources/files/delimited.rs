use querent_sources::files::ImportOptions;

use super::{check_tables, csv, import, import_with};

#[tokio::test]
async fn quotes_and_line_ends_are_read_as_their_writers_meant() {
    let cases = [
        ("a,b\nx,\"one, \"\"two\"\"\r\nthree\"", r#"[["x","one, \"two\"\r\nthree"]]"#),
        ("a,b\rx,y\rz,w\r", r#"[["x","y"],["z","w"]]"#),
        ("a,b\r\r\nx,y\r\r\n\u{1a}", r#"[["x","y"]]"#),
        ("\u{feff}a, b\n x , \"y, z\" \n", r#"[["x","y, z"]]"#),
        ("a,b\n\"Red\" Adair,5'11\"\n", r#"[["\"Red\" Adair","5'11\""]]"#),
        ("a,b\nx,\"stray\ny,\"z\"\n", r#"[["x","\"stray"],["y","z"]]"#),
        ("a,b\n\"say \\\"hi\\\"\",\"C:\\\"\n", r#"[["say \"hi\"","C:\\"]]"#),
        ("a,b\n=\"007\",\" x \"\n", r#"[["007"," x "]]"#),
        ("a,b\nx,\"\"\ny,\n", r#"[["x",""],["y",null]]"#),
        ("a,b\nx,\"\"\ny,7\n", r#"[["x",""],["y","7"]]"#),
        ("\"a\",\"b\"\n\"x\",\"\"\n\"y\",\"z\"\n", r#"[["x",null],["y","z"]]"#),
        ("a,b\nZoe\u{308},x\u{a0}y\0\0\n", r#"[["Zoë","x y"]]"#),
    ];
    let cases = cases.map(|(content, rows)| (content, format!("t(a TEXT, b TEXT) {rows}")));
    check_tables("t.csv", &cases.each_ref().map(|(content, it)| (*content, it.as_str()))).await;
}

#[tokio::test]
async fn the_separator_is_the_one_that_makes_a_table() {
    let prices = r#"t(item TEXT, price REAL) [["a",1.5],["b",2.25]]"#;
    let cases = [
        ("item;price\na;1,5\nb;2,25\n", prices),
        ("item\tprice\na\t1,5\nb\t2,25\n", prices),
        ("item|price\na|1.5\nb|2.25\n", prices),
        ("sep=:\r\nitem:price\r\na:1.5\r\nb:2.25\r\n", prices),
        ("Prices, May\nBy Ann, Sales\nitem;price\na;1,5\nb;2,25\n", prices),
        ("id,tags\n1,a|b|c\n2,d|e|f\n", r#"t(id INTEGER, tags TEXT) [[1,"a|b|c"],[2,"d|e|f"]]"#),
        ("price\n1,5\n2,25\n", "t(price REAL) [[1.5],[2.25]]"),
        ("name\nLee, Ann\nRoy, Bo\n", r#"t(name TEXT) [["Lee, Ann"],["Roy, Bo"]]"#),
        ("note\na\nb;c\nd\n", r#"t(note TEXT) [["a"],["b;c"],["d"]]"#),
    ];
    check_tables("t.csv", &cases).await;
    let options = ImportOptions { separator: Some(' '), ..Default::default() };
    assert_eq!(
        import_with(options, "t.txt", "a b\n1 \"x y\"").await.rows().await,
        r#"[[1,"x y"]]"#
    );
    assert_eq!(import("t.TSV", "a, b\tc\nx, y, z\t1").await.rows().await, r#"[["x, y, z",1]]"#);
}

#[tokio::test]
async fn encodings_are_recognised() {
    for (encoding, text) in [
        (encoding_rs::WINDOWS_1252, "Zoë Müller"),
        (encoding_rs::WINDOWS_1252, "only £5"),
        (encoding_rs::WINDOWS_1252, "São João at 30 °C"),
        (encoding_rs::WINDOWS_1250, "Wałęsa"),
        (encoding_rs::WINDOWS_1252, "José’s café"),
        (encoding_rs::WINDOWS_1250, "Příliš žluťoučký kůň"),
        (encoding_rs::WINDOWS_1251, "Нижний Новгород"),
        (encoding_rs::SHIFT_JIS, "東京都の売上ランキング"),
        (encoding_rs::GBK, "北京市的销售数据"),
    ] {
        let import = csv(encoding.encode(&format!("id,name\n1,{text}\n")).0).await;
        assert_eq!(import.rows().await, format!(r#"[[1,"{text}"]]"#));
        import.says(&format!("read as {}", encoding.name()));
    }
    for text in ["\u{feff}id\tname\r\n1\tZoë\r\n", "id,name\n1,Zoë\n"] {
        for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(bytes_of).collect();
            assert_eq!(csv(bytes).await.rows().await, r#"[[1,"Zoë"]]"#);
        }
    }
    let options = ImportOptions { encoding: Some("macintosh".into()), ..Default::default() };
    assert_eq!(import_with(options, "t.csv", b"a\nZo\x91").await.rows().await, r#"[["Zoë"]]"#);
}

#[tokio::test]
async fn the_only_accent_may_come_last_and_a_bad_byte_is_told() {
    let mut bytes = format!("n,name\n{}", "1,plain and long enough\n".repeat(30_000)).into_bytes();
    bytes.extend(b"2,Ren\xe9e\n");
    assert_eq!(csv(bytes).await.query("SELECT name FROM t WHERE n = 2").await, r#"[["Renée"]]"#);

    let import = csv(["a\nZoë\nJosé\nRenée\nx".as_bytes(), b"\xff\n"].concat()).await;
    assert_eq!(import.rows().await, "[[\"Zoë\"],[\"José\"],[\"Renée\"],[\"x\u{fffd}\"]]");
    import.doubts("--encoding");
}

#[tokio::test]
async fn records_survive_the_edges_of_the_window() {
    let long = "é\"\"\r\n".repeat(100_000);
    let rows = "1,\"é, \"\"x\"\"\r\ny\"\r\n".repeat(40_000);
    let import = csv(format!("n,note\r\n{rows}2,\"{long}z\"\r\n")).await;
    let lengths = "SELECT n, LENGTH(note), COUNT(*) FROM t GROUP BY 1, 2";
    assert_eq!(import.query(lengths).await, "[[1,9,40000],[2,400001,1]]");
}

#[tokio::test]
async fn ragged_rows_lose_nothing() {
    let import = csv("id,name,age\n1,Ann\n2,Lee, Bo,40\n3,Cy,50\n").await;
    let rows = r#"[["1","Ann",null,null],["2","Lee","Bo",40],["3","Cy","50",null]]"#;
    assert_eq!(import.query("SELECT id || '', name, age, column_4 FROM t").await, rows);
    import.says("filled short rows with NULL (\"1\" in line 2)");
    import.doubts("more fields than headings (\"40\" in line 3)");
}
