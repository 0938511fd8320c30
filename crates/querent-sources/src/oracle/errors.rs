//! The driver's errors and panics, as causes that a user can act on.

use oracledb::{Error, ErrorKind};

use crate::SourceError;

/// The ORA codes with which a session ends: killed, logged off, shut down, over a limit, or cut off.
const SESSION_ENDED: [usize; 14] =
    [28, 31, 603, 1012, 1033, 1034, 1089, 1092, 2392, 2396, 2399, 3113, 3114, 3135];

/// From rustls's messages.
const TLS_WORDS: [&str; 4] = ["certificate", "corrupt message", "fatal alert", "incompatible"];

#[derive(Debug)]
pub(super) enum Fault {
    Driver(Error),
    Panic,
    Source(SourceError),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Driver(error)
    }
}

impl Fault {
    /// Whether the server turned a request down, and is ready for the next.
    pub fn is_refusal(&self) -> bool {
        let Self::Driver(error) = self else { return false };
        matches!(error.kind(), ErrorKind::DbError(it) if !SESSION_ENDED.contains(&it.code()))
    }
}

/// The driver panics on answers that it does not expect.
pub(super) fn contained<T>(call: impl FnOnce() -> Result<T, Error>) -> Result<T, Fault> {
    Ok(crate::panics::contained(call).map_err(|_| Fault::Panic)??)
}

pub(super) fn at_login(address: &str, fault: Fault) -> SourceError {
    use ErrorKind::*;
    let address = address.to_owned();
    let error = match fault {
        Fault::Driver(error) => error,
        Fault::Source(error) => return error,
        Fault::Panic => {
            let cause = "it is not Oracle, or it demands Native Network Encryption, which the \
                         driver lacks";
            return SourceError::Unreachable { address, cause: cause.to_owned() };
        }
    };
    let cause = cause(&error);
    match error.kind() {
        DbError(_) | InvalidServiceName(..) | InvalidSid(..) => {
            SourceError::Denied { address, cause }
        }
        TlsOperation
        | PemFileOperation
        | WalletPasswordMissingOrInvalid(..)
        | WalletPrivateKeyInvalid(_)
        | WalletUnreadable(_) => SourceError::Tls { address, cause },
        // The handshake happens in the first write, and only its words tell it apart.
        StreamOperation if TLS_WORDS.iter().any(|it| cause.contains(it)) => {
            SourceError::Tls { address, cause }
        }
        _ => SourceError::Unreachable { address, cause },
    }
}

pub(super) fn in_query(address: &str, fault: Fault) -> SourceError {
    use ErrorKind::*;
    let is_refusal = fault.is_refusal();
    let error = match fault {
        Fault::Driver(error) => error,
        Fault::Source(error) => return error,
        Fault::Panic => return unreadable("it failed on a value"),
    };
    let cause = cause(&error);
    match error.kind() {
        DbError(_) if is_refusal => SourceError::Query(cause),
        DbError(_) | DeadConnection | NotConnected | StreamOperation | TlsOperation
        | UnableToRecover | CallTimeoutExceeded => {
            SourceError::Lost { address: address.to_owned(), cause }
        }
        WrongNumPositionalBinds(..) => {
            SourceError::Query("the query has a parameter. Write the value in its place".into())
        }
        ParseError(..) => SourceError::Query(cause),
        UnsupportedDbType(kind) if *kind == oracledb::DB_TYPE_XMLTYPE => SourceError::Query(
            "the driver cannot read XMLTYPE. Select (COLUMN).getClobVal() in its place".into(),
        ),
        // One odd column is no reason to give up on other tables.
        _ => unreadable(&cause),
    }
}

fn unreadable(cause: &str) -> SourceError {
    SourceError::Query(format!(
        "the driver cannot read the result: {cause}. Leave out columns of unusual types, or \
         convert them to text"
    ))
}

/// Without the link that ends Oracle's errors, or the ids and numbers that only its support reads.
fn cause(error: &Error) -> String {
    let whole = error.to_string();
    let text = whole.trim_start_matches("stream operation failed: ");
    let tails = ["\nHelp: ", " (CONNECTION_ID=", " (os error"];
    let end = tails.iter().filter_map(|it| text.find(it)).min().unwrap_or(text.len());
    text[..end].trim_end_matches('.').replace('\n', "; ")
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    #[test]
    fn a_broken_socket_is_a_lost_connection() {
        let fault = Error::from(io::Error::other("Broken pipe (os error 32)")).into();
        let SourceError::Lost { cause, .. } = in_query("db", fault) else { panic!() };
        assert_eq!(cause, "Broken pipe");
    }

    #[test]
    fn a_rejected_certificate_is_told_from_a_reset() {
        let rejected = rustls::Error::from(rustls::CertificateError::UnknownIssuer);
        let explain = |error: io::Error| at_login("db", Error::from(error).into());
        assert!(matches!(explain(io::Error::other(rejected)), SourceError::Tls { .. }));
        let reset = io::Error::other("Connection reset by peer");
        assert!(matches!(explain(reset), SourceError::Unreachable { .. }));
    }

    #[test]
    fn a_value_that_the_driver_cannot_read_fails_only_its_query() {
        let undecodable = Error::from(String::from_utf8(vec![0xff]).unwrap_err()).into();
        let panicked = contained::<()>(|| panic!("in the driver")).unwrap_err();
        for fault in [undecodable, panicked] {
            assert!(!fault.is_refusal());
            assert!(matches!(in_query("db", fault), SourceError::Query(_)));
        }
    }
}
