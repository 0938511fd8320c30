//! The driver's errors, as causes that a user can act on.

use std::io::ErrorKind;

use tiberius::error::Error;

use crate::SourceError;

/// From this severity on, the server ends the session.
const FATAL_SEVERITY: u8 = 20;

pub(super) fn at_login(address: &str, error: Error) -> SourceError {
    let (address, cause) = (address.to_owned(), cause(&error));
    match &error {
        Error::Server(_) => SourceError::Denied { address, cause },
        _ if is_lack_of_tls(&error) => {
            SourceError::Tls { address, cause: "the server does not offer TLS".to_owned() }
        }
        // rustls reports a failed handshake as invalid data.
        Error::Tls(_) | Error::Io { kind: ErrorKind::InvalidData, .. } => {
            SourceError::Tls { address, cause }
        }
        Error::Protocol(_)
        | Error::Io {
            kind:
                ErrorKind::UnexpectedEof
                | ErrorKind::ConnectionReset
                | ErrorKind::BrokenPipe
                | ErrorKind::Other,
            ..
        } => {
            let cause = format!("it did not answer as SQL Server does ({cause})");
            SourceError::Unreachable { address, cause }
        }
        _ => SourceError::Unreachable { address, cause },
    }
}

pub(super) fn in_query(address: &str, error: Error) -> SourceError {
    let cause = cause(&error);
    match &error {
        Error::Server(token) if is_refusal(&error) => SourceError::Query(token.message().into()),
        Error::Server(_) | Error::Io { .. } | Error::Tls(_) => {
            SourceError::Lost { address: address.to_owned(), cause }
        }
        // A code page or a type that the driver lacks is no reason to give up on other tables.
        _ => SourceError::Query(format!(
            "the driver cannot read a value in the result: {cause}. CAST its column to nvarchar(max)"
        )),
    }
}

/// Whether the server turned a request down, and is ready for the next.
pub(super) fn is_refusal(error: &Error) -> bool {
    matches!(error, Error::Server(token) if token.class() < FATAL_SEVERITY)
}

pub(super) fn is_lack_of_tls(error: &Error) -> bool {
    matches!(error, Error::Protocol(message) if message.contains("requested encryption level"))
}

fn cause(error: &Error) -> String {
    let text = match error {
        Error::Server(token) => token.message().to_owned(),
        Error::Io { kind: ErrorKind::UnexpectedEof, .. } => "the server hung up".to_owned(),
        Error::Io { message, .. } | Error::Tls(message) => message.clone(),
        Error::Protocol(message) | Error::Encoding(message) | Error::Conversion(message) => {
            message.to_string()
        }
        other => other.to_string(),
    };
    // After the cause, the driver gives advice that is meant for Rust programmers.
    let end = [" (os error", " To connect anyway"].iter().filter_map(|it| text.find(it)).min();
    text[..end.unwrap_or(text.len())].trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rejected_certificate_loses_the_advice_for_programmers() {
        let error = Error::Tls("UnknownIssuer. To connect anyway you can: `Config::…`".into());
        let SourceError::Tls { cause, .. } = at_login("db", error) else { panic!() };
        assert_eq!(cause, "UnknownIssuer");
    }
}
