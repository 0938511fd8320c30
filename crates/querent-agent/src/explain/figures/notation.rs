//! Reads the figures in a text, however they are written: 1,234.5, 1.234,5, 1 234, 1.2k, 45%, twelve.

use std::ops::Range;

use super::rounding::{Amount, Hedge};
use crate::Language;

const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
/// Between the parts of a date, a time or a range.
const LINKS: [char; 4] = ['-', '–', '/', ':'];
/// The zeros of the Arabic, Persian, Devanagari and full-width digits.
const ZEROS: [u32; 4] = [0x660, 0x6f0, 0x966, 0xff10];
/// An ending in `*` stands for any.
const SCALES: [(f64, &str); 7] = [
    (1e2, "hundred"),
    (1e3, "k thousand mil mille mila tausend tsd duizend тыс* 千"),
    (1e4, "万 萬"),
    (
        1e6,
        "m mn mm mio mln million* millón millones milhão milhões milion* miljoen млн миллион* 百万",
    ),
    (1e8, "亿 億"),
    (1e9, "b bn billion billions milliard* miliard* miljard mrd bilhão bilhões млрд миллиард*"),
    (1e12, "trillion*"),
];
const PERCENT: &str = "% percent percentage pct prozent* procent* процент*";
const PERCENT_PHRASES: [&str; 5] = ["per cent", "por cient", "por cento", "pour cent", "per cento"];
const TEENS: &str = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
/// Digits that follow any other letters are part of a name, such as Q3.
const PREFIXES: &str = "usd eur gbp chf jpy cny brl x top";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    None,
    Percent,
    /// "3 times", "2.5x".
    Times,
    /// "3rd".
    Ordinal,
}

#[derive(Clone, Debug)]
pub(super) struct Figure {
    pub place: Range<usize>,
    /// None for a date, two where a separator could be either kind.
    pub amounts: Vec<Amount>,
    pub unit: Unit,
    pub is_negative: bool,
    /// It stands beside a word such as "top".
    pub is_a_rank: bool,
    /// Its runs of digits.
    pub groups: Vec<u64>,
    /// What it may be instead: the ends of a range, or numbers that only stand side by side.
    pub pieces: Vec<Figure>,
}

#[derive(Clone, Copy)]
pub(super) struct Notation {
    pub language: Language,
    /// Whether 1.234 may be a thousand and more.
    pub is_free: bool,
}

/// In lower case, with ASCII digits.
pub(super) fn normalised(text: &str) -> String {
    let ascii = |it: char| match ZEROS
        .iter()
        .find_map(|zero| char::from_digit(u32::from(it).checked_sub(*zero)?, 10))
    {
        Some(digit) => digit,
        None if it == '％' => '%',
        None => it,
    };
    text.chars().flat_map(char::to_lowercase).map(ascii).collect()
}

impl Notation {
    /// `text` is [`normalised`].
    pub fn figures(self, text: &str) -> Vec<Figure> {
        let (mut figures, mut at) = (Vec::new(), 0);
        while let Some(first) = text[at..].chars().next() {
            let word = word_at(&text[at..]);
            if first.is_ascii_digit() {
                let figure = self.in_digits(text, at..at + run_length(&text[at..]));
                let prefix = &text[text[..at].trim_end_matches(is_spaced_letter).len()..at];
                at = figure.place.end;
                figures
                    .extend((prefix.is_empty() || is_listed(PREFIXES, prefix)).then_some(figure));
            } else if let Some(figure) = self.in_words(text, at, word) {
                at = figure.place.end;
                figures.push(figure);
            } else {
                at += word.len().max(first.len_utf8());
            }
        }
        figures
    }

    fn in_digits(self, text: &str, place: Range<usize>) -> Figure {
        let run = &text[place.clone()];
        let mut figure = self.completed(text, place.clone(), self.amounts(run));
        figure.groups =
            run.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect();
        let marks: &[char] = match () {
            () if run.contains(LINKS) => &LINKS,
            () if run.contains(' ') => &[' '],
            () if figure.amounts.is_empty() => &[','],
            () => return figure,
        };
        let parts: Vec<&str> = run.split(marks).collect();
        let is_date = *marks == LINKS
            && (parts.len() > 2
                || parts[1].starts_with('0')
                || (parts[0].len() == 4 && parts[1].len() < 3));
        for part in parts.iter().filter(|_| parts.len() > 1 && !is_date) {
            let start = place.start + (part.as_ptr().addr() - run.as_ptr().addr());
            // The unit after a range is that of both its ends.
            let end = if *marks == LINKS { place.end } else { start + part.len() };
            figure.pieces.push(Figure {
                is_negative: false,
                ..self.completed(text, start..end, self.amounts(part))
            });
        }
        figure
    }

    /// "One" is left alone, being so often no figure, but for "one million".
    fn in_words(self, text: &str, at: usize, word: &str) -> Option<Figure> {
        let small = |word: &str| {
            self.language.words("two_to_twelve").position(|it| it == word).map(|it| it + 2)
        };
        let mut end = at + word.len();
        let place_in = |list: &str| {
            list.split(' ').position(|it| it == word).filter(|_| self.language.is_english())
        };
        let value = match (word, place_in(TEENS), place_in(TENS)) {
            ("", ..) => return None,
            ("twice", ..) => {
                let amount = Amount { step: 0.4, ..Amount::new("2", "")? };
                return Some(Figure {
                    unit: Unit::Times,
                    ..self.completed(text, at..end, vec![amount])
                });
            }
            ("one", ..) if scale(word_at(text[end..].trim_start_matches(' '))).is_some() => 1,
            (_, Some(teen), _) => 13 + teen,
            (.., Some(ten)) => {
                let next = text[end..].strip_prefix(['-', ' ']).map(word_at).unwrap_or_default();
                let units = if next == "one" { Some(1) } else { small(next).filter(|it| *it < 10) };
                end += units.map_or(0, |_| 1 + next.len());
                20 + 10 * ten + units.unwrap_or(0)
            }
            _ => small(word)?,
        };
        Some(self.completed(text, at..end, vec![Amount::new(&value.to_string(), "")?]))
    }

    fn amounts(self, run: &str) -> Vec<Amount> {
        let read = |point: char, comma: char| {
            let (whole, fraction) = run.split_once(point).unwrap_or((run, ""));
            let groups: Vec<&str> =
                whole.split(|it| it == comma || GROUP_MARKS.contains(&it)).collect();
            // India groups by two above the thousands.
            let is_grouped = match &groups[..] {
                [first, middle @ .., last] => {
                    first.len() <= 3
                        && !first.starts_with('0')
                        && last.len() == 3
                        && middle.iter().all(|it| matches!(it.len(), 2 | 3))
                }
                _ => true,
            };
            let is_digits =
                groups.iter().chain([&fraction]).all(|it| it.bytes().all(|it| it.is_ascii_digit()));
            Amount::new(&groups.concat(), fraction).filter(|_| is_grouped && is_digits)
        };
        let english = read('.', ',');
        english
            .into_iter()
            .chain(read(',', '.').filter(|_| self.is_free || english.is_none()))
            .collect()
    }

    /// A figure, with all that the words around it say of it.
    fn completed(self, text: &str, place: Range<usize>, mut amounts: Vec<Amount>) -> Figure {
        let (before, mut end) = (&text[..place.start], place.end);
        if let Some((power, length)) = exponent(&text[end..]) {
            amounts.iter_mut().for_each(|it| *it = it.times(10_f64.powi(power)));
            end += length;
        }
        let rest =
            text[end..].strip_prefix([' ', '\u{a0}', '\u{202f}', '-']).unwrap_or(&text[end..]);
        let (next, is_attached) = (unit_at(rest), end + rest.len() == text.len());
        let is_any = |key: &str, word: &str| self.vocabulary(key).any(|it| it == word);
        let unit = match next {
            _ if is_listed(PERCENT, next)
                || PERCENT_PHRASES.iter().any(|it| rest.starts_with(it)) =>
            {
                Unit::Percent
            }
            "st" | "nd" | "rd" | "th" | "º" | "ª" | "er" | "e" if is_attached => Unit::Ordinal,
            _ if next == "×" || is_any("times", next) => Unit::Times,
            _ => Unit::None,
        };
        if let Some(factor) = scale(next).filter(|_| unit == Unit::None) {
            let scaled: Vec<Amount> = amounts.iter().map(|it| it.times(factor)).collect();
            // "5 m" may be metres, and "5 mm" millimetres.
            amounts.retain(|_| !is_attached && matches!(next, "m" | "mm" | "b" | "k"));
            amounts.extend(scaled);
            end = text.len() - rest.len() + next.len();
        } else if next == "%" {
            end = text.len() - rest.len() + 1;
        }

        let lead =
            before.trim_end_matches(|it: char| !it.is_alphanumeric() && !"~≈<>,;:()".contains(it));
        let follows = |key: &str| {
            self.vocabulary(key).any(|word| {
                lead.strip_suffix(word).is_some_and(|it| {
                    !word.starts_with(is_spaced_letter) || !it.ends_with(is_spaced_letter)
                })
            })
        };
        let hedge = if follows("beyond") || lead.ends_with(['<', '>']) {
            Hedge::Beyond
        } else if follows("roughly") || lead.ends_with(['~', '≈']) {
            Hedge::Roughly
        } else {
            Hedge::None
        };
        amounts.iter_mut().for_each(|it| it.hedge = hedge);
        let signed = before.trim_end_matches(['$', '€', '£', '¥']).strip_suffix(['-', '−']);
        Figure {
            place: place.start..end,
            amounts,
            unit,
            is_negative: signed.is_some_and(|it| {
                !it.ends_with(|last: char| last.is_alphanumeric() || last == '%')
            }),
            is_a_rank: follows("ranks") || is_any("ranks", next),
            groups: Vec::new(),
            pieces: Vec::new(),
        }
    }

    /// A model may answer in English whatever it was asked in.
    fn vocabulary(self, key: &str) -> impl Iterator<Item = &'static str> + use<> {
        self.language.words(key).chain(Language::ENGLISH.words(key))
    }
}

/// Of the digits and separators that may belong together.
fn run_length(text: &str) -> usize {
    let digits =
        |text: &str| text.len() - text.trim_start_matches(|it: char| it.is_ascii_digit()).len();
    let mut end = digits(text);
    while let Some(mark) = text[end..].chars().next() {
        let following = digits(&text[end + mark.len_utf8()..]);
        let goes_on = match mark {
            '.' | ',' => following > 0,
            't' => following == 2 && text[..end].contains('-'),
            _ if LINKS.contains(&mark) => following > 0,
            _ => {
                GROUP_MARKS.contains(&mark)
                    && following == 3
                    && !text[..end].contains(['.', ','])
                    && !text[..end].contains(LINKS)
            }
        };
        if !goes_on {
            break;
        }
        end += mark.len_utf8() + following;
    }
    end
}

/// `e-7`, with its length.
fn exponent(text: &str) -> Option<(i32, usize)> {
    let rest = text.strip_prefix('e')?;
    let after = rest
        .strip_prefix(['-', '+'])
        .unwrap_or(rest)
        .trim_start_matches(|it: char| it.is_ascii_digit());
    Some((rest[..rest.len() - after.len()].parse().ok()?, text.len() - after.len()))
}

fn scale(word: &str) -> Option<f64> {
    SCALES.iter().find(|it| is_listed(it.1, word)).map(|it| it.0)
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it.strip_suffix('*').map_or(it == word, |stem| word.starts_with(stem)))
}

/// A letter of a script that puts spaces between its words.
pub(super) fn is_spaced_letter(letter: char) -> bool {
    letter.is_alphabetic() && letter < '\u{e00}' || ('\u{1e00}'..='\u{1fff}').contains(&letter)
}

fn word_at(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches(is_spaced_letter).len()]
}

/// A word, or else one sign.
fn unit_at(text: &str) -> &str {
    match word_at(text) {
        "" if text.starts_with("百万") => "百万",
        "" => &text[..text.chars().next().map_or(0, char::len_utf8)],
        word => word,
    }
}
