//! A private certificate authority, and TLS in front of any other stand-in.

use std::sync::{Arc, Mutex};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;

use crate::server::{Server, lock};

/// Its one certificate is for `127.0.0.1` and [`PrivateCa::ALIAS`], and not for `localhost`.
pub struct PrivateCa {
    pem: String,
    identity: (String, String),
    acceptor: TlsAcceptor,
    fronts: Mutex<Vec<Server>>,
}

impl PrivateCa {
    /// Another way to reach loopback. It needs no resolver, and clients do not exempt it from proxies.
    pub const ALIAS: &str = "0.0.0.0";

    pub fn generate() -> Self {
        Self::try_generate().expect("certificates can be made")
    }

    fn try_generate() -> Result<Self, Box<dyn std::error::Error>> {
        let mut root = CertificateParams::default();
        root.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        root.distinguished_name.push(DnType::CommonName, "stand-in authority");
        let (root, key) = (CertifiedIssuer::self_signed(root, KeyPair::generate()?)?, KeyPair::generate()?);
        let leaf =
            CertificateParams::new(["127.0.0.1".into(), Self::ALIAS.into()])?.signed_by(&key, &root)?;
        let identity = (leaf.pem(), key.serialize_pem());
        let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![leaf.into()], PrivateKeyDer::Pkcs8(key.serialize_der().into()))?;
        Ok(Self { pem: root.pem(), identity, acceptor: Arc::new(config).into(), fronts: Mutex::default() })
    }

    /// The authority's certificate.
    pub fn pem(&self) -> &str {
        &self.pem
    }

    /// The one certificate and its key, in PEM, for a server that is not a stand-in.
    pub fn identity(&self) -> (&str, &str) {
        (&self.identity.0, &self.identity.1)
    }

    /// Gives a port that takes TLS and passes the plain bytes to `port`.
    pub async fn front(&self, port: u16) -> u16 {
        let acceptor = self.acceptor.clone();
        let server = Server::each(move |stream| {
            let handshake = acceptor.accept(stream);
            async move {
                let mut client = handshake.await?;
                let mut server = TcpStream::connect(("127.0.0.1", port)).await?;
                tokio::io::copy_bidirectional(&mut client, &mut server).await.map(drop)
            }
        });
        let server = server.await;
        let port = server.address.port();
        lock(&self.fronts).push(server);
        port
    }

    /// The `https` or `wss` form of a stand-in's URL.
    pub async fn secure(&self, url: &str) -> String {
        let (scheme, rest) = url.split_once("://").expect("a URL");
        let (login, rest) = rest.split_once("127.0.0.1:").expect("a stand-in's URL");
        let (port, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        format!("{scheme}s://{login}127.0.0.1:{}{path}", self.front(port.parse().expect("a port")).await)
    }
}
