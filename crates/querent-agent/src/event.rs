//! What happens on the way to an answer.

use std::sync::Arc;

use querent_models::{Progress, Reporter};
use tokio::sync::mpsc;

use crate::spans::{FinishedSpan, Tracing};
use crate::{Approval, Attempt, Finding, Rows};

#[derive(Debug)]
pub enum Event {
    /// One line that the user should see, and that stays on the screen.
    Notice(String),
    Profiling {
        table: String,
    },
    /// Vectors made so far. A worker does not know how many are left.
    Indexing {
        done: usize,
        total: Option<usize>,
    },
    Model(Progress),
    /// The first attempt is number 1.
    Drafting {
        attempt: usize,
    },
    UsingTool {
        tool: &'static str,
        input: String,
    },
    /// What the model was told.
    ToolResult {
        tool: &'static str,
        outcome: Result<String, String>,
    },
    /// A draft has been checked, and may yet lose to another.
    Attempted(Attempt),
    /// The query that won, and its rows, before they are explained.
    Chosen {
        sql: String,
        findings: Vec<Finding>,
        rows: Option<Arc<Rows>>,
    },
    Checking,
    Running,
    /// The text that a model writes from here on is unchecked, and must not be shown.
    Explaining,
    /// More of the model's summary, whose figures hold. The answer's summary may yet be another.
    Explained(String),
    /// A listener that has nobody to ask drops it.
    Costly(Approval),
    Opening,
    Exporting {
        rows: u64,
        /// About what they take as text.
        bytes: u64,
    },
    /// Only for a listener that asked, with `Events::traced`.
    Span(Box<FinishedSpan>),
    /// The turn has its record in the store, under these ids.
    Recorded {
        turn: String,
        source: String,
    },
}

/// The sending end of a stream of events. A listener that has left holds nothing up.
#[derive(Clone)]
pub struct Events(Arc<dyn Fn(Event) + Send + Sync>, Tracing);

impl Events {
    /// `listener` is called on whichever thread does the work, and must not block.
    pub fn to(listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self(Arc::new(listener), Tracing::Off)
    }

    pub fn traced(self, tracing: Tracing) -> Self {
        Self(self.0, tracing)
    }

    pub(crate) fn tracing(&self) -> Tracing {
        self.1
    }

    pub fn channel() -> (Self, mpsc::UnboundedReceiver<Event>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self::to(move |event| drop(sender.send(event))), receiver)
    }

    pub fn ignored() -> Self {
        Self::to(drop)
    }

    pub fn send(&self, event: Event) {
        (self.0)(event);
    }

    pub(crate) fn reporter(&self) -> Reporter {
        let events = self.clone();
        Arc::new(move |progress| match progress {
            Progress::Notice(line) => events.send(Event::Notice(line)),
            other => events.send(Event::Model(other)),
        })
    }
}
