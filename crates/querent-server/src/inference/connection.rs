//! The query parameters with which SQL Query Engine's clients say where to connect.
//!
//! None is ever used. One that names what the server uses anyway passes. Another is refused, and not
//! ignored, so that no client takes one database's rows for another's.

use percent_encoding::percent_decode_str;
use querent_agent::ModelSettings;
use serde::Deserialize;
use url::Url;

use crate::error::ApiError;

/// Keys and passwords are not read, so that they cannot be guessed here.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Connection {
    /// Querent's own: may be left out where there is one.
    pub source: Option<String>,
    #[serde(rename = "llmBaseURL")]
    llm_base_url: Option<String>,
    llm_model: Option<String>,
    postgre_host: Option<String>,
    postgre_port: Option<String>,
    #[serde(rename = "postgreDBName")]
    postgre_database: Option<String>,
    postgre_user: Option<String>,
}

impl Connection {
    pub fn check_model(&self, model: &ModelSettings) -> Result<(), ApiError> {
        let reason = "the server's operator chooses the model";
        let (name, url) = (model.choice.name(), model.base_url.as_deref());
        check("llmBaseURL", &self.llm_base_url, reason, |given| {
            url.is_some_and(|it| it.trim_end_matches('/') == given.trim_end_matches('/'))
        })?;
        check("llmModel", &self.llm_model, reason, |given| {
            given == name || name.split_once(':').is_some_and(|it| it.1 == given)
        })
    }

    pub fn check_database(&self, location: &str) -> Result<(), ApiError> {
        let reason = "only registered sources are asked, and `source` chooses among them";
        let url = Url::parse(location).ok().filter(|it| it.scheme() == "postgres");
        let part = |of: fn(&Url) -> String| {
            url.as_ref().map(|it| percent_decode_str(&of(it)).decode_utf8_lossy().into_owned())
        };
        let host = part(|it| it.host_str().unwrap_or_default().replace(['[', ']'], ""));
        let port = part(|it| it.port().unwrap_or(5432).to_string());
        let database = part(|it| it.path().trim_start_matches('/').to_owned());
        let user = part(|it| it.username().to_owned());
        for (name, given, own) in [
            ("postgreHost", &self.postgre_host, host),
            ("postgrePort", &self.postgre_port, port),
            ("postgreDBName", &self.postgre_database, database),
            ("postgreUser", &self.postgre_user, user),
        ] {
            check(name, given, reason, |it| Some(it) == own.as_deref())?;
        }
        Ok(())
    }
}

/// Whether an error's `param` is one of these.
pub fn is_parameter(name: &str) -> bool {
    name == "source" || name.starts_with("llm") || name.starts_with("postgre")
}

fn check(
    name: &str,
    given: &Option<String>,
    reason: &str,
    is_own: impl Fn(&str) -> bool,
) -> Result<(), ApiError> {
    if given.as_deref().is_none_or(|it| it.is_empty() || is_own(it)) {
        return Ok(());
    }
    let error = ApiError::invalid(format!("{name} is refused: {reason}. Leave it out"));
    Err(ApiError { code: "refused_parameter", ..error.about(name) })
}
