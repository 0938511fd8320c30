//! The turns in flight, for each user and in all.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use querent_agent::Caller;
use tokio::sync::watch;

use super::LimitSettings;
use super::queue::Queue;
use crate::error::ApiError;

/// Unless the settings say otherwise, it takes this many users to fill the server.
const SHARES: usize = 4;
/// Until a turn has been timed.
const ASSUMED_TURN: Duration = Duration::from_secs(2);

pub struct Desk {
    most: usize,
    most_per_user: Option<usize>,
    held: Mutex<Held>,
    /// Only the embedded model has one.
    queue: Option<watch::Sender<Queue>>,
}

#[derive(Default)]
struct Held {
    by_user: HashMap<String, usize>,
    count: usize,
    issued: u64,
    /// A moving average, without the wait.
    usual_turn: Option<Duration>,
}

/// A place in the queue, and then at the model, until it is dropped.
pub struct Ticket {
    desk: Arc<Desk>,
    user: String,
    number: u64,
    served_at: Option<Instant>,
}

impl Desk {
    pub(super) fn new(settings: &LimitSettings, has_queue: bool) -> Self {
        Self {
            most: if has_queue { settings.turns.min(settings.queue + 1) } else { settings.turns },
            most_per_user: settings.turns_per_user,
            held: Mutex::default(),
            queue: has_queue.then(watch::Sender::default),
        }
    }

    /// Also returns how many others the caller holds.
    pub(super) fn issue(self: &Arc<Self>, caller: &Caller) -> Result<(Ticket, usize), ApiError> {
        let share = caller.person.as_ref().map(|_| self.most.div_ceil(SHARES));
        let mut held = self.lock();
        let others = held.by_user.get(&caller.name).copied().unwrap_or(0);
        if let Some(most) = self.most_per_user.or(share).filter(|it| others >= *it) {
            drop(held);
            let message = format!("the limit of questions in flight for one user is {most}");
            return Err(self.too_many_turns(format!("{message}. Let one end")));
        }
        if held.count >= self.most {
            let message = "the server has all the questions that it can take. Try again soon";
            return Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "overloaded", message)
                .retry_after(held.usual_turn.unwrap_or(ASSUMED_TURN)));
        }
        held.by_user.insert(caller.name.clone(), others + 1);
        held.count += 1;
        held.issued += 1;
        let (user, number) = (caller.name.clone(), held.issued);
        if let Some(queue) = &self.queue {
            queue.send_modify(|it| it.join(&user, number));
        }
        Ok((Ticket { desk: Arc::clone(self), user, number, served_at: None }, others))
    }

    /// One of a user's turns ends within a turn's time, or within a round of the queue.
    pub(super) fn too_many_turns(&self, message: String) -> ApiError {
        let held = self.lock();
        let turns = if self.queue.is_some() { held.by_user.len() as u32 } else { 1 };
        ApiError::new(StatusCode::TOO_MANY_REQUESTS, "too_many_turns", message)
            .retry_after(held.usual_turn.unwrap_or(ASSUMED_TURN) * turns)
    }

    pub fn in_flight(&self) -> usize {
        self.lock().count
    }

    pub fn waiting(&self) -> usize {
        self.queue.as_ref().map_or(0, |_| self.in_flight().saturating_sub(1))
    }

    fn lock(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Ticket {
    /// `queued` is told how many are ahead.
    pub async fn wait(&mut self, queued: impl Fn(u64)) {
        if let Some(mut queue) = self.desk.queue.as_ref().map(watch::Sender::subscribe) {
            let mut told = 0;
            loop {
                let ahead = queue.borrow_and_update().ahead_of(self.number);
                if ahead == 0 {
                    break;
                }
                if std::mem::replace(&mut told, ahead) != ahead {
                    queued(ahead as u64);
                }
                // The sender lives as long as this ticket does.
                let _ = queue.changed().await;
            }
        }
        self.served_at = Some(Instant::now());
    }

    pub fn has_queue(&self) -> bool {
        self.desk.queue.is_some()
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut held = self.desk.lock();
        held.count -= 1;
        match held.by_user.get_mut(&self.user) {
            Some(count) if *count > 1 => *count -= 1,
            _ => drop(held.by_user.remove(&self.user)),
        }
        if let Some(time) = self.served_at.map(|it| it.elapsed()) {
            held.usual_turn = Some(held.usual_turn.map_or(time, |it| (it * 7 + time) / 8));
        }
        if let Some(queue) = &self.desk.queue {
            queue.send_modify(|it| it.leave(self.number));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use futures_util::FutureExt;

    use super::*;

    fn user(name: &str) -> Caller {
        Caller { name: name.to_owned(), person: Some(Arc::default()), ..Caller::default() }
    }

    #[test]
    fn the_queue_is_bounded_and_no_user_can_fill_it_or_jump_it() {
        let desk = Arc::new(Desk::new(&LimitSettings { queue: 4, ..Default::default() }, true));
        let issue = |name| desk.issue(&user(name)).map(|it| it.0);
        let refusal = |name| issue(name).err().map(|it| (it.status.as_u16(), it.retry_after));
        let [mut first, mut second] = ["ann", "ann"].map(|it| issue(it).unwrap());
        assert_eq!(refusal("ann"), Some((429, Some(ASSUMED_TURN))));
        let [mut bob, cancelled, _cy] = ["bob", "bob", "cy"].map(|it| issue(it).unwrap());
        assert_eq!(refusal("di"), Some((503, Some(ASSUMED_TURN))));
        drop(cancelled);
        assert_eq!(refusal("di"), None);

        let told = RefCell::new(Vec::new());
        let mut waiting = Box::pin(bob.wait(|ahead| told.borrow_mut().push(ahead)));
        assert!(first.wait(drop).now_or_never().is_some());
        assert!(waiting.as_mut().now_or_never().is_none());
        drop(first);
        assert!(second.wait(drop).now_or_never().is_none());
        assert!(waiting.now_or_never().is_some());
        assert_eq!((told.take(), desk.waiting()), (vec![1], 2));
    }

    #[test]
    fn a_hosted_model_takes_hundreds_from_one_user_with_no_wait() {
        let desk = Arc::new(Desk::new(&LimitSettings::default(), false));
        let mut tickets = Vec::from_iter((0..500).map(|_| desk.issue(&user("ann")).unwrap().0));
        assert!(tickets.iter_mut().all(|it| it.wait(drop).now_or_never().is_some()));
        tickets.clear();
        assert!(desk.in_flight() == 0 && desk.lock().by_user.is_empty());
    }
}
