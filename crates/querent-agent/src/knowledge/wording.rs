//! When two questions are the very same.
//!
//! A false match would run a query for another value or period and call it verified, while a missed
//! one costs a model call. So only what cannot change the meaning is ignored.

const QUOTES: &str = "'\"`´‘’‚‛“”„‟«»‹›「」";
const OPENING: &str = "¿¡";
const CLOSING: &str = "?.!…。？！؟";

/// The question without its letter case, spacing, style of quotes, closing marks and "please".
pub(super) fn essence(question: &str) -> String {
    let tokens = tokens(question);
    let is_please = |token: &str| token.eq_ignore_ascii_case("please");
    let mut rest = without_marks(&tokens);
    rest = match rest {
        [first, comma, rest @ ..] if is_please(first) && comma == "," => rest,
        [first, rest @ ..] if is_please(first) => rest,
        _ => rest,
    };
    rest = match rest {
        [rest @ .., comma, last] if is_please(last) && comma == "," => rest,
        // With a capital in mid-sentence, it ends a name.
        [.., before, last] if last == "Please" && !CLOSING.contains(before) => rest,
        [rest @ .., last] if is_please(last) => rest,
        _ => rest,
    };
    let mut words: Vec<String> = without_marks(rest).iter().map(|it| it.to_lowercase()).collect();
    if let [verb, you, please, ..] = &words[..]
        && matches!(verb.as_str(), "can" | "could" | "will" | "would")
        && you == "you"
        && is_please(please)
    {
        words.remove(2);
    }
    words.join(" ")
}

fn without_marks(tokens: &[String]) -> &[String] {
    let start = tokens.iter().take_while(|it| OPENING.contains(*it)).count();
    let closing = tokens[start..].iter().rev().take_while(|it| CLOSING.contains(*it)).count();
    &tokens[start..tokens.len() - closing]
}

/// Words and numbers whole, and every other mark by itself.
fn tokens(question: &str) -> Vec<String> {
    let characters: Vec<char> = question.chars().collect();
    let is_digit = |at: usize| characters.get(at).is_some_and(|it| it.is_numeric());
    let (mut tokens, mut word, mut has_quoted) = (Vec::new(), String::new(), false);
    for (at, &current) in characters.iter().enumerate() {
        let follows_digit = at > 0 && is_digit(at - 1);
        let is_in_number = match current {
            '.' => is_digit(at + 1),
            ',' => follows_digit && is_digit(at + 1),
            // Feet and inches.
            '\'' | '"' => follows_digit && !has_quoted,
            _ => false,
        };
        if current.is_alphanumeric() || is_in_number {
            word.push(current);
            continue;
        }
        tokens.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
        if QUOTES.contains(current) {
            has_quoted = true;
            tokens.push("'".to_owned());
        } else if !current.is_whitespace() {
            tokens.push(current.to_string());
        }
    }
    tokens.extend((!word.is_empty()).then_some(word));
    tokens
}
