//! So many requests a minute for each key. A minute's worth may come at once.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const MINUTE: Duration = Duration::from_secs(60);
/// Some megabytes. While there are as many, new keys share one allowance.
const MOST_KEYS: usize = 50_000;
const SHARED_KEY: &str = "";
const SWEEP_EVERY: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Rates(Mutex<Table>);

#[derive(Default)]
struct Table {
    /// When each key's allowance will be whole again.
    whole_at: HashMap<String, Instant>,
    swept_at: Option<Instant>,
}

impl Rates {
    /// A refusal is the wait after which a request would pass. A rate of 0 is no limit.
    pub fn take(&self, key: &str, rate: u32) -> Result<(), Duration> {
        if rate == 0 {
            return Ok(());
        }
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take(key, rate, Instant::now())
    }
}

impl Table {
    fn take(&mut self, key: &str, rate: u32, now: Instant) -> Result<(), Duration> {
        if self.swept_at.is_none_or(|it| now - it >= SWEEP_EVERY) {
            self.whole_at.retain(|_, it| *it > now);
            self.swept_at = Some(now);
        }
        let has_room = self.whole_at.len() < MOST_KEYS || self.whole_at.contains_key(key);
        let key = if has_room { key } else { SHARED_KEY };
        let whole_at = self.whole_at.entry(key.to_owned()).or_insert(now);
        let owed = whole_at.saturating_duration_since(now) + MINUTE / rate;
        if owed > MINUTE {
            return Err(owed - MINUTE);
        }
        *whole_at = now + owed;
        Ok(())
    }
}

/// One subscriber has a whole /64 of IPv6.
pub fn network_of(address: IpAddr) -> String {
    match address {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).to_string(),
        address => address.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_that_a_refusal_names_is_enough_and_needed() {
        let (mut table, now) = (Table::default(), Instant::now());
        assert!((0..7).all(|_| table.take("ann", 7, now).is_ok()));
        let wait = table.take("ann", 7, now).unwrap_err();
        assert!(table.take("bob", 7, now).is_ok());
        assert!(table.take("ann", 7, now + wait - Duration::from_millis(1)).is_err());
        assert!(table.take("ann", 7, now + wait).is_ok());
        assert!(table.take("ann", 7, now + wait).is_err());
    }

    #[test]
    fn any_number_of_keys_fit_and_are_forgotten() {
        let (mut table, now) = (Table::default(), Instant::now());
        let keys = (0..MOST_KEYS + 100).map(|it| it.to_string());
        assert_eq!(keys.filter(|it| table.take(it, 2, now).is_ok()).count(), MOST_KEYS + 2);
        assert_eq!(table.whole_at.len(), MOST_KEYS + 1);
        assert!(table.take("ann", 2, now + MINUTE).is_ok());
        assert_eq!(table.whole_at.len(), 1);
    }
}
