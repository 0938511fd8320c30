//! Long lists, latest first, a page at a time.

use crate::error::ApiError;

const USUAL: usize = 100;
const MOST: usize = 1000;

#[derive(Clone, Copy)]
pub struct PageSize(usize);

impl PageSize {
    pub fn of(limit: Option<usize>) -> Result<Self, ApiError> {
        match limit.unwrap_or(USUAL) {
            size @ 1..=MOST => Ok(Self(size)),
            _ => Err(ApiError::invalid(format!("give 1 to {MOST}")).about("limit")),
        }
    }

    /// One more than a page, which shows whether there is another.
    pub fn to_read(self) -> usize {
        self.0 + 1
    }

    /// Leaves a page of `items`, and returns the `before` of the next, if there is one.
    pub fn cut<T>(self, items: &mut Vec<T>, id: impl Fn(&T) -> &String) -> Option<String> {
        let has_more = items.len() > self.0;
        items.truncate(self.0);
        items.last().filter(|_| has_more).map(id).cloned()
    }
}
