//! The page in a real browser, served by a notifier that only stands by.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use keelwatch_model::{Change, Incident, Resolution, Timestamp, wire};
use serde_json::json;

use crate::browser::{Browser, ENTER, TAB};
use crate::process::{Process, Run, keelwatch};
use crate::{folder, output_of, provided};

const NAME: &str = "console";
const TOKEN: &str = "a-token-for-this-test";
const HOSTILE: &str = r#"</pre><img src=x onerror="window.ran=1"><script>window.ran=1</script><a href="javascript:window.ran=1">x</a> &amp;"#;
const ACTIVE: &str = "the notifier is running";

struct Installation(PathBuf);

impl Installation {
    fn replica(&self, listen: &str) -> Process {
        let settings = json!({
            "bus": {"kafka": {"brokers": [provided("KAFKA_PLAINTEXT")], "prefix": NAME}},
            "console": {"listen": listen, "token": TOKEN},
            "notify": {
                "first_day": false,
                "receivers": {"screen": {"terminal": {}}, "node-team": {"terminal": {}}},
                "subscriptions": [{"receivers": ["screen"]}, {"receivers": ["node-team"], "topics": ["node.*"]}],
            },
        });
        let file = self.0.join(format!("{}.yaml", fastrand::u64(..)));
        fs::write(&file, settings.to_string()).expect("the configuration can be written");
        Process::start(keelwatch(["notify", "--config"]).arg(file))
    }

    fn publish(&self, topic: &str, record: &impl wire::Wire) {
        let (file, topic) = (self.0.join("record.json"), format!("{NAME}.{topic}"));
        fs::write(&file, wire::encode(record)).expect("the record can be written");
        output_of(
            Command::new("kcat").args(["-b", &provided("KAFKA_PLAINTEXT"), "-P", "-t", &topic]).arg(file),
        );
    }
}

fn hostile_incident() -> Incident {
    let mut incident: Incident =
        wire::decode(include_bytes!("../../notify/tests/samples/incident.json")).expect("the sample");
    (incident.at, incident.since) = (Timestamp::now(), Timestamp::now());
    incident.cause.evidence[0].text = format!("{HOSTILE} {}", "unbroken".repeat(100));
    for text in [&mut incident.title, &mut incident.advice, &mut incident.chain[1].summary] {
        *text = HOSTILE.into();
    }
    incident
}

fn a_silent_agent() -> keelwatch_model::Command {
    let at = Timestamp::now();
    let agents = [json!({"node": "node-1", "last_heard": at, "silent": true})];
    let sources = json!({"cluster": "prod-eu", "agents": agents, "agents_total": 1, "agents_silent": 1});
    serde_json::from_value(json!({"at": at, "request": {"sources": sources}})).expect("a command")
}

#[test]
fn on_a_standbys_page_an_incident_is_acknowledged_by_keyboard_and_changes_arrive_live() {
    let installation = Installation(folder(NAME));
    let mut first = installation.replica("127.0.0.1:0");
    first.wait_for_log(ACTIVE);
    let mut standby = installation.replica("127.0.0.1:0");
    let (url, browser) = (standby.console(), Browser::start(&installation.0));
    browser.set_width(1400);
    browser.open(&url);
    browser.sees("dialog", "needs its token");
    browser.press(&format!("not-the-token{ENTER}"));
    browser.sees("dialog", "was refused");
    browser.press(&format!("{TOKEN}{ENTER}"));
    browser.sees("#list", "Nothing is open");
    browser.sees("#link", "Live");
    assert!(browser.complaints().iter().all(|complaint| complaint.contains("401")));

    let incident = hostile_incident();
    installation.publish("incidents", &incident);
    browser.sees("#list a", HOSTILE);
    browser.press(&format!("/onerror nowhere{ENTER}"));
    browser.sees("#list", "Nothing matches");
    browser.press(&format!("/onerror{ENTER}"));
    browser.sees("#list a", HOSTILE);
    browser.press("j");
    for place in ["h1", ".quote pre", ".graph .node"] {
        browser.sees(place, HOSTILE);
    }
    browser.sees(".receiver", "Delivered");
    browser.sees(".receiver", "No subscription of this receiver matches");
    assert_eq!(browser.value("document.querySelectorAll('.graph .edge').length"), 3);

    browser.press("a");
    browser.sees("dialog", "Who are you?");
    browser.press(&format!("<b>night-shift{ENTER}"));
    browser.sees(".standing", "Acknowledged by <b>night-shift");
    let mut listing = keelwatch(["incidents", "--console", &first.console()]);
    assert!(
        listing.env("KEELWATCH_CONSOLE_TOKEN", TOKEN).exits_with(0).holds("acknowledged by <b>night-shift")
    );
    browser.press(&format!("s{TAB}{TAB}moving volumes{ENTER}"));
    browser.sees(".standing", "moving volumes");
    browser.press("2");
    browser.sees("#silences", "moving volumes");
    browser.value("document.querySelector('#silences li button').focus()");
    browser.press(ENTER);
    browser.sees("#silences", "No silence is in force");
    installation.publish("commands", &a_silent_agent());
    browser.sees("#banners", "1 node agent of prod-eu is silent");
    browser.press("3");
    browser.sees("#sources li", "Agent on node-1");
    assert!(!standby.log().contains(ACTIVE), "the page was not a standby's");

    browser.set_width(360);
    browser.open(&format!("{url}#/incidents/{}", incident.id));
    browser.sees(".timeline", "Silence ended by <b>night-shift");
    let overflow =
        "[document.documentElement, document.querySelector('#incident')].map((it) => it.scrollWidth > 360)";
    assert_eq!(browser.value(overflow), json!([false, false]));
    assert_eq!(
        browser.value("[window.ran, document.querySelector('main :is(img, script, b)')]"),
        json!([null, null])
    );
    assert_eq!(browser.complaints(), [""; 0]);

    // Nothing is running for a while, and the page finds its way back by itself.
    let logs = [standby.stop("TERM"), first.stop("TERM")];
    browser.sees("#banners", "Not live");
    let resolution = Some(Resolution::Recovered);
    installation
        .publish("incidents", &Incident { revision: 2, change: Change::Resolved, resolution, ..incident });
    let restarted = installation.replica(url.trim_start_matches("http://").trim_end_matches('/'));
    browser.sees(".standing", "Recovered at");
    browser.sees(".timeline", "Acknowledged by <b>night-shift");
    assert!(!restarted.stop("TERM").holds(TOKEN) && logs.iter().all(|log| !log.holds(TOKEN)));
}
