//! One heading for each column, from a header of one row or two.

use std::collections::HashMap;

use super::header::Header;
use crate::files::row::Row;

/// A longer one is a survey's question, and is left off the names that are distinct without it.
const LONGEST_GROUP: usize = 60;

/// Groups join the names only when those do not tell the columns apart: then `Sales` above `Q1` is
/// `Sales Q1`, and a question above its one `Response` is the question.
pub(super) fn of(rows: &[Row], header: &Header) -> Vec<String> {
    let Some(names) = header.names.map(|at| &rows[at]) else { return Vec::new() };
    let Some(groups) = header.groups.map(|at| &rows[at]) else {
        return names.cells().map(|cell| cell.text.to_owned()).collect();
    };
    let mut uses: HashMap<&str, usize> = HashMap::new();
    names.filled().for_each(|(_, cell)| *uses.entry(cell.text).or_default() += 1);
    let needs_groups = uses.values().any(|count| *count > 1)
        || uses.keys().any(|name| name.bytes().all(|it| it.is_ascii_digit()));

    let mut group = "";
    let heading = |column: usize| {
        let (own, name) = (groups.cell(column).text, names.cell(column).text);
        let next = groups.cell(column + 1).text;
        let goes_on = (next.is_empty() || next == own) && !names.cell(column + 1).text.is_empty();
        let stands_alone = !own.is_empty() && own != group && !goes_on;
        if !own.is_empty() {
            group = own;
        }
        if name.is_empty() || name == own {
            // A heading that spans both rows starts no group.
            group = "";
            own.to_owned()
        } else if stands_alone && uses[name] > 1 {
            own.to_owned()
        } else if needs_groups
            && !group.is_empty()
            && (group.len() <= LONGEST_GROUP || uses[name] > 1)
        {
            format!("{group} {name}")
        } else {
            name.to_owned()
        }
    };
    (0..names.width().max(groups.width())).map(heading).collect()
}
