//! The ending of a `SELECT` whose conditions may each be absent.

use crate::backend::Cell;

#[derive(Default)]
pub(crate) struct Filter {
    conditions: Vec<String>,
    parameters: Vec<Cell>,
}

impl Filter {
    /// `comparison` is a column and an operator.
    pub fn add(&mut self, comparison: &'static str, value: Option<impl Into<Cell>>) {
        if let Some(value) = value {
            self.parameters.push(value.into());
            self.conditions.push(format!("{comparison} ${}", self.parameters.len()));
        }
    }

    pub fn ordered(mut self, order: &'static str, limit: usize) -> (String, Vec<Cell>) {
        let keyword = if self.conditions.is_empty() { "" } else { "WHERE" };
        self.parameters.push(limit.into());
        let (conditions, last) = (self.conditions.join(" AND "), self.parameters.len());
        (format!("{keyword} {conditions} ORDER BY {order} LIMIT ${last}"), self.parameters)
    }
}
