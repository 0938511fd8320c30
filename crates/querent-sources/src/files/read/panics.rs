//! The libraries that read workbooks and Parquet can panic on a damaged file.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::files::error::{Fault, Outcome};

thread_local!(static IS_CONTAINED: Cell<bool> = const { Cell::new(false) });

/// Turns a panic into the file's fault, and keeps it off the terminal. Other threads' still show.
pub(super) fn contained<T>(read: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_CONTAINED.get() {
                print(panic);
            }
        }));
    });
    let was_contained = IS_CONTAINED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_CONTAINED.set(was_contained);
    outcome.unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        let message = message.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        Err(Fault::damaged(format!("its reader gave up: {message}")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_the_fault_of_the_file() {
        let outcome: Outcome = contained(|| panic!("bad page"));
        assert!(matches!(outcome, Err(Fault::Input(cause)) if cause.contains("bad page")));
    }
}
