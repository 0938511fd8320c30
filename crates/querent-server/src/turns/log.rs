//! A turn's events so far. Readers take them at their own pace, so a slow one holds nothing up.

use std::sync::Arc;

use futures_util::{Stream, stream};
use querent_agent::{Answer, CancellationToken, Value};
use tokio::sync::watch;

use super::TurnEvent;
use crate::error::ApiError;

pub struct Turn {
    /// The answer's.
    pub id: String,
    pub source: String,
    /// Stops the model and the query.
    pub cancel: CancellationToken,
    pub(super) owner: String,
    pub(super) log: Log,
}

#[derive(Clone, Default)]
pub(super) struct Log(watch::Sender<Vec<TurnEvent>>);

impl Log {
    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// The summary as far as it has been sent.
    pub fn explained(&self) -> String {
        let log = self.0.borrow();
        let words = log.iter().filter_map(|it| match it {
            TurnEvent::Explanation { text, .. } => Some(text.as_str()),
            _ => None,
        });
        words.collect()
    }

    pub fn extend(&self, events: impl IntoIterator<Item = TurnEvent>) {
        self.0.send_if_modified(|log| {
            let before = log.len();
            for event in events {
                if !log.last().is_some_and(|last| last.is_last() || event.repeats(last)) {
                    log.push(event);
                }
            }
            log.len() > before
        });
    }
}

impl Turn {
    /// The events after the first `seen`, each with its number. The last one always comes.
    pub fn follow(&self, seen: usize) -> impl Stream<Item = (usize, TurnEvent)> + use<> {
        stream::unfold(Some((self.log.0.subscribe(), seen)), |state| async move {
            let (mut receiver, seen) = state?;
            let has_more = |log: &Vec<TurnEvent>| {
                log.len() > seen || log.last().is_some_and(TurnEvent::is_last)
            };
            let (number, event) = {
                let log = receiver.wait_for(has_more).await.ok()?;
                let at = seen.min(log.len() - 1);
                (at + 1, log[at].clone())
            };
            let rest = (!event.is_last()).then_some((receiver, number));
            Some(((number, event), rest))
        })
    }

    /// For a client that cannot reconnect: dropping this call cancels the turn.
    pub async fn outcome(&self) -> Result<Arc<Answer>, ApiError> {
        let _guard = self.cancel.clone().drop_guard();
        let mut receiver = self.log.0.subscribe();
        let log = receiver.wait_for(|log| log.last().is_some_and(TurnEvent::is_last)).await;
        match log.as_deref().ok().and_then(|it| it.last()) {
            Some(TurnEvent::Answer { answer }) => Ok(Arc::clone(answer)),
            Some(TurnEvent::Error { error }) => Err(error.clone()),
            _ => Err(ApiError::internal("a turn ended without an outcome")),
        }
    }

    pub fn has_ended(&self) -> bool {
        self.log.0.borrow().last().is_some_and(TurnEvent::is_last)
    }

    pub(super) fn was_answered(&self) -> bool {
        matches!(self.log.0.borrow().last(), Some(TurnEvent::Answer { .. }))
    }

    /// Roughly the memory that it holds.
    pub(super) fn weight(&self) -> usize {
        let of = |event: &TurnEvent| match event {
            // The answer holds them again.
            TurnEvent::Rows(rows) => {
                2 * rows.rows.iter().flatten().map(Value::bytes).sum::<usize>()
            }
            _ => 512,
        };
        self.log.0.borrow().iter().map(of).sum()
    }
}

#[cfg(test)]
mod tests {
    use querent_agent::Rows;

    use super::*;

    #[test]
    fn binary_cells_count_towards_the_memory_that_ended_turns_may_hold() {
        let turn = Turn {
            id: String::new(),
            source: String::new(),
            cancel: CancellationToken::new(),
            owner: String::new(),
            log: Log::default(),
        };
        let rows = Rows { rows: vec![vec![Value::Binary(vec![0; 1 << 20])]], ..Rows::default() };
        turn.log.extend([TurnEvent::Rows(Arc::new(rows))]);
        assert!(turn.weight() > 1 << 20);
    }
}
