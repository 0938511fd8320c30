//! The order in which turns reach the embedded model: one from each user, round and round.

use std::collections::VecDeque;

/// The first turn of the first line has the model.
#[derive(Default)]
pub(super) struct Queue {
    lines: VecDeque<(String, VecDeque<u64>)>,
}

impl Queue {
    pub fn join(&mut self, user: &str, turn: u64) {
        match self.lines.iter_mut().find(|it| it.0 == user) {
            Some((_, line)) => line.push_back(turn),
            None => self.lines.push_back((user.to_owned(), VecDeque::from([turn]))),
        }
    }

    /// A user who has had the model goes to the back.
    pub fn leave(&mut self, turn: u64) {
        let Some((line, place)) = self.find(turn) else { return };
        self.lines[line].1.remove(place);
        if self.lines[line].1.is_empty() {
            self.lines.remove(line);
        } else if (line, place) == (0, 0) {
            self.lines.rotate_left(1);
        }
    }

    /// The turns that go first, unless another user comes. With none, it has the model.
    pub fn ahead_of(&self, turn: u64) -> usize {
        let Some((own, place)) = self.find(turn) else { return 0 };
        let lines = self.lines.iter().enumerate();
        lines.map(|(at, (_, line))| line.len().min(place + usize::from(at < own))).sum()
    }

    fn find(&self, turn: u64) -> Option<(usize, usize)> {
        let mut lines = self.lines.iter().enumerate();
        lines.find_map(|(at, (_, line))| Some((at, line.iter().position(|it| *it == turn)?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_take_turns_and_each_knows_how_many_are_ahead() {
        let mut queue = Queue::default();
        for (turn, user) in (1..).zip(["ann", "ann", "ann", "ann", "bob", "bob", "cy"]) {
            queue.join(user, turn);
        }
        queue.leave(3);
        let order = [1, 5, 7, 2, 6, 4];
        for served in 0..order.len() {
            let ahead = order[served..].iter().map(|it| queue.ahead_of(*it));
            assert_eq!(Vec::from_iter(ahead), Vec::from_iter(0..order.len() - served));
            queue.leave(order[served]);
        }
        assert!(queue.lines.is_empty());
    }
}
