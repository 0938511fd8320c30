//! Settles what one value cannot: whether 01/02 is in January, or 1,234 over a thousand.
//!
//! A column's own values come first, since it can be read in no other way. Then comes the user's
//! option, then the file's other columns, and last a guess, which is always a doubt.

use super::Remarks;
use super::survey::Dates;
use crate::files::draft::{Draft, Seen};
use crate::files::values::Mark;
use crate::files::{DateOrder, ImportOptions};

/// One of two ways to write something.
pub(super) trait Convention: Copy + PartialEq {
    fn name(self) -> &'static str;
    fn option(self) -> &'static str;
    fn other(self) -> Self;
}

pub(super) struct Evidence<C> {
    /// The values that can be read in one way only.
    proofs: Vec<(C, Seen)>,
    pub ambiguous: Seen,
}

/// What holds for one whole file.
pub(in crate::files) struct Conventions {
    mark: Known<Mark>,
    order: Known<DateOrder>,
    has_semicolons: bool,
    /// Some amount is in a currency of places that write the day first.
    has_european_money: bool,
}

struct Known<C> {
    given: Option<C>,
    /// By some columns, and contradicted by none.
    proved: Option<C>,
}

impl Convention for Mark {
    fn name(self) -> &'static str {
        match self {
            Self::Point => "with a decimal point",
            Self::Comma => "with a decimal comma",
        }
    }

    fn option(self) -> &'static str {
        match self {
            Self::Point => "--decimal-mark .",
            Self::Comma => "--decimal-mark ,",
        }
    }

    fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

impl Convention for DateOrder {
    fn name(self) -> &'static str {
        match self {
            Self::Dmy => "day first",
            Self::Mdy => "month first",
        }
    }

    fn option(self) -> &'static str {
        match self {
            Self::Dmy => "--date-order dmy",
            Self::Mdy => "--date-order mdy",
        }
    }

    fn other(self) -> Self {
        if self == Self::Dmy { Self::Mdy } else { Self::Dmy }
    }
}

impl<C> Default for Evidence<C> {
    fn default() -> Self {
        Self { proofs: Vec::new(), ambiguous: Seen::default() }
    }
}

impl<C: Convention> Evidence<C> {
    pub fn add_proof(&mut self, convention: C, text: &str, place: u64) {
        let known = self.proofs.iter().position(|(it, _)| *it == convention);
        let at = known.unwrap_or_else(|| {
            self.proofs.push((convention, Seen::default()));
            self.proofs.len() - 1
        });
        self.proofs[at].1.add(text, place);
    }

    pub fn is_empty(&self) -> bool {
        self.proofs.is_empty() && !self.ambiguous.any()
    }
}

impl Conventions {
    pub fn of(drafts: &[Draft], has_semicolons: bool, options: &ImportOptions) -> Self {
        let surveys = drafts.iter().flat_map(|it| &it.surveys).filter(|it| it.is_typed());
        let given =
            options.decimal_mark.map(|it| if it == ',' { Mark::Comma } else { Mark::Point });
        // The points in a version or a section number say nothing about the amounts.
        let measures = surveys.clone().filter(|it| !it.numbers.codes.any());
        Self {
            mark: Known::new(given, measures.map(|it| &it.numbers.marks)),
            order: Known::new(options.date_order, surveys.clone().map(|it| &it.dates.orders)),
            has_semicolons,
            has_european_money: { surveys }
                .any(|it| matches!(it.numbers.unit.as_str(), "€" | "£" | "EUR" | "GBP")),
        }
    }

    pub(super) fn mark(&self, column: &str, marks: &Evidence<Mark>, remarks: &mut Remarks) -> Mark {
        // Spreadsheets separate with semicolons where the comma is taken.
        let likelier = if self.has_semicolons { Mark::Comma } else { Mark::Point };
        self.mark.settle(column, marks, likelier, remarks)
    }

    pub(super) fn order(&self, column: &str, dates: &Dates, remarks: &mut Remarks) -> DateOrder {
        let ambiguous = &dates.orders.ambiguous;
        let looks_european = !ambiguous.text.contains('/')
            || self.has_semicolons
            || self.has_european_money
            || self.mark.given.or(self.mark.proved) == Some(Mark::Comma);
        let likelier = match dates.month_starts.map(|it| it > 2 && it == ambiguous.count) {
            [true, _] => DateOrder::Dmy,
            [_, false] if looks_european => DateOrder::Dmy,
            _ => DateOrder::Mdy,
        };
        self.order.settle(column, &dates.orders, likelier, remarks)
    }
}

impl<C: Convention> Known<C> {
    fn new<'a>(given: Option<C>, columns: impl Iterator<Item = &'a Evidence<C>>) -> Self
    where
        C: 'a,
    {
        let mut proofs = columns.flat_map(|it| &it.proofs).map(|(convention, _)| *convention);
        let proved = proofs.next().filter(|first| proofs.all(|it| it == *first));
        Self { given, proved }
    }

    fn settle(&self, column: &str, own: &Evidence<C>, likelier: C, remarks: &mut Remarks) -> C {
        match (&own.proofs[..], self.given) {
            ([(proved, proof)], given) => {
                if let Some(given) = given.filter(|it| it != proved) {
                    let (name, option) = (proved.name(), given.option());
                    let text = format!("can only be read {name}, so `{option}` was not applied");
                    remarks.doubt(column, proof, &text);
                }
                *proved
            }
            ([one, other], given) => {
                let (most, fewest) =
                    if one.1.count >= other.1.count { (one, other) } else { (other, one) };
                let chosen = given.unwrap_or(most.0);
                let text = format!(
                    "some values are written {} and some {}. Any that could be either were read \
                     {}; `{}` reverses that",
                    most.0.name(),
                    fewest.0.name(),
                    chosen.name(),
                    chosen.other().option()
                );
                remarks.doubt(column, &fewest.1, &text);
                chosen
            }
            _ => self.given.or(self.proved).unwrap_or_else(|| {
                if own.ambiguous.any() {
                    let text = format!(
                        "ambiguous, and read {}. Pass `{}` to confirm that, or `{}`",
                        likelier.name(),
                        likelier.option(),
                        likelier.other().option()
                    );
                    remarks.doubt(column, &own.ambiguous, &text);
                }
                likelier
            }),
        }
    }
}
