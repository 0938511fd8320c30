//! Different spellings of one thing: countries, states, sexes, yes and no.
//!
//! A group holds folded spellings. Two-letter codes clash (`ca`, `in`), so a spelling may stand
//! in several groups, and only the values that a column holds decide between them.

use std::collections::HashMap;
use std::sync::LazyLock;

static GROUPS: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut groups: HashMap<&str, Vec<&str>> = HashMap::new();
    for group in include_str!("synonyms.txt").lines().flat_map(|line| line.split(", ")) {
        for spelling in group.split(' ') {
            groups
                .entry(spelling)
                .or_default()
                .extend(group.split(' ').filter(|it| *it != spelling));
        }
    }
    groups
});

/// The other folded spellings of what this one names.
pub fn of(folded: &str) -> &'static [&'static str] {
    GROUPS.get(folded).map_or(&[], Vec::as_slice)
}
