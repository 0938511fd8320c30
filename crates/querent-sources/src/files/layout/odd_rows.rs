//! What the report says of the rows that were dropped, or that do not fit their table.

use crate::files::draft::{Draft, Seen};

#[derive(Default)]
pub(super) struct OddRows {
    pub totals: Seen,
    pub unproved_totals: Seen,
    pub kept_totals: Seen,
    pub notes: Seen,
    pub headers: Seen,
    pub short: Seen,
    pub long: Seen,
}

impl OddRows {
    pub fn report(&self, draft: &mut Draft, is_cut: bool) {
        let tell = |list: &mut Vec<String>, rows: &Seen, what: &str, rest: &str| {
            list.extend(rows.any().then(|| format!("{what} ({}){rest}", rows.cite(draft.unit))));
        };
        let (lines, doubts) = (&mut draft.notes.lines, &mut draft.notes.doubts);
        tell(lines, &self.totals, "dropped totals", "");
        tell(lines, &self.notes, "dropped notes", "");
        tell(lines, &self.headers, "dropped the header where it repeats", "");
        let rest = ", though the rows do not add up to it. If it is data, give it another label";
        tell(doubts, &self.unproved_totals, "dropped what looks like a total", rest);
        let rest = ". A sum counts twice unless it leaves them out";
        tell(doubts, &self.kept_totals, "kept rows that may be totals", rest);
        let rest = ". They are in extra columns. Quote values that hold the separator, or pass \
            --separator or --header-row";
        tell(doubts, &self.long, "has more fields than headings", rest);
        if is_cut {
            let rest = ", so the file may be truncated. Save or download it again";
            tell(doubts, &self.short, "ends in the middle of a row", rest);
        } else {
            tell(lines, &self.short, "filled short rows with NULL", "");
        }
    }
}
