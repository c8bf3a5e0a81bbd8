//! Finding the cluster and its credentials.

use std::env;
use std::error::Error;
use std::time::Duration;

use keelwatch_model::{ObjectRef, kind};
use keelwatch_settings::did_you_mean;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use tokio::sync::watch;

use super::api::explain;
use crate::{Redactor, Settings};

/// A credential plugin may wait for a person to sign in.
const PLUGIN_DEADLINE: Duration = Duration::from_secs(120);

/// A mistake that no retry can mend. An unreachable cluster is not one.
#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    #[error(
        "cannot read the kubeconfig: {0}; point KUBECONFIG or `ingest.kubeconfig` at one, or run in a pod"
    )]
    Kubeconfig(String),
    #[error("cannot use the pod's service account: {0}; check that its token is mounted")]
    ServiceAccount(String),
    #[error(
        "the kubeconfig has no current context; set `ingest.context` or run `kubectl config use-context`"
    )]
    NoContext,
    #[error("the kubeconfig has no context `{name}`; {suggestion}")]
    UnknownContext { name: String, suggestion: String },
    #[error(
        "cannot use the kubeconfig's context `{name}`: {reason}; check that `kubectl get pods` works with it"
    )]
    Context { name: String, reason: String },
    #[error("cannot set up a client for {address}: {reason}; check its certificates and credential plugin")]
    Client { address: String, reason: String },
}

/// A cluster that is configured, though not necessarily reachable.
#[derive(Clone)]
pub struct Cluster {
    pub(super) client: Client,
    pub(super) own_pod: Option<ObjectRef>,
    /// Kept current by the link while this replica leads, and by the election while it stands by.
    pub(super) answers: watch::Sender<bool>,
    address: String,
    context: Option<String>,
}

impl Cluster {
    /// Reads the kubeconfig or the pod's service account. It makes no call to the cluster.
    pub async fn connect(settings: &Settings) -> Result<Self, ConnectError> {
        let (mut config, context) = configuration(settings).await?;
        // kube would otherwise retry a 503 for minutes, unseen.
        config.default_retry = false;
        let address = config.cluster_url.to_string();
        let address = Redactor::default().redact(address.trim_end_matches('/')).into_owned();
        let failed = |reason| ConnectError::Client { address: address.clone(), reason };
        // Building a client runs the credential plugin, which blocks.
        let building =
            tokio::task::spawn_blocking(|| Client::try_from(config).map_err(|error| reason(&error)));
        let client = tokio::time::timeout(PLUGIN_DEADLINE, building)
            .await
            .map_err(|_| failed("the credential plugin did not finish".to_owned()))?
            .map_err(|error| failed(reason(&error)))?
            .map_err(failed)?;
        Ok(Self { context, ..Self::from_client(client, &address) })
    }

    /// Finds the mistakes that [`Cluster::connect`] would, short of running a credential plugin.
    pub async fn check(settings: &Settings) -> Result<(), ConnectError> {
        configuration(settings).await.map(drop)
    }

    /// A cluster behind a client made elsewhere. `address` is what messages call it.
    pub fn from_client(client: Client, address: &str) -> Self {
        Self {
            client,
            own_pod: own_pod(),
            answers: watch::Sender::default(),
            address: address.to_owned(),
            context: None,
        }
    }

    /// The kubeconfig's context, which makes a good default name. `None` in a pod.
    pub fn context_name(&self) -> Option<&str> {
        self.context.as_deref()
    }

    pub fn address(&self) -> &str {
        &self.address
    }
}

async fn configuration(settings: &Settings) -> Result<(Config, Option<String>), ConnectError> {
    let chosen = settings.kubeconfig.is_some()
        || settings.context.is_some()
        || env::var_os("KUBECONFIG").is_some_and(|path| !path.is_empty());
    let kubeconfig = match settings.kubeconfig.as_ref().map_or_else(Kubeconfig::read, Kubeconfig::read_from) {
        Ok(kubeconfig) => kubeconfig,
        Err(_) if !chosen && env::var_os("KUBERNETES_SERVICE_HOST").is_some() => {
            let config = Config::incluster().map_err(|error| ConnectError::ServiceAccount(reason(&error)))?;
            return Ok((config, None));
        }
        Err(error) => return Err(ConnectError::Kubeconfig(reason(&error))),
    };
    let name = settings.context.as_ref().or(kubeconfig.current_context.as_ref());
    let name = name.filter(|name| !name.is_empty()).ok_or(ConnectError::NoContext)?.clone();
    if !kubeconfig.contexts.iter().any(|context| context.name == name) {
        let suggestion = did_you_mean(&name, kubeconfig.contexts.iter().map(|context| context.name.as_str()));
        return Err(ConnectError::UnknownContext { name, suggestion });
    }
    let options = KubeConfigOptions { context: Some(name.clone()), ..KubeConfigOptions::default() };
    match Config::from_custom_kubeconfig(kubeconfig, &options).await {
        Ok(config) => Ok((config, Some(name))),
        Err(error) => Err(ConnectError::Context { name, reason: reason(&error) }),
    }
}

/// Only the first line: a YAML error goes on to quote the file, tokens and all.
fn reason(error: &dyn Error) -> String {
    explain(error).lines().next().unwrap_or_default().to_owned()
}

pub(crate) fn own_pod() -> Option<ObjectRef> {
    let mounted = || std::fs::read_to_string("/var/run/secrets/kubernetes.io/serviceaccount/namespace").ok();
    let namespace = env::var("POD_NAMESPACE").ok().or_else(mounted)?;
    let name = env::var("POD_NAME").or_else(|_| env::var("HOSTNAME")).ok()?;
    Some(ObjectRef::new(kind::POD, namespace.trim(), name))
}
