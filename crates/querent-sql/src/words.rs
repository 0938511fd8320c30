//! Loose comparison of words: in names, in questions and in stored values. The rules are English.

/// The lower-case words of a name or a sentence: `InvoiceLine_ID` gives invoice, line, id.
pub fn split(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let mut words = Vec::new();
    let mut word = String::new();
    for (at, &current) in characters.iter().enumerate() {
        let previous = at.checked_sub(1).map(|before| characters[before]);
        let is_lower =
            |offset: usize| characters.get(at + offset).is_some_and(|c| c.is_lowercase());
        // `HTTPServer` breaks before its S, but `IDs` stays whole.
        let starts_word = current.is_uppercase()
            && previous.is_some_and(|c| c.is_lowercase() || (is_lower(1) && is_lower(2)));
        if (starts_word || !current.is_alphanumeric()) && !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        if current.is_alphanumeric() {
            word.extend(current.to_lowercase());
        }
    }
    words.extend((!word.is_empty()).then_some(word));
    words
}

/// The words of a text, each in the singular.
pub fn stems(text: &str) -> Vec<String> {
    split(text).iter().map(|word| singular(word)).collect()
}

/// A name as people would say it.
pub fn spoken(name: &str) -> String {
    split(name).join(" ")
}

/// What one row of a table is called: `invoice_lines` gives "invoice line".
pub fn noun(table: &str) -> String {
    singular(&spoken(table))
}

pub fn singular(word: &str) -> String {
    const IRREGULAR: [(&str, &str); 6] = [
        ("people", "person"),
        ("children", "child"),
        ("women", "woman"),
        ("movies", "movie"),
        ("series", "series"),
        ("statuses", "status"),
    ];
    for (many, one) in IRREGULAR {
        if let Some(start) = word.strip_suffix(many) {
            return format!("{start}{one}");
        }
    }
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    if word.len() > 4 && word.ends_with("ies") {
        format!("{}y", &word[..word.len() - 3])
    } else if ends_in(&["sses", "xes", "ches", "shes"]) {
        word[..word.len() - 2].to_owned()
    } else if word.len() > 2 && word.ends_with('s') && !ends_in(&["ss", "us", "is"]) {
        word[..word.len() - 1].to_owned()
    } else {
        word.to_owned()
    }
}

pub fn plural(noun: &str) -> String {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| noun.ends_with(ending));
    if let Some(start) = noun.strip_suffix("person") {
        format!("{start}people")
    } else if noun.ends_with('y') && !ends_in(&["ay", "ey", "oy", "uy"]) {
        format!("{}ies", &noun[..noun.len() - 1])
    } else if noun.ends_with("series") {
        noun.to_owned()
    } else if ends_in(&["s", "x", "ch", "sh"]) {
        format!("{noun}es")
    } else {
        format!("{noun}s")
    }
}

/// What is left of a value without case, accents, spaces and punctuation.
///
/// Marks that tell values apart stay: `C++` is not `C`, `A-` is not `A`, `1.5` is not `15`, and
/// every dot of an email address counts.
pub fn fold(text: &str) -> String {
    let characters: Vec<char> = text.trim().chars().collect();
    let is_digit =
        |at: Option<usize>| at.and_then(|at| characters.get(at)).is_some_and(char::is_ascii_digit);
    let is_address = characters.contains(&'@');
    let mut folded = String::with_capacity(text.len());
    for (at, &current) in characters.iter().enumerate() {
        let is_between_digits = is_digit(at.checked_sub(1)) && is_digit(Some(at + 1));
        let is_kept = match current {
            '+' | '#' | '<' | '>' => true,
            '-' => at == 0 || at + 1 == characters.len() || is_between_digits,
            '.' | '_' if is_address => true,
            '.' | '/' | ':' => is_between_digits,
            _ => current.is_alphanumeric(),
        };
        // Only Latin letters lose their accents: other scripts have many words to one spelling.
        let is_latin = matches!(current, '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}');
        match deunicode::deunicode_char(current) {
            Some(plain) if is_kept && is_latin => folded.push_str(&plain.to_ascii_lowercase()),
            _ if is_kept => folded.extend(current.to_lowercase()),
            _ => {}
        }
    }
    folded
}

/// How alike two texts are, from 0 to 1, by the edits between them.
pub fn likeness(one: &str, other: &str) -> f64 {
    let longest = one.chars().count().max(other.chars().count()).max(1);
    1.0 - strsim::osa_distance(one, other) as f64 / longest as f64
}

/// Whether a name looks like that of an identifier rather than a measure or a label.
pub fn names_an_id(name: &str) -> bool {
    const ENDING_IN_ID: [&str; 9] =
        ["paid", "valid", "void", "grid", "liquid", "acid", "hybrid", "fluid", "solid"];
    split(name).last().is_some_and(|last| {
        matches!(last.as_str(), "key" | "pk" | "fk")
            || (last.ends_with("id") && !ENDING_IN_ID.iter().any(|word| last.ends_with(word)))
    })
}

/// 1234567 as 1,234,567.
pub fn grouped(count: u64) -> String {
    let digits = count.to_string();
    let mut text = String::new();
    for (at, digit) in digits.chars().enumerate() {
        if at > 0 && (digits.len() - at).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// "1 row", "2 rows".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {}", grouped(count), if count == 1 { noun.to_owned() } else { plural(noun) })
}

/// "a, b and c".
pub fn listed(items: &[String], conjunction: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [start @ .., last] => format!("{} {conjunction} {last}", start.join(", ")),
    }
}

/// Without anything that could start a line or steer a terminal.
pub fn one_line(text: &str) -> String {
    text.replace(|it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}'), " ")
}

/// The text, cut to so many characters with an ellipsis.
pub fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A piece of the user's text that is short enough for a message and safe on a terminal.
pub(crate) fn excerpt(text: &str) -> String {
    shortened(&one_line(text), 64)
}
