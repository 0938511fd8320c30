//! What a format could not hold as it was.

use std::collections::{BTreeMap, HashSet};

use crate::ResultColumn;

pub(super) struct Notes {
    names: Vec<String>,
    lines: Vec<String>,
    /// How many cells of each column were changed in each way.
    changes: BTreeMap<(usize, &'static str), u64>,
}

impl Notes {
    pub fn new(columns: &[ResultColumn]) -> Self {
        let names = columns.iter().map(|it| it.name.clone()).collect();
        Self { names, lines: Vec::new(), changes: BTreeMap::new() }
    }

    pub fn add(&mut self, line: String) {
        self.lines.push(line);
    }

    pub fn about_column(&mut self, column: usize, change: &str) {
        self.add(format!("In `{}`, {change}.", self.names[column]));
    }

    pub fn about_cell(&mut self, column: usize, change: &'static str) {
        *self.changes.entry((column, change)).or_default() += 1;
    }

    /// Numbers a repeated name, for the formats that find a column by its name.
    pub fn unique_names(&mut self) -> Vec<String> {
        let mut taken: HashSet<String> = self.names.iter().cloned().collect();
        let mut seen = HashSet::new();
        for name in self.names.iter_mut().filter(|name| !seen.insert((*name).clone())) {
            let mut numbered = (2..).map(|number| format!("{name}_{number}"));
            let unique = numbered.find(|it| taken.insert(it.clone())).unwrap_or_default();
            self.lines.push(format!("The repeated column `{name}` is named `{unique}`."));
            *name = unique;
        }
        self.names.clone()
    }

    pub fn into_lines(mut self) -> Vec<String> {
        for ((column, change), cells) in std::mem::take(&mut self.changes) {
            let unit = if cells == 1 { "cell" } else { "cells" };
            self.about_column(column, &format!("{change} ({cells} {unit})"));
        }
        self.lines
    }
}
