//! Reads the body of a response, within limits on silence and size.

use std::time::Duration;

use reqwest::Response;

use super::HostedError;
use super::endpoint::Endpoint;

/// A streamed token takes up to 500 bytes, and a reply may have over 30,000 of them.
const MAX_BYTES: usize = 32 << 20;
/// The event parser scans an unfinished line again for each chunk.
const MAX_LINE_BYTES: usize = 2 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) struct Body<'a> {
    response: Response,
    endpoint: &'a Endpoint,
    timeout: Duration,
    total_bytes: usize,
    line_bytes: usize,
    max_line_bytes: usize,
}

impl<'a> Body<'a> {
    pub fn new(response: Response, endpoint: &'a Endpoint, timeout: Duration) -> Self {
        Self {
            response,
            endpoint,
            timeout,
            total_bytes: 0,
            line_bytes: 0,
            max_line_bytes: MAX_LINE_BYTES,
        }
    }

    /// For a body that is no stream of events, and may be one long line.
    pub fn with_long_lines(self) -> Self {
        Self { max_line_bytes: MAX_BYTES, ..self }
    }

    pub async fn chunk(&mut self) -> Result<Option<Vec<u8>>, HostedError> {
        let endpoint = self.endpoint;
        let chunk = tokio::time::timeout(self.timeout, self.response.chunk())
            .await
            .map_err(|_| HostedError::Silent { url: endpoint.shown_url(), timeout: self.timeout })?
            .map_err(|error| HostedError::Interrupted {
                url: endpoint.shown_url(),
                detail: endpoint.quote_error(error),
            })?;
        let Some(chunk) = chunk else { return Ok(None) };

        self.total_bytes += chunk.len();
        self.line_bytes = match chunk.iter().rev().position(|&byte| byte == b'\n') {
            Some(after_newline) => after_newline,
            None => self.line_bytes + chunk.len(),
        };
        if self.total_bytes > MAX_BYTES || self.line_bytes > self.max_line_bytes {
            return Err(HostedError::TooLarge { url: endpoint.shown_url() });
        }
        Ok(Some(chunk.to_vec()))
    }

    /// The first bytes that matter. Some servers send blank lines to keep the connection open.
    pub async fn start(&mut self) -> Result<Vec<u8>, HostedError> {
        let mut start = Vec::new();
        while BYTE_ORDER_MARK.starts_with(&start)
            && let Some(chunk) = self.chunk().await?
        {
            start.extend(chunk);
            start =
                start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&start).trim_ascii_start().to_vec();
        }
        Ok(start)
    }

    pub async fn rest(mut self, mut bytes: Vec<u8>) -> Result<Vec<u8>, HostedError> {
        while let Some(chunk) = self.chunk().await? {
            bytes.extend(chunk);
        }
        Ok(bytes)
    }

    /// As much as can be had: the status is worth reporting even if its body breaks off.
    pub async fn error_text(mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        while bytes.len() < MAX_ERROR_BYTES
            && let Ok(Some(chunk)) = self.chunk().await
        {
            bytes.extend(chunk);
        }
        bytes.truncate(MAX_ERROR_BYTES);
        bytes
    }
}
