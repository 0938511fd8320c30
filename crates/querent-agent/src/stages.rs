//! The stages of a turn that an evaluation can switch off, to see what each is worth.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Declining, asking back and answering about the schema, without a model.
    Triage,
    /// Querent's own rules and form of the schema. Without it the model gets plain DDL.
    Prompt,
    /// Examples generated from the catalog.
    Examples,
    /// The question's stored values and periods, written out below it.
    Hints,
    /// Retrieved knowledge, memories and lessons.
    Notes,
    /// Keeping the embedded model to the catalog's names and the stored values.
    Constraint,
    /// Guessing the embedded model's next tokens, which changes only its speed.
    Guesses,
    /// A query that a program composes from the question, beside the embedded model's.
    Composer,
    Checks,
    Mends,
    /// Asking for several candidates at once.
    Search,
    /// Telling the model what was wrong with a draft.
    Repair,
}

impl Stage {
    pub const ALL: [Self; 12] = [
        Self::Triage,
        Self::Prompt,
        Self::Examples,
        Self::Hints,
        Self::Notes,
        Self::Constraint,
        Self::Guesses,
        Self::Composer,
        Self::Checks,
        Self::Mends,
        Self::Search,
        Self::Repair,
    ];
}

impl fmt::Display for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Stage {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let names = || Self::ALL.map(|it| it.to_string()).join(", ");
        let stage = Self::ALL.into_iter().find(|it| it.to_string() == name);
        stage.ok_or_else(|| format!("use one of {}", names()))
    }
}
