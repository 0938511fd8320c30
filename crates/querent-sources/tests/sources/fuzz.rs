//! Mutants of data files, which must be imported or refused.

use std::io::{Cursor, Read, Write};

use querent_testing::fuzz;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use zip::write::SimpleFileOptions;

const TABLES: [&str; 5] = [
    "id,name,price,day\n1,Ana,\"1,200.50\",2024-02-29\n2,\"Zoë \"\"Z\"\"\",$3,2024-03-01T10:00:00+02:00\n",
    "sep=;\r\nReport for March\r\n\r\nNr;Betrag;Tag;Anteil\r\n1;1.200,50 €;31.01.2024;5 %\r\n2;(3,00);01.02.24;NA\r\nTotal;1.197,50;;\r\n",
    "a\tb\tc\n007\tyes\t1/2/2024 3:04 PM\n1e5\tno\t12 Jan 2024\n",
    "# note\nx|y|\n=\"01\"|'a\\'b'|\n-0.5|\"two\nlines\"|\n",
    ",Q1,,Q2,\nregion,units,sum,units,sum\nNorth,1,2,3,4\nSouth,5,6,7,8\n",
];
const DOCUMENTS: [&str; 4] = [
    r#"[{"id": 1, "tags": ["a", "b"], "at": {"x": 1.5e3, "y": null}}, {"id": 2, "ok": true}]"#,
    "{\"a\": \"\\u00e9\\n\", \"day\": \"2024-02-29\"}\n{\"a\": 12345678901234567890}\n",
    r#"{"meta": {"count": 2}, "data": [{"a": 1}, {"a": "2"}]}"#,
    r#"[["a", "b"], [1, 2], [3, 4]]"#,
];

/// Says whether it was imported. A reader that panics is contained, and is said to have given up.
fn import(name: &str, content: &[u8]) -> bool {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    let Err(error) = runtime.block_on(crate::open(path.to_str().unwrap(), folder.path())) else {
        return true;
    };
    let message = error.to_string().replace(path.to_str().unwrap(), "it");
    assert!(message.starts_with("cannot import"), "{message}");
    // Workbooks are read by a library, whose panics are not ours to fix.
    assert!(name.ends_with(".xlsx") || !message.contains("gave up"), "{message}");
    false
}

#[test]
fn text_files_are_imported_or_refused() {
    for (name, corpus) in [("t.csv", &TABLES[..]), ("t.json", &DOCUMENTS[..])] {
        let mut imported = 0;
        fuzz::bytes(corpus, 250, |content| imported += usize::from(import(name, content)));
        assert!(imported > 25, "{name}: only {imported} were imported");
    }
}

#[test]
fn workbooks_with_a_changed_sheet_are_imported_or_refused() {
    const SHEET: &str = "xl/worksheets/sheet1.xml";
    let (mut book, dated) = (Workbook::new(), Format::new().set_num_format("yyyy-mm-dd"));
    let sheet = book.add_worksheet();
    sheet.merge_range(0, 0, 0, 2, "Sales", &Format::new()).unwrap();
    sheet.write_row(1, 0, ["name", "total", "day"]).unwrap();
    for row in 2..5 {
        sheet.write(row, 0, "Ana").unwrap().write(row, 1, f64::from(row) / 4.0).unwrap();
        let day = ExcelDateTime::from_ymd(2024, 2, row as u8).unwrap();
        sheet.write_with_format(row, 2, day, &dated).unwrap();
    }
    let mut whole = zip::ZipArchive::new(Cursor::new(book.save_to_buffer().unwrap())).unwrap();
    let mut cells = Vec::new();
    whole.by_name(SHEET).unwrap().read_to_end(&mut cells).unwrap();
    let mut imported = 0;
    fuzz::bytes(&[cells], 150, |cells| {
        let mut changed = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let sheet = whole.index_for_name(SHEET).unwrap();
        for part in (0..whole.len()).filter(|it| *it != sheet) {
            changed.raw_copy_file(whole.by_index_raw(part).unwrap()).unwrap();
        }
        changed.start_file(SHEET, SimpleFileOptions::default()).unwrap();
        changed.write_all(cells).unwrap();
        imported += usize::from(import("t.xlsx", changed.finish().unwrap().get_ref()));
    });
    assert!(imported > 15, "only {imported} were imported");
}
