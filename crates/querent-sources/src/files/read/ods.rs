//! What calamine does not tell of an OpenDocument sheet: its merged cells, and its size beforehand.

use std::io::BufReader;

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};

use super::archive::Archive;
use super::sheet::{self, MOST_DENSE_CELLS};
use crate::files::error::{Fault, Outcome};

/// The merged ranges of each sheet, in order. Fails if the sheets would not fit in memory.
pub(super) fn merged_ranges(archive: &mut Archive) -> Outcome<Vec<Vec<Dimensions>>> {
    let content = archive.by_name("content.xml").map_err(Fault::damaged)?;
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(content));
    xml.config_mut().expand_empty_elements = true;
    let (mut sheets, mut buffer) = (Vec::<Vec<Dimensions>>::new(), Vec::new());
    // A row and a cell may each stand for many. `row_end` and `column` are where the next starts.
    let (mut row, mut row_end, mut column) = (0_u32, 0_u32, 0_u32);
    let (mut earlier_cells, mut height, mut width) = (0, 0, 0);
    loop {
        buffer.clear();
        let element = match xml.read_event_into(&mut buffer).map_err(Fault::damaged)? {
            Event::Start(element) => element,
            Event::Eof => return Ok(sheets),
            _ => continue,
        };
        match element.name().as_ref() {
            "table:table" => {
                sheets.push(Vec::new());
                earlier_cells += height * width;
                (row_end, height, width) = (0, 0, 0);
            }
            "table:table-row" => {
                (row, column) = (row_end, 0);
                row_end = row.saturating_add(count(&element, "table:number-rows-repeated"));
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let last_row = row.saturating_add(count(&element, "table:number-rows-spanned") - 1);
                if let Some(ranges) = sheets.last_mut().filter(|_| last_row > row) {
                    ranges.push(Dimensions::new((row, column), (last_row, column)));
                }
                column = column.saturating_add(count(&element, "table:number-columns-repeated"));
                if element.attributes().flatten().any(|it| it.key.as_ref().starts_with("office:")) {
                    (height, width) = (u64::from(row_end), width.max(column.into()));
                }
                if height * width > MOST_DENSE_CELLS - earlier_cells {
                    return Err(sheet::too_large());
                }
            }
            _ => {}
        }
    }
}

fn count(element: &BytesStart<'_>, attribute: &str) -> u32 {
    let value = element.try_get_attribute(attribute).ok().flatten();
    value.and_then(|it| it.value.parse().ok()).unwrap_or(1).max(1)
}
