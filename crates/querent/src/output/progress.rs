//! Progress on standard error: one live line on a terminal, a line for each stage elsewhere.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use querent_agent::{Approval, Event, Events, Progress, format_size};

use super::{aside, harmless, one_line};

pub struct Display {
    spinner: Option<ProgressBar>,
    /// Whether the routine stages of each question are shown.
    is_detailed: bool,
    last_stage: std::cell::RefCell<String>,
    /// Absent while the model writes what must be checked before it is shown.
    draft: std::cell::RefCell<Option<String>>,
}

impl Display {
    pub fn detailed() -> Self {
        Self::new(true)
    }

    pub fn brief() -> Self {
        Self::new(false)
    }

    fn new(is_detailed: bool) -> Self {
        let spinner = std::io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}");
            let spinner = ProgressBar::new_spinner()
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
            spinner.enable_steady_tick(Duration::from_millis(120));
            spinner
        });
        Self { spinner, is_detailed, last_stage: Default::default(), draft: Default::default() }
    }

    /// Shows the events of `work` while it runs.
    pub async fn during<T>(&self, work: impl AsyncFnOnce(&Events) -> T) -> T {
        let (events, mut inbox) = Events::channel();
        let mut work = std::pin::pin!(work(&events));
        let outcome = loop {
            tokio::select! {
                biased;
                Some(event) = inbox.recv() => self.show(event),
                outcome = &mut work => break outcome,
            }
        };
        while let Ok(event) = inbox.try_recv() {
            self.show(event);
        }
        self.spinner.iter().for_each(ProgressBar::finish_and_clear);
        outcome
    }

    /// A line that stays.
    pub fn say(&self, line: &str) {
        match &self.spinner {
            Some(spinner) => spinner.suspend(|| aside(&one_line(line))),
            None => aside(&one_line(line)),
        }
    }

    /// On a thread of its own, so that Ctrl-C is still heard. With nobody there, the answer is no.
    fn ask(&self, approval: Approval) {
        let Some(spinner) = self.spinner.clone().filter(|_| std::io::stdin().is_terminal()) else {
            return;
        };
        spinner.set_draw_target(ProgressDrawTarget::hidden());
        let question =
            format!("{}\n\nThis query is costly: {}. Run it? [y/N] ", approval.sql, approval.cost);
        let _ = write!(std::io::stderr(), "\r\x1b[2K{}", harmless(&question));
        std::thread::spawn(move || {
            let mut reply = String::new();
            let _ = std::io::stdin().read_line(&mut reply);
            spinner.set_draw_target(ProgressDrawTarget::stderr());
            if matches!(reply.trim().to_lowercase().as_str(), "y" | "yes") {
                approval.grant();
            }
        });
    }

    fn show(&self, event: Event) {
        let percent = |done: u64, total: u64| done * 100 / total.max(1);
        let (stage, detail, is_routine) = match event {
            Event::Notice(line) | Event::Model(Progress::Notice(line)) => return self.say(&line),
            Event::Model(Progress::Downloading { file, done_bytes, total_bytes }) => {
                let done = percent(done_bytes, total_bytes);
                let step = if self.spinner.is_some() { done } else { done / 10 * 10 };
                (
                    format!("Downloading {file}: {step}% of {}", format_size(total_bytes)),
                    String::new(),
                    false,
                )
            }
            Event::Model(Progress::Converting { done_bytes, total_bytes }) => (
                "Converting the model".to_owned(),
                format!("{}%", percent(done_bytes, total_bytes)),
                false,
            ),
            Event::Model(Progress::Quantizing) => (
                "Quantizing the model, which takes a minute or two, once".to_owned(),
                String::new(),
                false,
            ),
            Event::Model(Progress::Loading) => {
                ("Loading the model".to_owned(), String::new(), false)
            }
            Event::Model(Progress::ReadingPrompt { done_tokens, total_tokens }) => (
                "Reading the schema and the question".to_owned(),
                format!("{}%", percent(done_tokens as u64, total_tokens as u64)),
                true,
            ),
            Event::Model(Progress::Text(text)) => {
                let mut draft = self.draft.borrow_mut();
                let Some(draft) = draft.as_mut() else { return };
                draft.push_str(&text.replace('\n', " "));
                ("Writing".to_owned(), draft.clone(), true)
            }
            Event::Drafting { attempt } => {
                self.draft.replace(Some(String::new()));
                (
                    if attempt == 1 {
                        "Asking the model".to_owned()
                    } else {
                        format!("Asking the model again (draft {attempt})")
                    },
                    String::new(),
                    true,
                )
            }
            Event::Profiling { table } => ("Profiling the database".to_owned(), table, true),
            Event::Indexing { done, total } => {
                let of = total.map(|it| format!(" of {it}")).unwrap_or_default();
                ("Making vectors for the search".to_owned(), format!("{done}{of}"), false)
            }
            Event::Costly(approval) => return self.ask(approval),
            // These would only be noise in a log.
            Event::Opening | Event::Exporting { .. } if self.spinner.is_none() => return,
            Event::Opening => ("Opening the database".to_owned(), String::new(), true),
            Event::Exporting { rows, .. } => {
                ("Writing the file".to_owned(), format!("{rows} rows"), true)
            }
            Event::ToolResult { .. }
            | Event::Attempted(_)
            | Event::Explained(_)
            | Event::Chosen { .. } => return,
            Event::Span(_) | Event::Recorded { .. } => return,
            Event::UsingTool { tool, .. } => {
                (format!("The model uses {tool}"), String::new(), true)
            }
            Event::Explaining => {
                self.draft.take();
                ("Explaining the result".to_owned(), String::new(), true)
            }
            Event::Checking => ("Checking the query".to_owned(), String::new(), true),
            Event::Running => ("Running the query".to_owned(), String::new(), true),
        };
        match &self.spinner {
            Some(spinner) if detail.is_empty() => spinner.set_message(one_line(&stage)),
            Some(spinner) => spinner.set_message(one_line(&format!("{stage}: {detail}"))),
            None if (self.is_detailed || !is_routine)
                && self.last_stage.replace(stage.clone()) != stage =>
            {
                self.say(&stage)
            }
            None => {}
        }
    }
}
