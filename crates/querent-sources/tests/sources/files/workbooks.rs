use std::io::{Cursor, Write};

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};
use zip::write::SimpleFileOptions;

use super::{Folder, import, refusal};

/// Each sheet is a name and lines of cells. A cell that parses as a number is written as one.
pub(super) fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut book = Workbook::new();
    for (name, lines) in sheets {
        fill(book.add_worksheet().set_name(*name).unwrap(), lines);
    }
    book.save_to_buffer().unwrap()
}

fn fill(sheet: &mut Worksheet, lines: &str) {
    for (line, row) in lines.lines().zip(0..) {
        for (text, column) in line.split('|').zip(0..) {
            match text.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, text).unwrap(),
            };
        }
    }
}

fn sheet(lines: &str, change: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    fill(sheet, lines);
    change(sheet);
    book.save_to_buffer().unwrap()
}

pub(super) fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        "<office:document-content><office:body><office:spreadsheet><table:table table:name=\"A\">\
         {rows}</table:table></office:spreadsheet></office:body></office:document-content>"
    );
    zipped(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ])
}

fn ods_cell(attributes: &str, text: &str) -> String {
    format!(
        "<table:table-cell office:value-type=\"string\" {attributes}><text:p>{text}</text:p>\
         </table:table-cell>"
    )
}

#[tokio::test]
async fn cells_keep_their_types() {
    let bytes = sheet("n|rate|day|at|time|ok|code|sum\n1|1.234", |sheet| {
        let format = |code: &str| Format::new().set_num_format(code);
        let moment = |text: &str| ExcelDateTime::parse_from_str(text).unwrap();
        sheet.write_with_format(1, 2, moment("2024-01-31"), &format("dd/mm/yy")).unwrap();
        sheet.write_with_format(1, 3, moment("2024-01-31 23:59:59"), &format("d/m h:mm")).unwrap();
        sheet.write_with_format(1, 4, moment("08:30"), &format("h:mm")).unwrap();
        sheet.write(1, 5, true).unwrap().write_with_format(1, 6, 1067, &format("00000")).unwrap();
        sheet.write_formula(1, 7, "=A2+1").unwrap().set_formula_result(1, 7, "2");
    });
    let import = import("t.XLSX", bytes).await;
    let schema = "t(n INTEGER, rate REAL, day DATE, at DATETIME, time TEXT, ok BOOLEAN, code TEXT, \
        sum INTEGER)";
    assert_eq!(import.schema().await, schema);
    let row = r#"[[1,1.234,"2024-01-31","2024-01-31 23:59:59","08:30:00",1,"01067",2]]"#;
    assert_eq!(import.rows().await, row);
    import.has_no_doubts();
}

#[tokio::test]
async fn a_formula_loses_its_noise_and_a_measurement_nothing() {
    let import =
        import("t.xlsx", workbook(&[("A", "x\n3.3000000000000003\n0.12345678901234568")])).await;
    assert_eq!(import.rows().await, "[[3.3],[0.12345678901234568]]");
}

#[tokio::test]
async fn merged_cells_span_their_rows_and_headings() {
    let bytes =
        sheet("\n\n|Q1|Q2|Q1|Q2\n|1|2|3|4\n|5|6|7|8\nWest|1|1|1|1\nTotal|7|9|11|13", |sheet| {
            for (top, left, bottom, right, text) in [
                (0, 0, 0, 4, "Report"),
                (1, 0, 2, 0, "Region"),
                (1, 1, 1, 2, "Sales"),
                (1, 3, 1, 4, "Cost"),
                (3, 0, 4, 0, "East"),
            ] {
                sheet.merge_range(top, left, bottom, right, text, &Format::new()).unwrap();
            }
        });
    let sums = r#"SELECT Region, SUM("Sales Q1"), SUM("Cost Q2") FROM t GROUP BY 1"#;
    assert_eq!(import("t.xlsx", bytes).await.query(sums).await, r#"[["East",6,12],["West",1,1]]"#);

    let row = |cells: [String; 2]| format!("<table:table-row>{}</table:table-row>", cells.concat());
    let rows = [
        row([ods_cell("", "region"), ods_cell("", "n")]),
        row([ods_cell("table:number-rows-spanned=\"2\"", "East"), ods_cell("", "1")]),
        row(["<table:covered-table-cell/>".into(), ods_cell("", "2")]),
    ];
    assert_eq!(
        import("t.ods", ods(&rows.concat())).await.rows().await,
        r#"[["East",1],["East",2]]"#
    );
}

#[tokio::test]
async fn tables_are_named_after_their_sheets_when_there_are_several() {
    let (table, list) = ("a|b\n1|2", "About\nMade by Ann");
    let names = async |folder: Folder| {
        folder.import().await.query("SELECT name FROM sqlite_schema").await.replace(['[', ']'], "")
    };
    let book = |sheets: &[(&str, &str)]| Folder::new().with("shop.xlsx", workbook(sheets));
    assert_eq!(names(book(&[("Empty", ""), ("Items", table)])).await, r#""shop""#);
    assert_eq!(names(book(&[("Items", table), ("Sales", table)])).await, r#""Items","Sales""#);
    assert_eq!(names(book(&[("Notes", list), ("Sheet1", table)])).await, r#""Notes","shop""#);
    let clashing = book(&[("Items", table), ("Sales", table)]).with("items.csv", "a\n1");
    assert_eq!(names(clashing).await, r#""items","shop_Items","Sales""#);
}

#[tokio::test]
async fn a_cell_in_the_far_corner_costs_nothing() {
    let bytes = sheet("a|b\n1|2\n3|4", |sheet| {
        sheet.write(1_048_575, 16_383, "x").unwrap();
    });
    let import = import("t.xlsx", bytes).await;
    assert_eq!(import.rows().await, "[[1,2],[3,4]]");
    import.says("\"x\" in row 1,048,576");

    let cell = ods_cell("table:number-columns-repeated=\"90\"", "x");
    let rows =
        format!("<table:table-row table:number-rows-repeated=\"999999\">{cell}</table:table-row>");
    assert!(refusal("t.ods", ods(&rows)).await.contains("spans too many cells"));
}

#[tokio::test]
async fn one_bad_sheet_does_not_stop_the_rest() {
    let wide = vec!["a"; 2001].join("|");
    let import = import("t.xlsx", workbook(&[("Wide", &wide), ("Good", "a\n1")])).await;
    assert_eq!(import.rows().await, "[[1]]");
    import.doubts("the sheet \"Wide\" is left out: it has more than 2,000 columns");
}

#[tokio::test]
async fn the_content_counts_for_more_than_the_extension() {
    assert_eq!(import("t.xls", "a\tb\n1\t2").await.rows().await, "[[1,2]]");
    assert_eq!(import("t.csv", workbook(&[("A", "a|b\n1|2")])).await.rows().await, "[[1,2]]");
}
