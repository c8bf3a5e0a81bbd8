//! The page's files and the API's description, which are compiled in and hold nothing of any cluster.

use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::Value;

use crate::Problem;

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../assets/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "base.css",
    "incident.css",
    "actions.js",
    "api.js",
    "app.js",
    "dom.js",
    "graph.js",
    "history.js",
    "incident.js",
    "keys.js",
    "list.js",
    "silences.js",
    "sources.js",
    "time.js"
];

pub(super) fn router() -> Router {
    let described = Router::new().route("/api/v1/openapi.json", get(async || description().map(Json)));
    FILES.iter().fold(described, |router, &(name, text)| {
        let (path, media_type) = match name.rsplit('.').next() {
            Some("html") => ("/".to_owned(), "text/html; charset=utf-8"),
            Some("css") => (format!("/{name}"), "text/css; charset=utf-8"),
            Some("svg") => (format!("/{name}"), "image/svg+xml"),
            _ => (format!("/{name}"), "text/javascript; charset=utf-8"),
        };
        router.route(&path, get(move || async move { ([(CONTENT_TYPE, media_type)], text) }))
    })
}

pub(super) fn description() -> Result<Value, Problem> {
    keelwatch_settings::parse("openapi.yaml", include_str!("../../openapi.yaml"))
        .map_err(|error| Problem::unavailable(error.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_in_the_folder_is_served_and_none_makes_markup_of_a_string() {
        for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets")).unwrap() {
            let name = file.unwrap().file_name();
            let (_, text) = FILES.iter().find(|(served, _)| name == *served).expect("it is in FILES");
            for sink in ["innerHTML", "outerHTML", "insertAdjacentHTML", "document.write", "eval("] {
                assert!(!text.contains(sink), "{name:?} uses {sink}");
            }
        }
    }
}
