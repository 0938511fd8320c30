//! Which columns may follow an alias, and which texts a column may be said to equal.

use querent_sql::catalog::{Catalog, ColumnId};
use querent_sql::words;

use super::lexer::Token;

/// The table that a name or an alias stands for, if the query so far gives it just one meaning.
fn table_called(catalog: &Catalog, name: &str, tokens: &[Token<'_>]) -> Option<usize> {
    let table = |token: &Token<'_>| {
        let name = token.name()?;
        let mut found = (0..catalog.tables.len())
            .filter(|it| catalog.tables[*it].name.eq_ignore_ascii_case(name));
        found.next().filter(|_| found.next().is_none())
    };
    let mut meanings = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let is_used = tokens.get(at + 1) == Some(&Token::Mark('.'));
        if is_used || !token.is(name) {
            continue;
        }
        meanings.push(match &tokens[..at] {
            [.., clause] if clause.is("from") || clause.is("join") => table(token),
            [.., named, keyword] if keyword.is("as") => table(named),
            [.., named] => table(named),
            [] => None,
        });
    }
    meanings.dedup();
    if let [only] = meanings[..] { only } else { None }
}

/// Whether the name after `before`, which ends in a dot, can be a column there. Outside ON it may
/// be of a table one key away: a mend that adds the join beats forcing another column on the model.
pub(super) fn is_within_reach(
    catalog: &Catalog,
    before: &[Token<'_>],
    is_join: bool,
    fits: impl Fn(&str) -> bool,
) -> bool {
    let [.., qualifier, _] = before else { return true };
    let Some(table) = qualifier.name().and_then(|it| table_called(catalog, it, before)) else {
        return true;
    };
    let neighbours = catalog.relationships.iter().filter_map(|it| it.across_from(table));
    let mut columns =
        neighbours.filter(|_| !is_join).chain([table]).flat_map(|it| &catalog.tables[it].columns);
    fits("rowid") || columns.any(|it| fits(&it.name.to_lowercase()))
}

/// The columns that the text after `before` may be compared with for equality.
fn compared(catalog: &Catalog, before: &[Token<'_>]) -> Vec<ColumnId> {
    let mut rest = before;
    while let [start @ .., Token::Text(_), Token::Mark(',')] = rest {
        rest = start;
    }
    let name = match rest {
        [.., name, Token::Mark('!'), Token::Mark('=')]
        | [.., name, Token::Mark('<'), Token::Mark('>')] => name,
        [.., name, not, keyword, Token::Mark('(')] if not.is("not") && keyword.is("in") => name,
        [.., name, keyword, Token::Mark('(')] if keyword.is("in") => name,
        [.., name, Token::Mark('=')] => name,
        _ => return Vec::new(),
    };
    catalog.all_columns().filter(|it| name.is(&catalog.column(*it).name)).collect()
}

/// Whether a text is a stored value or the question's own words. One that is not stored stays
/// possible, since no rows may be the right answer.
pub(super) fn is_plausible(
    catalog: &Catalog,
    said: &str,
    before: &[Token<'_>],
    text: &str,
    is_growing: bool,
) -> bool {
    let (text, columns) = (text.replace("''", "'"), compared(catalog, before));
    let folded = words::fold(&text);
    let may_hold = |id: &ColumnId| {
        let is_known = catalog.tables[id.table].is_fully_profiled() && !catalog.holds_dates(*id);
        let profile = catalog
            .profile(*id)
            .filter(|it| is_known && it.has_all_values && !it.values.is_empty());
        profile.is_none_or(|profile| match is_growing {
            true => !profile.starting_with(&folded).is_empty(),
            false => !profile.spellings(&folded).is_empty(),
        })
    };
    columns.is_empty() || said.contains(&folded) || columns.iter().any(may_hold)
}
