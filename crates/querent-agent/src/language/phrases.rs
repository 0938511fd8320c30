//! Looks phrases up, and fills them in.
//!
//! A file has one `key = phrase` a line, with `{placeholders}`. Every file has every key that has no
//! dot. A key with a dot is a variant that a language may do without: `rows.one` is for one row.

use whatlang::Lang;

use super::Language;

const ENGLISH: &str = include_str!("phrases/en.txt");
const TRANSLATIONS: [(Lang, &str); 9] = [
    (Lang::Spa, include_str!("phrases/es.txt")),
    (Lang::Fra, include_str!("phrases/fr.txt")),
    (Lang::Deu, include_str!("phrases/de.txt")),
    (Lang::Por, include_str!("phrases/pt.txt")),
    (Lang::Ita, include_str!("phrases/it.txt")),
    (Lang::Nld, include_str!("phrases/nl.txt")),
    (Lang::Rus, include_str!("phrases/ru.txt")),
    (Lang::Cmn, include_str!("phrases/zh.txt")),
    (Lang::Jpn, include_str!("phrases/ja.txt")),
];

impl Language {
    fn translation(self) -> Option<&'static str> {
        TRANSLATIONS.iter().find(|it| Some(it.0) == self.0).map(|it| it.1)
    }

    pub(crate) fn writes_english(self) -> bool {
        self.translation().is_none()
    }

    fn find(self, key: &str) -> Option<&'static str> {
        let mut lines = self.translation().unwrap_or(ENGLISH).lines();
        lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(" = "))
    }

    pub(crate) fn has(self, key: &str) -> bool {
        self.find(key).is_some()
    }

    pub(crate) fn phrase(self, key: &str) -> &'static str {
        let phrase = self.find(key);
        debug_assert!(phrase.is_some(), "no phrase is called {key}");
        phrase.unwrap_or_default()
    }

    /// The items of a phrase that is a list.
    pub(crate) fn words(self, key: &str) -> impl Iterator<Item = &'static str> + use<> {
        self.phrase(key).split(", ")
    }

    /// A value is never read for placeholders of its own.
    pub(crate) fn say(self, key: &str, values: &[(&str, &str)]) -> String {
        let (mut text, mut rest) = (String::new(), self.phrase(key));
        while let Some((before, (name, after))) = rest
            .split_once('{')
            .and_then(|(before, opened)| Some((before, opened.split_once('}')?)))
        {
            let value = values.iter().find(|it| it.0 == name);
            debug_assert!(value.is_some(), "the phrase {key} needs {name}");
            text.extend([before, value.map_or("", |it| it.1)]);
            rest = after;
        }
        text + rest
    }

    /// A phrase that has `{count}`.
    pub(crate) fn say_counted(self, key: &str, count: u64, values: &[(&str, &str)]) -> String {
        let (singular, digits) = (format!("{key}.one"), self.number(&count.to_string()));
        let key = if count == 1 && self.has(&singular) { &singular } else { key };
        self.say(key, &[values, &[("count", &digits)]].concat())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    fn placeholders(file: &str) -> BTreeMap<&str, BTreeSet<&str>> {
        let lines = file.lines().filter(|it| !it.is_empty() && !it.starts_with('#'));
        let mut found = BTreeMap::new();
        for (key, phrase) in lines.map(|it| it.split_once(" = ").expect(it)) {
            let names = phrase.split('{').skip(1).map(|it| it.split_once('}').expect(phrase).0);
            assert!(found.insert(key, names.collect()).is_none(), "{key} comes twice");
        }
        found
    }

    #[test]
    fn every_language_has_every_phrase_with_the_same_placeholders() {
        let mut english = placeholders(ENGLISH);
        english.retain(|key, _| !key.contains('.'));
        for (language, file) in TRANSLATIONS {
            let (variants, phrases): (BTreeMap<_, _>, BTreeMap<_, _>) =
                placeholders(file).into_iter().partition(|it| it.0.contains('.'));
            assert_eq!(phrases, english, "{language}");
            for (key, names) in variants {
                assert!(
                    names.is_subset(&english[key.strip_suffix(".one").unwrap()]),
                    "{language} {key}"
                );
            }
            let language = Language(Some(language));
            assert_eq!(language.words("months").count(), 12, "{language:?}");
            assert_eq!(language.words("two_to_twelve").count(), 11, "{language:?}");
        }
    }
}
