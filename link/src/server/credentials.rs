//! The endpoint's token and certificate, which may be replaced while it runs.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use keelwatch_settings::{Located, SettingsError};
use tokio::sync::watch;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::Settings;
use crate::settings::{read_token, unusable};
use crate::token::Token;

const READ_EVERY: Duration = Duration::from_secs(5);

pub struct Credentials {
    pub token: Token,
    pub tls: Option<TlsAcceptor>,
}

/// Where they are read from.
#[derive(Clone)]
pub struct Origin {
    pub settings: Settings,
    /// What messages call the configuration, and its line that asks for the endpoint.
    pub file: String,
    pub line: u64,
}

impl Origin {
    pub fn read(&self) -> Result<Credentials, SettingsError> {
        let Self { settings, file, line } = self;
        let token = read_token(settings.token(file, *line)?, file)?;
        let pair = settings.cert_file.as_ref().zip(settings.key_file.as_ref());
        Ok(Credentials { token, tls: pair.map(|(chain, key)| acceptor(file, chain, key)).transpose()? })
    }

    /// Keeps `current` up to date, for ever. What cannot be used leaves the old values in force.
    pub async fn follow(self, current: watch::Sender<Credentials>) {
        let mut complaint = None;
        loop {
            tokio::time::sleep(READ_EVERY).await;
            let origin = self.clone();
            match tokio::task::spawn_blocking(move || origin.read()).await {
                Ok(Ok(credentials)) => {
                    current.send_replace(credentials);
                    complaint = None;
                }
                Ok(Err(error)) if complaint.as_ref() != Some(&error) => {
                    tracing::warn!("not reloaded, keeping the agents' old token and certificate: {error}");
                    complaint = Some(error);
                }
                _ => {}
            }
        }
    }
}

fn acceptor(
    file: &str,
    chain: &Located<PathBuf>,
    key: &Located<PathBuf>,
) -> Result<TlsAcceptor, SettingsError> {
    let read = |name, path: &Located<PathBuf>| {
        std::fs::read(&path.value).map_err(|why| unusable(file, name, path, why))
    };
    let certificates: Result<Vec<_>, _> =
        CertificateDer::pem_slice_iter(&read("cert_file", chain)?).collect();
    let certificates = certificates.ok().filter(|found| !found.is_empty());
    let certificates =
        certificates.ok_or_else(|| unusable(file, "cert_file", chain, "it holds no PEM certificate"))?;
    // The parser's own error could quote a line of the key.
    let private = PrivateKeyDer::from_pem_slice(&read("key_file", key)?)
        .map_err(|_| unusable(file, "key_file", key, "it holds no unencrypted PEM key"))?;
    let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(certificates, private))
        .map_err(|why| unusable(file, "key_file", key, format!("{why}; it must be the certificate's key")))?;
    Ok(Arc::new(config).into())
}
