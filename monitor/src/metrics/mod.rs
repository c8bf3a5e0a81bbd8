//! The process's metrics, and `/metrics`.
//!
//! A metric appears with its first use, so a service shows only those of the stages that it runs.

mod catalogue;
mod held;

use std::sync::{Arc, Mutex, PoisonError, Weak};

use axum::Router;
use axum::http::{StatusCode, header};
use axum::routing::get;
use prometheus::{TEXT_FORMAT, TextEncoder};

pub use catalogue::*;
pub use held::Held;

type Refresh = dyn Fn() + Send + Sync;

/// Locked for a whole scrape, so that none sees another's refresh half done.
static REFRESHES: Mutex<Vec<Weak<Refresh>>> = Mutex::new(Vec::new());

/// Keeps a function registered with [`before_scrape`].
pub struct Refreshing {
    _refresh: Arc<Refresh>,
}

/// For gauges that would cost something to keep current. `refresh` must not wait.
#[must_use]
pub fn before_scrape(refresh: impl Fn() + Send + Sync + 'static) -> Refreshing {
    let refresh: Arc<Refresh> = Arc::new(refresh);
    REFRESHES.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::downgrade(&refresh));
    Refreshing { _refresh: refresh }
}

/// Everything, in Prometheus's text format.
pub fn render() -> Result<String, prometheus::Error> {
    let mut refreshes = REFRESHES.lock().unwrap_or_else(PoisonError::into_inner);
    refreshes.retain(|refresh| refresh.upgrade().inspect(|refresh| refresh()).is_some());
    TextEncoder::new().encode_to_string(&prometheus::gather())
}

/// `/metrics`.
pub fn router() -> Router {
    let scrape = async || match render() {
        Ok(text) => Ok(([(header::CONTENT_TYPE, format!("{TEXT_FORMAT}; charset=utf-8"))], text)),
        Err(error) => Err((StatusCode::INTERNAL_SERVER_ERROR, error.to_string())),
    };
    Router::new().route("/metrics", get(scrape))
}
