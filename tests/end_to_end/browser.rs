//! Headless Chromium, driven through ChromeDriver with the few WebDriver calls that the tests need.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::output_of;
use crate::process::{PATIENCE, Process, wait_for};

pub const ENTER: &str = "\u{e007}";
pub const TAB: &str = "\u{e004}";

pub struct Browser {
    runtime: Runtime,
    http: reqwest::Client,
    session: String,
    _driver: Process,
}

impl Browser {
    /// `folder` gets the browser's profile.
    pub fn start(folder: &Path) -> Self {
        let mut driver = Command::new("sh");
        let driver =
            Process::start(driver.args(["-c", "exec chromedriver --port=0 >&2"]).stdin(Stdio::null()));
        let port: u16 = wait_for("ChromeDriver", PATIENCE, || {
            driver.log().split_once("successfully on port ")?.1.split_once('.')?.0.parse().ok()
        });
        let profile = format!("--user-data-dir={}", folder.join("profile").display());
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--no-proxy-server",
            &profile,
        ];
        flags.extend(["--disable-background-networking", "--disable-component-update", "--disable-sync"]);
        // Chromium's sandbox does not work for root.
        flags.extend((output_of(Command::new("id").arg("-u")).trim() == "0").then_some("--no-sandbox"));
        let wanted = json!({"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "ALL"}});
        let mut browser = Self {
            runtime: Runtime::new().expect("a runtime"),
            http: reqwest::Client::builder().no_proxy().timeout(PATIENCE).build().expect("a client"),
            session: format!("http://127.0.0.1:{port}/session"),
            _driver: driver,
        };
        let session = browser.call("", &json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session += &format!("/{}", session["sessionId"].as_str().expect("a session"));
        browser
    }

    fn call(&self, path: &str, body: &Value) -> Value {
        let request = self.http.post(format!("{}{path}", self.session)).json(body);
        let answer = self.runtime.block_on(async { request.send().await?.json::<Value>().await });
        let value = answer.expect("ChromeDriver answers")["value"].take();
        assert!(value.get("error").is_none(), "{path}: {value}");
        value
    }

    pub fn open(&self, url: &str) {
        self.call("/url", &json!({"url": url}));
    }

    pub fn set_width(&self, width: u32) {
        let params = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 600});
        self.call(
            "/goog/cdp/execute",
            &json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": params}),
        );
    }

    /// Presses each key in turn, wherever the focus is.
    pub fn press(&self, keys: &str) {
        let strokes =
            keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        let keyboard = json!({"type": "key", "id": "keyboard", "actions": strokes.collect::<Vec<_>>()});
        self.call("/actions", &json!({"actions": [keyboard]}));
    }

    pub fn value(&self, expression: &str) -> Value {
        self.call("/execute/sync", &json!({"script": format!("return {expression}"), "args": []}))
    }

    /// Waits until something visible that matches `selector` has the text.
    #[track_caller]
    pub fn sees(&self, selector: &str, text: &str) {
        let (selector, text) = (json!(selector), json!(text));
        let is_there = format!(
            "[...document.querySelectorAll({selector})].some((it) => it.checkVisibility() && it.innerText.includes({text}))"
        );
        wait_for(&format!("{text} in {selector}"), PATIENCE, || {
            (self.value(&is_there) == true).then_some(())
        });
    }

    /// What the page has logged since the last call: exceptions, failed requests and breaches of its policy.
    pub fn complaints(&self) -> Vec<String> {
        let log = self.call("/se/log", &json!({"type": "browser"}));
        let severe = log.as_array().into_iter().flatten().filter(|entry| entry["level"] == "SEVERE");
        severe.map(|entry| entry["message"].to_string()).collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let quit = self.http.delete(&self.session).timeout(Duration::from_secs(20));
        let _ = self.runtime.block_on(async { quit.send().await });
    }
}
