//! A repository's name, checked so that it is safe in an address and in a path.

use std::fmt;

use super::HubError;

const MAX_PART_BYTES: usize = 96;

#[derive(Clone, Debug)]
pub(crate) struct Repo {
    owner: String,
    name: String,
}

impl Repo {
    pub fn parse(text: &str) -> Result<Self, HubError> {
        match text.split_once('/') {
            Some((owner, name)) if Self::is_valid_part(owner) && Self::is_valid_part(name) => {
                Ok(Self { owner: owner.to_owned(), name: name.to_owned() })
            }
            _ => Err(HubError::BadName { name: format!("hf:{text}") }),
        }
    }

    pub fn parts(&self) -> [&str; 2] {
        [&self.owner, &self.name]
    }

    pub fn is_valid_part(part: &str) -> bool {
        (1..=MAX_PART_BYTES).contains(&part.len())
            && !part.starts_with(['.', '-'])
            && !part.contains("..")
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    }
}

impl fmt::Display for Repo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.owner, self.name)
    }
}
