//! Where traces go, and with which headers. Secrets come from the environment alone.

use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use url::Url;

const TRACES_PATH: &str = "/v1/traces";
const LANGFUSE_PATH: &str = "/api/public/otel/v1/traces";

pub(super) struct Endpoint {
    pub url: Url,
    pub headers: HeaderMap,
    /// The attributes that describe this process.
    pub resource: Vec<(String, String)>,
}

impl Endpoint {
    /// No error repeats a value, since any may be a secret.
    pub fn of(
        given: Option<&str>,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>, String> {
        let is_off =
            variable("OTEL_SDK_DISABLED").is_some_and(|it| it.eq_ignore_ascii_case("true"));
        let named = |name: &'static str| variable(name).filter(|_| !is_off).map(|it| (name, it));
        let url = match (given, named("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")) {
            (Some("off"), _) => return Ok(None),
            (Some(text), _) => under(parsed("--otlp-endpoint", text)?),
            (None, Some((name, text))) => parsed(name, &text)?,
            (None, None) => match named("OTEL_EXPORTER_OTLP_ENDPOINT") {
                Some((name, text)) => under(parsed(name, &text)?),
                None => return Ok(None),
            },
        };

        let mut headers = HeaderMap::new();
        let mut add = |source: &str, name: &str, value: &str| {
            let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
            let (name, mut value) = header.ok_or_else(|| malformed(source))?;
            value.set_sensitive(true);
            headers.insert(name, value);
            Ok::<_, String>(())
        };
        // Langfuse's keys may be set for another program, and must reach no other receiver.
        if url.path().ends_with(LANGFUSE_PATH) {
            // Without it, a trace takes minutes to show.
            add("", "x-langfuse-ingestion-version", "4")?;
            let keys = variable("LANGFUSE_PUBLIC_KEY").zip(variable("LANGFUSE_SECRET_KEY"));
            if let Some((public, secret)) = keys {
                let login = BASE64_STANDARD.encode(format!("{}:{}", public.trim(), secret.trim()));
                add("", "authorization", &format!("Basic {login}"))?;
            }
        }
        for source in ["OTEL_EXPORTER_OTLP_HEADERS", "OTEL_EXPORTER_OTLP_TRACES_HEADERS"] {
            for (name, value) in pairs(source, variable(source))? {
                add(source, &name, &value)?;
            }
        }
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/x-protobuf"));

        let mut resource = vec![
            ("service.name".to_owned(), "querent".to_owned()),
            ("service.version".to_owned(), env!("CARGO_PKG_VERSION").to_owned()),
        ];
        let given = pairs("OTEL_RESOURCE_ATTRIBUTES", variable("OTEL_RESOURCE_ATTRIBUTES"))?;
        let service = variable("OTEL_SERVICE_NAME").map(|it| ("service.name".to_owned(), it));
        for attribute in given.into_iter().chain(service) {
            resource.retain(|it| it.0 != attribute.0);
            resource.push(attribute);
        }
        Ok(Some(Self { url, headers, resource }))
    }
}

fn parsed(source: &str, text: &str) -> Result<Url, String> {
    let url = Url::parse(text.trim()).ok().filter(|it| matches!(it.scheme(), "http" | "https"));
    match url {
        Some(url) if url.username().is_empty() && url.password().is_none() => Ok(url),
        Some(_) => Err(format!("{source} holds a login. Put that in OTEL_EXPORTER_OTLP_HEADERS")),
        None => Err(format!("{source} is not a URL. Give one such as http://127.0.0.1:4318")),
    }
}

fn under(mut base: Url) -> Url {
    let path = base.path().trim_end_matches('/');
    let path = format!("{}{TRACES_PATH}", path.strip_suffix(TRACES_PATH).unwrap_or(path));
    base.set_path(&path);
    base
}

fn pairs(source: &str, list: Option<String>) -> Result<Vec<(String, String)>, String> {
    let pair = |item: &str| {
        let (name, value) = item.split_once('=').ok_or_else(|| malformed(source))?;
        let value = percent_decode_str(value.trim()).decode_utf8_lossy().into_owned();
        Ok((name.trim().to_owned(), value))
    };
    list.unwrap_or_default().split(',').filter(|it| !it.trim().is_empty()).map(pair).collect()
}

fn malformed(source: &str) -> String {
    format!("{source} is malformed. Write it as name=value,name=value")
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEYS: [(&str, &str); 2] = [("LANGFUSE_PUBLIC_KEY", "pk"), ("LANGFUSE_SECRET_KEY", "sk")];

    fn of(given: Option<&str>, variables: &[(&str, &str)]) -> Result<Option<Endpoint>, String> {
        Endpoint::of(given, |name| Some(variables.iter().find(|it| it.0 == name)?.1.to_owned()))
    }

    #[test]
    fn only_a_named_endpoint_gets_traces_and_only_langfuse_gets_its_keys() {
        assert!(of(None, &KEYS).unwrap().is_none());
        let other = of(Some("http://collector/v1/traces/"), &KEYS).unwrap().unwrap();
        assert_eq!(other.url.as_str(), "http://collector/v1/traces");
        assert!(!other.headers.contains_key("authorization"));

        let base = ("OTEL_EXPORTER_OTLP_ENDPOINT", "http://collector/a/");
        assert_eq!(of(None, &[base]).unwrap().unwrap().url.path(), "/a/v1/traces");
        let exact = ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "http://collector/b");
        assert_eq!(of(None, &[base, exact]).unwrap().unwrap().url.path(), "/b");
        assert!(of(Some("off"), &[base]).unwrap().is_none());
        assert!(of(None, &[base, ("OTEL_SDK_DISABLED", "true")]).unwrap().is_none());
    }

    #[test]
    fn a_faulty_setting_is_named_and_not_repeated() {
        let headers = "OTEL_EXPORTER_OTLP_HEADERS";
        for (url, list, named) in [
            ("collector:4318", "", "--otlp-endpoint"),
            ("http://ann:hunter2@collector", "", "--otlp-endpoint"),
            ("http://collector", "Bearer hunter2", headers),
            ("http://collector", "key=hunter2%0A", headers),
        ] {
            let error = of(Some(url), &[(headers, list)]).err().unwrap();
            assert!(error.starts_with(named) && !error.contains("hunter2"), "{error}");
        }
    }
}
