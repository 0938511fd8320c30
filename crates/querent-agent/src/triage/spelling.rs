//! Matches what a question calls a table or a column with names, of which there may be 100,000.

use querent_sql::words;

const FILLERS: &str = "a about all an any are available be by can contain contains could did do \
    does exist for get give got has have here hold holds i in inside is it its list me my of on \
    our please pls s see show tell that the there these this us we what whats which you your";
pub(super) const WHOLE: &str = "database db schema dataset";

pub(super) fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

/// The words that matter.
pub(super) fn gist(text: &str) -> Vec<String> {
    let mut all = words::split(text);
    all.retain(|it| !is_in(FILLERS, it) && !is_in(WHOLE, it));
    all
}

/// What is the same however a name is spaced or inflected.
pub(super) fn key(text: &str) -> String {
    gist(text).iter().map(|it| words::singular(it)).collect()
}

/// Whether the name has this ASCII word anywhere in it, in either case.
pub(super) fn has_word(name: &str, word: &str) -> bool {
    name.as_bytes().windows(word.len()).any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}

pub(super) fn has_key(name: &str, wanted: &str) -> bool {
    !wanted.is_empty() && may_have(name, wanted) && key(name) == wanted
}

/// Whether one of a name's words is the wanted one, or has it within it.
pub(super) fn is_like(name: &str, wanted: &str) -> bool {
    may_have(name, wanted) && {
        let stems = words::stems(name);
        stems.iter().any(|it| it == wanted) || (wanted.len() > 3 && stems.concat().contains(wanted))
    }
}

/// Rules out most names without allocating. A plural has the letters of its singular, but for the
/// y of "city" and for irregular ones.
fn may_have(name: &str, key: &str) -> bool {
    let mut letters = name.chars().flat_map(char::to_lowercase);
    key.chars().filter(|it| *it != 'y').all(|wanted| letters.any(|it| it == wanted))
        || key.contains("person")
        || key.contains("woman")
}
