//! The word lists of `english.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::vocabulary::{root, section};

macro_rules! cues {
    ($($name:ident)*) => {
        /// What a phrase does to a query.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Cue { $($name),* }

        fn cue_called(name: &str) -> Option<Cue> {
            match name {
                $(stringify!($name) => Some(Cue::$name),)*
                _ => None,
            }
        }
    };
}

cues! {
    Ask Who Count Sum Average Max Min Most Least Highest Lowest Top Bottom Common More Less AtLeast
    AtMost OrMore OrLess Exactly Than Between Any Each By Distinct Not Null And Or Both But Sort
    Ascending Descending Contains Starts Ends Share Percent Growth Versus Running Decimals Details
    Of With Is Verb Comma Stop
}

/// An adjective that ranks, such as "cheapest" and "cheaper".
pub(super) struct Scale {
    pub superlative: String,
    pub comparative: String,
    pub points_up: bool,
    /// Words of the columns that it may measure, each with whether it runs the other way there.
    pub measures: Vec<(&'static str, bool)>,
}

pub(super) static CUES: LazyLock<HashMap<&str, Vec<Cue>>> = LazyLock::new(|| {
    let mut cues: HashMap<&str, Vec<Cue>> = HashMap::new();
    for (name, phrases) in lines("cues").filter_map(|it| it.split_once(": ")) {
        phrases.split(", ").for_each(|it| cues.entry(it).or_default().extend(cue_called(name)));
    }
    cues
});

pub(super) static SCALES: LazyLock<Vec<Scale>> = LazyLock::new(|| {
    let scale = |line: &'static str| {
        let mut words = line.split(' ');
        let mut form = || words.next().map(|it| it.replace('_', " "));
        let (superlative, comparative, points_up) = (form()?, form()?, form()? == "+");
        let measures = words.skip(1).map(|it| (it.trim_start_matches('-'), it.starts_with('-')));
        Some(Scale { superlative, comparative, points_up, measures: measures.collect() })
    };
    lines("scales").filter_map(scale).collect()
});

/// For a root, the lines of synonyms that it is in.
static SYNONYMS: LazyLock<HashMap<String, Vec<usize>>> = LazyLock::new(|| {
    let mut synonyms: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, line) in lines("synonyms").enumerate() {
        line.split(' ').for_each(|it| synonyms.entry(root(it)).or_default().push(at));
    }
    synonyms
});

static LISTS: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let headings = [
        "fillers", "beyond", "generic", "money", "totals", "sales", "selling", "units",
        "shortenings",
    ];
    let items = |heading| lines(heading).flat_map(|it| it.split(", ")).collect();
    headings.into_iter().map(|it| (it, items(it))).collect()
});

fn lines(heading: &str) -> impl Iterator<Item = &'static str> + use<> {
    section(include_str!("english.txt"), heading)
}

pub(super) fn is_in(list: &str, phrase: &str) -> bool {
    LISTS.get(list).is_some_and(|it| it.contains(&phrase))
}

pub(super) fn synonym_lines(root: &str) -> &'static [usize] {
    SYNONYMS.get(root).map_or(&[], Vec::as_slice)
}

pub(super) fn in_full(word: &str) -> &str {
    let mut pairs = LISTS["shortenings"].iter().filter_map(|it| it.split_once(' '));
    pairs.find(|it| it.0 == word).map_or(word, |it| it.1)
}
