//! Words that imply a column without naming it, such as "monthly", "revenue" and "oldest".

use std::ops::Range;

use super::Lattice;
use crate::catalog::ColumnId;
use crate::compose::english::{Cue, SCALES, Scale, is_in};
use crate::compose::{Part, roles};
use crate::plan::{Function, Grain, Term};
use crate::words;

impl Lattice<'_> {
    pub(super) fn add_grain(
        &mut self,
        words: Range<usize>,
        phrase: &str,
        dates: &[(ColumnId, f32)],
    ) {
        let (grain, is_each) = match phrase {
            "year" | "years" => (Grain::Year, false),
            "quarter" | "quarters" => (Grain::Quarter, false),
            "month" | "months" => (Grain::Month, false),
            "day" | "days" => (Grain::Day, false),
            "yearly" | "annual" | "annually" | "year by year" => (Grain::Year, true),
            "quarterly" | "quarter by quarter" => (Grain::Quarter, true),
            "monthly" | "month by month" => (Grain::Month, true),
            "daily" | "day by day" => (Grain::Day, true),
            _ => return,
        };
        for &(id, cost) in dates.iter().filter(|it| self.catalog.holds_dates(it.0)) {
            let each = is_each.then_some(Part::Cue(Cue::Each));
            self.add(
                words.clone(),
                Vec::from_iter(each.into_iter().chain([Part::Term(Term::Period(id, grain))])),
                cost + 0.2,
            );
        }
    }

    pub(super) fn add_sales(&mut self, words: Range<usize>, phrase: &str, money: &[(Term, f32)]) {
        let catalog = self.catalog;
        let stem = words::singular(phrase);
        let sum = |of: Term| Term::aggregate(Function::Sum, of);
        if is_in("money", &stem) || phrase == "how much" {
            let doubt = if matches!(&*stem, "made" | "paid" | "worth" | "value" | "total") {
                0.4
            } else {
                0.0
            };
            for (term, cost) in money {
                self.add(words.clone(), [Part::Term(sum(term.clone()))], cost + doubt);
            }
        }
        let ranks = matches!(
            &*stem,
            "best selling"
                | "bestselling"
                | "top selling"
                | "best seller"
                | "bestseller"
                | "top seller"
        );
        let first = words::singular(self.word(words.start));
        let names_units = is_in("units", &first)
            && (words.len() == 1
                || (words.len() == 2 && is_in("selling", self.word(words.start + 1))));
        if !(ranks || names_units || is_in("selling", phrase)) {
            return;
        }
        for table in roles::sales(catalog) {
            let units = roles::quantity_sold(catalog, table).map(|it| sum(Term::Column(it)));
            match units {
                Some(units) if ranks => {
                    self.add(words.clone(), [Part::Cue(Cue::Top), Part::Implied(units)], 0.1)
                }
                Some(units) if names_units => self.add(words.clone(), [Part::Term(units)], 0.1),
                _ if ranks || names_units => {}
                units => {
                    self.add(words.clone(), [Part::Cue(Cue::Verb), Part::Table(table)], 0.15);
                    // "The number of books sold" counts copies.
                    let units = units.filter(|_| phrase == "sold");
                    units
                        .into_iter()
                        .for_each(|it| self.add(words.clone(), [Part::Implied(it)], 0.0));
                }
            }
        }
    }

    /// "Oldest", "older", "oldest first" and "oldest to youngest".
    pub(super) fn add_scale(
        &mut self,
        words: Range<usize>,
        phrase: &str,
        scale: &Scale,
        money: &[(Term, f32)],
    ) {
        let is_other_end = |it: &str| {
            SCALES.iter().any(|other| other.superlative == it.trim_start_matches("the "))
        };
        let cues = match phrase.strip_prefix(scale.superlative.as_str()) {
            Some("") => [Cue::Lowest, Cue::Highest],
            Some(rest)
                if rest == " first" || rest.strip_prefix(" to ").is_some_and(is_other_end) =>
            {
                [Cue::Ascending, Cue::Descending]
            }
            _ if phrase == scale.comparative => [Cue::Less, Cue::More],
            _ => return,
        };
        let catalog = self.catalog;
        let cue = |is_reversed: bool| Part::Cue(cues[usize::from(scale.points_up != is_reversed)]);
        self.add(
            words.clone(),
            [cue(false)],
            if scale.measures.iter().any(|it| it.1) { 0.3 } else { 0.0 },
        );
        for (rank, (word, is_reversed)) in scale.measures.iter().enumerate() {
            let is_measured = |id: &ColumnId| match *word {
                "date" => catalog.holds_dates(*id),
                _ => {
                    roles::has_word(catalog, *id, &[word])
                        && (roles::is_quantity(catalog, *id) || catalog.holds_dates(*id))
                }
            };
            for id in catalog.all_columns().filter(is_measured) {
                self.add(
                    words.clone(),
                    [cue(*is_reversed), Part::Implied(Term::Column(id))],
                    0.1 + 0.05 * rank as f32,
                );
            }
        }
        if matches!(phrase, "biggest" | "largest" | "best" | "top") {
            for (term, cost) in money {
                let implied = Part::Implied(Term::aggregate(Function::Sum, term.clone()));
                self.add(words.clone(), [Part::Cue(Cue::Top), implied], cost + 0.4);
            }
        }
    }
}
