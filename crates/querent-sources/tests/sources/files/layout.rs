use querent_sources::files::ImportOptions;

use super::{check_tables, csv, import_with};

const SALES: &str = "item,units,price\nnut,2,1.5\nbolt,3,2.25\ncog,7,4\n";
const CLEAN: &str =
    r#"t(item TEXT, units INTEGER, price REAL) [["nut",2,1.5],["bolt",3,2.25],["cog",7,4.0]]"#;

async fn check_all_are_clean(contents: &[String]) {
    let cases: Vec<_> = contents.iter().map(|content| (content.as_str(), CLEAN)).collect();
    check_tables("t.csv", &cases).await;
}

#[tokio::test]
async fn what_stands_above_the_header_is_dropped() {
    let titles = [
        "Sales report\n",
        "Sales report,,\n,,\n",
        "\n\n,Sales report,\nFor May,,\n\n",
        "# Exported: 2024-05-01\n# By Ann, Sales, Leeds\n",
        "Account,12345\nFrom,2024-05-01\nTo,2024-05-31\nCurrency,EUR\n\n",
        "Report:,Sales\nDate:,2024-05-01\n",
        "What,How much,\n",
    ];
    check_all_are_clean(&titles.map(|title| format!("{title}{SALES}"))).await;
    csv(format!("Sales\n\n{SALES}")).await.says("dropped 1 line above the header in line 3");
}

#[tokio::test]
async fn totals_and_notes_beneath_the_data_are_dropped() {
    let footers = [
        "Total,12,7.75\n",
        "\nGrand Total:,12,\n",
        ",12,7.75\n",
        "Yhteensä,12,\n",
        "Total sales,12,2.58\nAverage,4,2.58\n",
        "Subtotal,12,7.75\nTotal,12,7.75\n\nSource: our books\n",
        "Total,,\n",
        ",,\n,,\n",
        "\nPrices exclude tax,,\n",
        "Generated on 2024-05-01 by Ann\n",
        "\nPrepared by,Ann\n",
        "(3 rows)",
        "Page 1 of 1\n",
    ];
    check_all_are_clean(&footers.map(|footer| format!("{SALES}{footer}"))).await;
    let import = csv(format!("{SALES}Total,12,7.75\n")).await;
    import.says("dropped totals (\"Total\" in line 5)");
    import.has_no_doubts();
    csv(format!("{SALES}Total,99,9\n")).await.doubts("the rows do not add up to it");
}

#[tokio::test]
async fn what_interrupts_the_data_is_dropped() {
    check_all_are_clean(&[
        SALES.replace("bolt", "\n  \n,,\nbolt"),
        SALES.replace('\n', "\n\n"),
        SALES.replace('\n', ",\n"),
        SALES.replace("cog", "item,units,price\ncog"),
        SALES.replace("cog", "Small total,5,3.75\ncog") + "Large total,7,4\nTotal,12,7.75\n",
        SALES.replace("nut", ",pcs,$\nnut"),
        SALES.replace("nut", "----,-----,--\nnut"),
        SALES.replace("bolt", "# checked\nbolt"),
    ])
    .await;
}

#[tokio::test]
async fn data_that_resembles_a_title_or_a_total_is_kept() {
    let cases = [
        (
            "film,year\nUp,2009\nTotal Recall,1990\n",
            r#"t(film TEXT, year INTEGER) [["Up",2009],["Total Recall",1990]]"#,
        ),
        (
            "firm,land,n\nBP,UK,1\nEni,IT,2\nTotal,FR,4\n",
            r#"t(firm TEXT, land TEXT, n INTEGER) [["BP","UK",1],["Eni","IT",2],["Total","FR",4]]"#,
        ),
        (
            "name,age\nAnn,30\nMax,40\nBo,\n",
            r#"t(name TEXT, age INTEGER) [["Ann",30],["Max",40],["Bo",null]]"#,
        ),
        (
            "name,,city\nAnn,x,Rome\nBo,y,Oslo\n",
            r#"t(name TEXT, column_2 TEXT, city TEXT) [["Ann","x","Rome"],["Bo","y","Oslo"]]"#,
        ),
        (
            "name,age\nAnn,old\nBo,1\nCy,2\n",
            r#"t(name TEXT, age TEXT) [["Ann","old"],["Bo","1"],["Cy","2"]]"#,
        ),
        (
            "a,b,n\nv,v,0\nw,w,0\nx,x,1\ny,,1\n",
            r#"t(a TEXT, b TEXT, n INTEGER) [["v","v",0],["w","w",0],["x","x",1],["y",null,1]]"#,
        ),
        ("a,b\nx,y\n\nz,w\n", r#"t(a TEXT, b TEXT) [["x","y"],["z","w"]]"#),
        (",name\n0,Ann\n1,Bo\n", r#"t(column_1 INTEGER, name TEXT) [[0,"Ann"],[1,"Bo"]]"#),
        ("#,name\n1,Ann\n", r##"t(# INTEGER, name TEXT) [[1,"Ann"]]"##),
    ];
    check_tables("t.csv", &cases).await;

    let import = csv("year,who,n\n2020,Men,1\n2020,Total,1\n2021,Men,2\n2021,Total,2\n").await;
    assert_eq!(import.query("SELECT COUNT(*) FROM t").await, "[[4]]");
    import.doubts("kept rows that may be totals");
}

#[tokio::test]
async fn headings_keep_their_text_and_are_made_distinct() {
    let cases = [
        (
            "name,Name,name_2,, \"a \"\"b\"\"\n  c\"\nv,w,x,y,z\n",
            r#"t(name TEXT, Name_3 TEXT, name_2 TEXT, column_4 TEXT, a "b" c TEXT) [["v","w","x","y","z"]]"#,
        ),
        (
            "Title\nland,2019,2020\nChile,5,6\n",
            r#"t(land TEXT, 2019 INTEGER, 2020 INTEGER) [["Chile",5,6]]"#,
        ),
        (
            "land,Sales,,Cost,\n,Q1,Q2,Q1,Q2\nx,1,2,3,4\n",
            r#"t(land TEXT, Sales Q1 INTEGER, Sales Q2 INTEGER, Cost Q1 INTEGER, Cost Q2 INTEGER) [["x",1,2,3,4]]"#,
        ),
        (
            "id,Seen it?,Rank them,,Age\n,Response,Up,Cars,Response\n1,Yes,1,2,old\n",
            r#"t(id INTEGER, Seen it? TEXT, Rank them Up INTEGER, Rank them Cars INTEGER, Age TEXT) [[1,"Yes",1,2,"old"]]"#,
        ),
        ("1,Ann\n2,Bo\n", r#"t(column_1 INTEGER, column_2 TEXT) [[1,"Ann"],[2,"Bo"]]"#),
        ("a,b\n", "t(a TEXT, b TEXT) []"),
    ];
    check_tables("t.csv", &cases).await;
    csv("1,Ann\n2,Bo\n").await.doubts("--header-row 1");
}

#[tokio::test]
async fn the_header_row_can_be_named() {
    let row = |row| ImportOptions { header_row: Some(row), ..Default::default() };
    let import = import_with(row(3), "t.csv", "a,b,c\n\nsize;10\nS;5\n").await;
    assert_eq!(import.schema().await, "t(size TEXT, 10 INTEGER)");
    let import = import_with(row(0), "t.csv", "Ann,Rome\nBo,Oslo\n").await;
    assert_eq!(import.rows().await, r#"[["Ann","Rome"],["Bo","Oslo"]]"#);
    import.has_no_doubts();
}

#[tokio::test]
async fn a_second_table_beneath_the_first_is_not_added_to_it() {
    let import = csv(format!("{SALES}\nBy size\nsize,sold\nsmall,5\nlarge,7\n")).await;
    let schema = "t(item TEXT, units INTEGER, price REAL) t_2(size TEXT, sold INTEGER)";
    assert_eq!(import.schema().await, schema);
    assert_eq!(import.query("SELECT COUNT(*), SUM(units) FROM t").await, "[[3,12]]");
    import.doubts("largest of 2 tables");
}
