//! How much of Querent an evaluation uses.

use std::fmt;
use std::str::FromStr;

use querent_agent::{Effort, Settings, Stage, ToolLimits};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Plain DDL, and one draft as it was written.
    OneShot,
    /// Querent's prompt, and one draft as it was written.
    Run,
    /// The same, and further drafts after one that does not run.
    Repair,
    #[default]
    Checked,
    /// Checked, after learning from the `learn` split.
    Playbook,
}

impl Mode {
    const NAMES: [(Self, &str); 5] = [
        (Self::OneShot, "one-shot"),
        (Self::Run, "run"),
        (Self::Repair, "repair"),
        (Self::Checked, "checked"),
        (Self::Playbook, "playbook"),
    ];

    pub fn apply(self, settings: &mut Settings) {
        let unchecked = [Stage::Checks, Stage::Mends, Stage::Search, Stage::Composer];
        match self {
            Self::OneShot => settings.without.extend(Stage::ALL),
            Self::Run => settings.without.extend(unchecked.into_iter().chain([Stage::Repair])),
            Self::Repair => settings.without.extend(unchecked),
            Self::Checked | Self::Playbook => return,
        }
        // A model that may try its query with a tool would be checked and repaired after all.
        settings.tools = ToolLimits { searches: 0, queries: 0, proposals: 0 };
        settings.effort = Effort::Fast;
        if self != Self::Repair {
            settings.repairs = 0;
        }
    }
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::NAMES.into_iter().find(|it| it.1 == name).map(|it| it.0);
        found.ok_or_else(|| "use one-shot, run, repair, checked or playbook".to_owned())
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(Self::NAMES[*self as usize].1)
    }
}
