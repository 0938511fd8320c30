//! Tells a question's language. Questions are short and full of names, on which statistics of
//! letters fail, so function words decide, and statistics only name what is clearly not English.

use whatlang::{Detector, Lang, Script};

/// A language's code, the words that nearly settle it, and the words that hint at it.
const FUNCTION_WORDS: &str = include_str!("function_words.txt");
/// The rest of a long text would not change the verdict.
const MOST_CHARACTERS: usize = 1_000;
const QUOTES: [(char, char); 5] = [('"', '"'), ('“', '”'), ('«', '»'), ('`', '`'), ('「', '」')];

struct Word {
    lower: String,
    script: Option<Script>,
    /// It is capitalised, or stands between words that are, so it may be part of a stored name.
    in_name: bool,
}

struct Vocabulary {
    language: Lang,
    sure: &'static str,
    likely: &'static str,
}

pub(super) fn language(text: &str) -> Option<Lang> {
    let text = unquoted(&text[..text.floor_char_boundary(MOST_CHARACTERS)]);
    let (latin, others): (Vec<Word>, Vec<Word>) =
        split(&text).into_iter().partition(|it| it.script == Some(Script::Latin));
    let english = vocabularies().find(|it| it.language == Lang::Eng)?;
    let in_english: Vec<&str> = plain(&latin).filter(|it| english.weight(it) > 0).collect();
    let opens_in_english =
        latin.first().is_some_and(|it| english.weight(&it.lower) == 2 && !it.in_name);
    if opens_in_english {
        return Some(Lang::Eng);
    }
    if let Some(script) = others.first().and_then(|it| it.script) {
        let marked = best(vocabularies().map(|it| (it.language, it.marks_in(&others))));
        let is_foreign = latin.is_empty()
            || marked.0 > in_english.len()
            || (in_english.is_empty() && plain(&others).count() > latin.len());
        if is_foreign {
            return in_script(script, &others, &marked.1);
        }
    }
    // A word that both languages have is evidence for neither.
    let lead = |it: &Vocabulary| {
        let own = distinct(plain(&latin).filter(|word| english.weight(word) == 0));
        let weights: Vec<usize> = own.iter().map(|word| it.weight(word)).collect();
        let score = weights.iter().sum::<usize>()
            + 2 * usize::from(it.language == Lang::Spa && text.contains('¿'));
        let against = in_english.iter().filter(|word| it.weight(word) == 0).count();
        let is_enough = weights.contains(&2) || score > 2;
        if is_enough && score > 2 * against { score } else { 0 }
    };
    match &best(vocabularies().map(|it| (it.language, lead(&it)))).1[..] {
        [] => by_statistics(&latin, in_english.is_empty()).or(Some(Lang::Eng)),
        [only] => Some(*only),
        tied => Detector::with_allowlist(tied.to_vec()).detect_lang(&text),
    }
}

/// For a language that has no list: a whole sentence, with letters that English lacks.
fn by_statistics(words: &[Word], lacks_english: bool) -> Option<Lang> {
    let words: Vec<&str> = plain(words).collect();
    let accented = words.iter().filter(|it| !it.is_ascii()).count();
    let guess = (lacks_english && words.len() > 4 && accented > 1)
        .then(|| whatlang::detect(&words.join(" ")))??;
    guess.is_reliable().then(|| guess.lang())
}

fn in_script(script: Script, words: &[Word], marked: &[Lang]) -> Option<Lang> {
    let text = words.iter().map(|it| it.lower.as_str()).collect::<Vec<_>>().join(" ");
    let has_kana = text.chars().any(|it| matches!(it, 'ぁ'..='ゖ' | 'ァ'..='ヺ'));
    let guess = whatlang::detect(&text);
    let sure = guess.as_ref().filter(|it| it.is_reliable()).map(whatlang::Info::lang);
    match (script, marked) {
        (Script::Mandarin | Script::Hiragana | Script::Katakana, _) => {
            Some(if has_kana { Lang::Jpn } else { Lang::Cmn })
        }
        (Script::Cyrillic, _) if text.contains(['ї', 'є', 'ґ']) => Some(Lang::Ukr),
        (_, [only]) => Some(*only),
        (Script::Cyrillic, _) if text.chars().all(|it| matches!(it, 'а'..='я' | 'ё' | ' ')) => {
            sure.or(Some(Lang::Rus))
        }
        _ => sure,
    }
}

/// The highest score above zero, and the languages that have it.
fn best(scores: impl Iterator<Item = (Lang, usize)>) -> (usize, Vec<Lang>) {
    let scores: Vec<_> = scores.filter(|it| it.1 > 0).collect();
    let highest = scores.iter().map(|it| it.1).max().unwrap_or(0);
    (highest, scores.iter().filter(|it| it.1 == highest).map(|it| it.0).collect())
}

fn plain(words: &[Word]) -> impl Iterator<Item = &str> {
    words.iter().filter(|it| !it.in_name).map(|it| it.lower.as_str())
}

fn distinct<'a>(words: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut words: Vec<&str> = words.collect();
    words.sort_unstable();
    words.dedup();
    words
}

fn vocabularies() -> impl Iterator<Item = Vocabulary> {
    FUNCTION_WORDS.lines().filter_map(|line| {
        let (code, words) = line.split_once(": ")?;
        let (sure, likely) = words.split_once(" | ").unwrap_or((words, ""));
        Some(Vocabulary { language: Lang::from_code(code)?, sure, likely })
    })
}

impl Vocabulary {
    fn weight(&self, word: &str) -> usize {
        let has = |list: &str| list.split(' ').any(|it| it == word);
        if has(self.sure) { 2 } else { usize::from(has(self.likely)) }
    }

    /// Chinese and Japanese have no spaces, and Korean runs its particles on.
    fn marks_in(&self, words: &[Word]) -> usize {
        match self.language {
            Lang::Cmn | Lang::Jpn | Lang::Kor => self
                .sure
                .split(' ')
                .filter(|mark| words.iter().any(|it| it.lower.contains(mark)))
                .count(),
            _ => plain(words).map(|it| self.weight(it)).sum(),
        }
    }
}

/// What stands in quotes is a stored value, unless it is the whole text.
fn unquoted(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let opens_word = kept.is_empty() || kept.ends_with(' ');
        let apostrophe = (first == '\'' && opens_word).then_some('\'');
        let closing = QUOTES.iter().find(|it| it.0 == first).map(|it| it.1).or(apostrophe);
        rest = &rest[first.len_utf8()..];
        match closing.and_then(|it| rest.split_once(it)) {
            Some((_, after)) => (rest, kept) = (after, kept + " "),
            None => kept.push(first),
        }
    }
    if kept.contains(char::is_alphabetic) { kept } else { text.to_owned() }
}

/// Runs of letters in one script. A name such as `fecha_de_alta` is one word.
fn split(text: &str) -> Vec<Word> {
    let script_of = |letter: char| match letter.is_ascii() {
        true => Some(Script::Latin),
        false => whatlang::detect_script(letter.encode_utf8(&mut [0; 4])),
    };
    let letters: Vec<char> = text.chars().collect();
    let is_letter = |it: &char| it.is_alphabetic() || *it == '_';
    let is_latin = |it: &char| script_of(*it) == Some(Script::Latin);
    let runs = letters.chunk_by(|one, other| {
        is_letter(one) == is_letter(other) && is_latin(one) == is_latin(other)
    });
    let runs: Vec<&[char]> = runs.filter(|it| is_letter(&it[0])).collect();
    let capitals = runs.iter().filter(|it| it[0].is_uppercase()).count();
    // Capitals say nothing where a long question has nothing else.
    let minds_case = capitals < runs.len() || runs.len() < 3 || !text.contains('?');
    let is_shouted = !text.contains(char::is_lowercase);
    let is_capital = |at: usize| {
        at > 0 && minds_case && !is_shouted && runs.get(at).is_some_and(|it| it[0].is_uppercase())
    };
    let word = |(at, run): (usize, &&[char])| Word {
        lower: run.iter().flat_map(|it| it.to_lowercase()).collect(),
        script: script_of(run[0]),
        in_name: is_capital(at)
            || (at > 0 && run.len() < 4 && is_capital(at - 1) && is_capital(at + 1)),
    };
    runs.iter().enumerate().map(word).filter(|it| it.script.is_some()).collect()
}
