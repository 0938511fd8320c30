//! Finds the header among a table's first rows.
//!
//! The evidence is contrast: a label above a column of numbers or dates. The first row is the
//! header unless something speaks against it, such as being alone in its row or set apart.

use querent_sql::words;

use crate::files::Report;
use crate::files::draft::Unit;
use crate::files::row::{Cell, Row};
use crate::files::values::{self, Mark, Reading};

const LATEST_HEADER: usize = 60;
/// The rows beneath a candidate that say what its columns hold.
const ROWS_COMPARED: usize = 20;

/// Places among the rows that were given.
#[derive(Default)]
pub(super) struct Header {
    /// The row above the names, which names groups of them.
    pub groups: Option<usize>,
    pub names: Option<usize>,
    pub units: Option<usize>,
    pub first_data: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Missing,
    Label,
    Year,
    Number,
    Date,
    Boolean,
}

/// How one row stands to those beneath it.
struct Shape {
    filled: usize,
    /// What each column mostly holds there.
    beneath: Vec<Class>,
    rows_beneath: usize,
    /// Some cell is of its column's type, as data is.
    agrees: bool,
    /// Some cell is not, as a heading is.
    contrasts: bool,
}

struct Head<'a> {
    rows: &'a [Row],
    classes: Vec<Vec<Class>>,
    shapes: Vec<Shape>,
}

pub(super) fn find(rows: &[Row]) -> Header {
    let classes = rows.iter().map(|row| row.cells().map(class_of).collect()).collect();
    let mut head = Head { rows, classes, shapes: Vec::new() };
    head.shapes = (0..rows.len().min(LATEST_HEADER)).map(|at| head.shape(at)).collect();

    let mut names = 0;
    for at in (0..head.shapes.len()).filter(|at| head.could_be_header(*at)) {
        if (0..at).all(|above| head.is_preamble(above, at)) {
            names = at;
            if head.starts_table(at) {
                break;
            }
        }
    }
    if head.shapes[names].agrees && !head.shapes[names].contrasts {
        return Header::default();
    }
    let groups = names.checked_sub(1).filter(|above| head.names_groups(*above));
    let units = Some(names + 1).filter(|below| head.holds_units(*below));
    Header { groups, names: Some(names), units, first_data: units.unwrap_or(names) + 1 }
}

fn class_of(cell: Cell<'_>) -> Class {
    match values::read(cell) {
        Reading::Missing | Reading::Marker => Class::Missing,
        Reading::Label => Class::Label,
        Reading::Boolean => Class::Boolean,
        Reading::Date(_) => Class::Date,
        Reading::Number(number) => match number.value(Mark::Point).whole() {
            Some(1900..2100) if cell.text.len() == 4 => Class::Year,
            _ => Class::Number,
        },
    }
}

impl Head<'_> {
    fn class(&self, row: usize, column: usize) -> Class {
        self.classes[row].get(column).copied().unwrap_or(Class::Missing)
    }

    fn shape(&self, at: usize) -> Shape {
        // A blank row ends the comparison, unless too few rows came before it.
        let is_compared = |row: &usize| *row <= at + 2 || !self.rows[*row].follows_blank;
        let below = (at + 1..self.rows.len()).take(ROWS_COMPARED).take_while(is_compared);
        let usual = |column: usize| {
            let mut counts = [0; 6];
            below.clone().for_each(|row| counts[self.class(row, column) as usize] += 1);
            if counts[Class::Number as usize] > 0 {
                counts[Class::Number as usize] += std::mem::take(&mut counts[Class::Year as usize]);
            }
            let classes = [Class::Label, Class::Year, Class::Number, Class::Date, Class::Boolean];
            let present = classes.into_iter().filter(|it| counts[*it as usize] > 0);
            present.max_by_key(|it| counts[*it as usize]).unwrap_or(Class::Missing)
        };
        let beneath: Vec<Class> = (0..self.rows[at].width()).map(usual).collect();
        let years = self.classes[at].iter().filter(|it| **it == Class::Year).count();
        let (mut agrees, mut contrasts) = (false, false);
        for (own, usual) in self.classes[at].iter().zip(&beneath) {
            match (own, usual) {
                (Class::Missing, _) | (_, Class::Missing | Class::Label) => {}
                (Class::Year, Class::Number) if years > 1 || at == 0 => contrasts = true,
                (Class::Year, Class::Number) | (Class::Number, Class::Year) => agrees = true,
                _ if own == usual => agrees = true,
                _ => contrasts = true,
            }
        }
        let (filled, rows_beneath) = (self.rows[at].filled_count(), below.count());
        Shape { filled, beneath, rows_beneath, agrees, contrasts }
    }

    fn could_be_header(&self, at: usize) -> bool {
        let shape = &self.shapes[at];
        let has_values =
            self.classes[at].iter().any(|it| !matches!(it, Class::Missing | Class::Label));
        !shape.agrees && (shape.contrasts || !has_values) && !self.holds_units(at)
    }

    fn starts_table(&self, at: usize) -> bool {
        let is_data = |row: usize| {
            let is_like = |(column, usual): (usize, &Class)| {
                let own = self.class(row, column);
                !matches!(own, Class::Missing | Class::Label) && *usual != Class::Label
            };
            self.shapes[at].beneath.iter().enumerate().any(is_like)
                && !self.shapes.get(row).is_some_and(|it| it.contrasts && !it.agrees)
        };
        let shape = &self.shapes[at];
        shape.contrasts
            && shape.rows_beneath >= 2
            && is_data(at + 1)
            && is_data(at + 2)
            && shape.filled >= self.rows[at + 1].filled_count()
    }

    /// Whether a row would be a title, a comment or a row of groups, were the header at `header`.
    fn is_preamble(&self, at: usize, header: usize) -> bool {
        let (own, names) = (&self.shapes[at], &self.shapes[header]);
        let first = self.rows[at].first_text();
        let is_set_apart = (at + 1..=header).any(|row| self.rows[row].follows_blank);
        let is_remark = first.starts_with("# ") || first.ends_with(':');
        if own.filled < names.filled {
            return own.filled == 1 && !self.names_a_lone_column(at, header)
                || names.contrasts
                || is_remark
                || is_set_apart && own.filled <= (names.filled / 2).max(2);
        }
        let is_pair = own.filled <= 2 && is_set_apart;
        names.contrasts && (is_remark || is_pair || at + 1 == header && self.fills_gaps_of(at))
    }

    /// As in `,name` above `a,Ann`, where the first column is an index without a heading.
    fn names_a_lone_column(&self, at: usize, header: usize) -> bool {
        let is_plain = self.shapes[header].filled == 2 && !self.shapes[header].contrasts;
        is_plain
            && at + 1 == header
            && self.rows[at].cell(0).text.is_empty()
            && !self.rows[header].cell(0).text.is_empty()
    }

    /// Whether the next row has a label where this one is empty, or repeats its neighbour.
    fn fills_gaps_of(&self, at: usize) -> bool {
        let text = |column: usize| self.rows[at].cell(column).text;
        !self.rows[at + 1].follows_blank
            && self.rows[at + 1].filled().any(|(column, _)| {
                column > 0 && (text(column).is_empty() || text(column) == text(column - 1))
            })
    }

    fn names_groups(&self, at: usize) -> bool {
        let is_name = |it: &Class| matches!(it, Class::Missing | Class::Label | Class::Year);
        let is_title = self.shapes[at].filled == 1
            && self.rows[at].filled().next().map(|it| it.0)
                <= self.rows[at + 1].filled().next().map(|it| it.0);
        let first = self.rows[at].first_text();
        !is_title
            && !first.starts_with("# ")
            && !first.ends_with(':')
            && self.classes[at].iter().all(is_name)
            && self.fills_gaps_of(at)
    }

    /// Labels above the numbers and dates alone, or in brackets, beneath a row that names them all.
    fn holds_units(&self, at: usize) -> bool {
        let (Some(shape), Some(above)) = (self.shapes.get(at), at.checked_sub(1)) else {
            return false;
        };
        let is_unit = |(column, cell): (usize, Cell<'_>)| {
            let is_typed = !matches!(shape.beneath[column], Class::Label | Class::Missing);
            !self.rows[above].cell(column).text.is_empty()
                && matches!(self.class(at, column), Class::Label | Class::Missing)
                && (is_typed || cell.text.starts_with(['(', '[']) || cell.text == "-")
        };
        shape.contrasts
            && self.rows[at].filled().any(|(column, _)| column > 0)
            && !self.rows[at].follows_blank
            && !self.shapes[above].agrees
            && !self.rows[above].first_text().starts_with("# ")
            && self.rows[at].filled().all(is_unit)
    }
}

impl Header {
    pub fn report(&self, rows: &[Row], unit: Unit, notes: &mut Report) {
        let Some(names) = self.names else {
            let first = &rows[0];
            notes.doubts.push(format!(
                "found no header, so the columns are numbered. If {} is one, pass --header-row {}",
                unit.at(first.place),
                first.place
            ));
            return;
        };
        let above = self.groups.unwrap_or(names) as u64;
        if above > 0 {
            notes.lines.push(format!(
                "dropped {} above the header in {}, from {:?}; --header-row names another",
                words::counted(above, unit.noun()),
                unit.at(rows[names].place),
                words::shortened(rows[0].first_text(), 40)
            ));
        }
        if let Some(groups) = self.groups {
            let (upper, lower) = (unit.at(rows[groups].place), unit.at(rows[names].place));
            notes.lines.push(format!("read {upper} and {lower} as one header"));
        }
        if let Some(units) = self.units.map(|at| &rows[at]) {
            let texts: Vec<&str> = units.filled().map(|(_, cell)| cell.text).collect();
            let texts = words::shortened(&texts.join(" "), 40);
            notes.lines.push(format!("dropped the units in {}: {texts:?}", unit.at(units.place)));
        }
    }
}
