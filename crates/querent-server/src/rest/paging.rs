//! Long lists, latest first: only their start, or a page at a time.

use serde::Deserialize;
use utoipa::IntoParams;

use crate::error::ApiError;
use crate::extract;

const LISTED: usize = 50;
const MOST_LISTED: usize = 500;
const PAGE: usize = 100;
const LARGEST_PAGE: usize = 1000;

#[derive(Deserialize, IntoParams)]
pub struct Latest {
    /// How many of the latest: 50 unless given, and at most 500.
    limit: Option<usize>,
}

impl Latest {
    pub fn count(&self) -> Result<usize, ApiError> {
        extract::count("limit", self.limit.unwrap_or(LISTED), MOST_LISTED)
    }
}

#[derive(Clone, Copy)]
pub struct PageSize(usize);

impl PageSize {
    pub fn of(limit: Option<usize>) -> Result<Self, ApiError> {
        extract::count("limit", limit.unwrap_or(PAGE), LARGEST_PAGE).map(Self)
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
