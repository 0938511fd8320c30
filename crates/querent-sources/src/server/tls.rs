//! `sslmode` and its certificates, with libpq's meanings on every engine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use super::Address;
use crate::SourceError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SslMode {
    Disable,
    /// Encrypted if the server can, with no check of who it is.
    Prefer,
    Require,
    /// The certificate must come from a trusted authority.
    VerifyCa,
    /// It must also name the host.
    VerifyFull,
}

#[derive(Clone, Debug)]
pub struct TlsSettings {
    pub mode: SslMode,
    /// The system's authorities when absent.
    pub root_certificate: Option<PathBuf>,
    /// The client's certificate and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

impl TlsSettings {
    /// Takes libpq's parameters, or MySQL's spellings of them.
    pub fn take_from(address: &mut Address) -> Result<Self, SourceError> {
        let mut take =
            |names: [&str; 2]| names.map(|it| address.take(it)).into_iter().flatten().last();
        let mode = take(["sslmode", "ssl_mode"]).map(|it| it.to_lowercase().replace('_', "-"));
        let root = take(["sslrootcert", "ssl_ca"]);
        let identity = match (take(["sslcert", "ssl_cert"]), take(["sslkey", "ssl_key"])) {
            (Some(certificate), Some(key)) => Some((certificate.into(), key.into())),
            (None, None) => None,
            _ => return Err(SourceError::Url("give both sslcert and sslkey, or neither".into())),
        };
        let trusts_system = root.as_deref() == Some("system");
        let mode = match mode.as_deref() {
            Some("disable" | "disabled") => SslMode::Disable,
            None if trusts_system => SslMode::VerifyFull,
            None | Some("allow" | "prefer" | "preferred") => SslMode::Prefer,
            Some("require" | "required") if root.is_none() => SslMode::Require,
            Some("require" | "required" | "verify-ca") => SslMode::VerifyCa,
            Some("verify-full" | "verify-identity") => SslMode::VerifyFull,
            Some(_) => {
                let modes = "disable, allow, prefer, require, verify-ca or verify-full";
                return Err(SourceError::Url(format!("sslmode must be {modes}")));
            }
        };
        let root_certificate = root.filter(|_| !trusts_system).map(Into::into);
        Ok(Self { mode, root_certificate, identity })
    }

    /// The authorities to trust. None are read for a mode that checks nothing.
    pub(crate) fn roots(&self) -> Result<Vec<CertificateDer<'static>>, SourceError> {
        match &self.root_certificate {
            _ if self.mode < SslMode::VerifyCa => Ok(Vec::new()),
            Some(path) => certificates(path),
            None => Ok(rustls_native_certs::load_native_certs().certs),
        }
    }

    pub(crate) fn client_config(&self) -> Result<ClientConfig, SourceError> {
        let provider = Arc::new(crypto::aws_lc_rs::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let builder =
            ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder = builder.map_err(SourceError::driver)?;
        let (trusted, mut roots) = (self.roots()?, RootCertStore::empty());
        roots.add_parsable_certificates(trusted.iter().cloned());
        let verifier = Arc::new(Verifier { mode: self.mode, trusted, roots, algorithms });
        let builder = builder.dangerous().with_custom_certificate_verifier(verifier);
        let Some((certificate, key)) = &self.identity else {
            return Ok(builder.with_no_client_auth());
        };
        let secret = PrivateKeyDer::from_pem_file(key)
            .map_err(|error| SourceError::unreadable(key, error))?;
        builder
            .with_client_auth_cert(certificates(certificate)?, secret)
            .map_err(|error| SourceError::unreadable(key, error))
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, SourceError> {
    let read = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    Some(read.map_err(|error| SourceError::unreadable(path, error))?)
        .filter(|it| !it.is_empty())
        .ok_or_else(|| SourceError::unreadable(path, "it holds no PEM certificate"))
}

/// rustls checks everything or, on request, nothing. The modes in between are built here.
#[derive(Debug)]
struct Verifier {
    mode: SslMode,
    trusted: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.mode >= SslMode::VerifyCa {
            let parsed = ParsedCertificate::try_from(certificate)?;
            // A self-signed certificate that is given as its own authority has no chain to check.
            if !self.trusted.contains(certificate) {
                let algorithms = self.algorithms.all;
                verify_server_cert_signed_by_trust_anchor(
                    &parsed, &self.roots, intermediates, now, algorithms,
                )?;
            }
            if self.mode == SslMode::VerifyFull {
                verify_server_name(&parsed, host)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self.mode >= SslMode::VerifyCa {
            true => {
                crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
            }
            false => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self.mode >= SslMode::VerifyCa {
            true => {
                crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
            }
            false => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
