//! What a name, a group, an attribute or a budget may be.

use std::collections::{BTreeMap, BTreeSet};

use querent_agent::Caller;

use super::AccountError;

const NAME_CHARACTERS: usize = 128;
/// Room for the ending that a name gets when it is taken.
const DERIVED_NAME_CHARACTERS: usize = NAME_CHARACTERS - 10;
const TEXT_CHARACTERS: usize = 256;
const MOST_GROUPS: usize = 500;
const MOST_ATTRIBUTES: usize = 50;
const MOST_VALUES: usize = 500;

pub fn name(name: &str) -> Result<(), AccountError> {
    let is_name = name.starts_with(char::is_alphanumeric)
        && name.chars().all(is_in_names)
        && name.chars().count() <= NAME_CHARACTERS
        && !name.eq_ignore_ascii_case(Caller::OPERATOR);
    require(is_name, "name", || {
        format!(
            "a user's name is up to {NAME_CHARACTERS} letters, digits and . _ - + @, starts with a \
             letter or a digit, and is not `{}`",
            Caller::OPERATOR
        )
    })
}

/// A valid name, as near as can be to what another system calls a person.
pub fn name_like(given: &str) -> String {
    let letters = given.chars().skip_while(|it| !it.is_alphanumeric());
    let letters = letters.map(|it| if is_in_names(it) { it } else { '-' });
    let near = String::from_iter(letters.take(DERIVED_NAME_CHARACTERS));
    if name(&near).is_ok() { near } else { "person".to_owned() }
}

pub fn groups(groups: &BTreeSet<String>) -> Result<(), AccountError> {
    let is_group = |it: &String| is_line(it) && !it.trim().is_empty();
    require(groups.len() <= MOST_GROUPS && groups.iter().all(is_group), "groups", || {
        format!(
            "a user has at most {MOST_GROUPS} groups, each of 1 to {TEXT_CHARACTERS} characters \
             on one line"
        )
    })
}

pub fn attributes(attributes: &BTreeMap<String, Vec<String>>) -> Result<(), AccountError> {
    let is_attribute = |(name, values): (&String, &Vec<String>)| {
        is_attribute_name(name)
            && values.len() <= MOST_VALUES
            && values.iter().all(|it| is_line(it))
    };
    let are_valid = attributes.len() <= MOST_ATTRIBUTES && attributes.iter().all(is_attribute);
    require(are_valid, "attributes", || {
        format!(
            "a user has at most {MOST_ATTRIBUTES} attributes. Each is named with letters, digits \
             and _, and has at most {MOST_VALUES} values of up to {TEXT_CHARACTERS} characters on \
             one line"
        )
    })
}

pub fn daily_cost(cost: Option<f64>) -> Result<(), AccountError> {
    let is_amount = cost.is_none_or(|it| it.is_finite() && it >= 0.0);
    require(is_amount, "daily_cost", || "a daily cost is a number, 0 or more".to_owned())
}

pub fn key_name(name: &str) -> Result<(), AccountError> {
    require(is_line(name), "name", || {
        format!("a key's name is up to {TEXT_CHARACTERS} characters on one line")
    })
}

pub fn is_attribute_name(name: &str) -> bool {
    !name.is_empty() && is_line(name) && name.chars().all(|it| it.is_alphanumeric() || it == '_')
}

pub fn is_line(text: &str) -> bool {
    text.chars().count() <= TEXT_CHARACTERS && !text.contains(char::is_control)
}

fn is_in_names(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '.' | '_' | '-' | '+' | '@')
}

fn require(
    holds: bool,
    field: &'static str,
    rule: impl FnOnce() -> String,
) -> Result<(), AccountError> {
    if holds { Ok(()) } else { Err(AccountError::invalid(field, rule())) }
}
