//! What happens on the way to an answer.

use std::sync::Arc;

use querent_models::{Progress, Reporter};
use tokio::sync::mpsc;

use crate::Approval;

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
    },
    Checking,
    Running,
    /// The text that a model writes from here on is unchecked, and must not be shown.
    Explaining,
    /// A listener that has nobody to ask drops it.
    Costly(Approval),
    Opening,
    Exporting {
        rows: u64,
    },
}

/// The sending end of a stream of events. A listener that has left holds nothing up.
#[derive(Clone)]
pub struct Events(mpsc::UnboundedSender<Event>);

impl Events {
    pub fn channel() -> (Self, mpsc::UnboundedReceiver<Event>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self(sender), receiver)
    }

    pub fn ignored() -> Self {
        Self::channel().0
    }

    pub(crate) fn send(&self, event: Event) {
        let _ = self.0.send(event);
    }

    pub(crate) fn reporter(&self) -> Reporter {
        let events = self.clone();
        Arc::new(move |progress| match progress {
            Progress::Notice(line) => events.send(Event::Notice(line)),
            other => events.send(Event::Model(other)),
        })
    }
}
