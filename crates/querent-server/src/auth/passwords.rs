//! Passwords, hashed with Argon2id away from the threads that serve.

use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash};
use tokio::sync::Semaphore;

use super::AccountError;

const FEWEST_CHARACTERS: usize = 8;
const MOST_CHARACTERS: usize = 1024;

/// Each hash takes 19 MB.
static HASHERS: Semaphore = Semaphore::const_new(2);

/// Refuses one that is too short.
pub async fn hash(password: &str) -> Result<String, AccountError> {
    if !(FEWEST_CHARACTERS..=MOST_CHARACTERS).contains(&password.chars().count()) {
        let rule = format!("a password has {FEWEST_CHARACTERS} to {MOST_CHARACTERS} characters");
        return Err(AccountError::invalid("password", rule));
    }
    let password = password.to_owned();
    let hashing = in_turn(move || hashed(&password));
    hashing.await?.map_err(|error| AccountError::Failed(error.to_string()))
}

/// Takes as long with no hash as with one, so that the time does not show which names exist.
pub async fn matches(password: &str, hash: Option<&str>) -> Result<bool, AccountError> {
    let (password, hash) = (password.to_owned(), hash.and_then(|it| PasswordHash::new(it).ok()));
    in_turn(move || match hash {
        Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
        None => {
            let _ = std::hint::black_box(hashed(&password));
            false
        }
    })
    .await
}

fn hashed(password: &str) -> Result<String, argon2::password_hash::Error> {
    Ok(Argon2::default().hash_password(password.as_bytes())?.to_string())
}

/// The thread holds the permit, since it goes on when its request is dropped.
async fn in_turn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, AccountError> {
    let permit = HASHERS.acquire().await;
    let thread = tokio::task::spawn_blocking(move || {
        let _held = permit;
        work()
    });
    thread.await.map_err(|error| AccountError::Failed(error.to_string()))
}
