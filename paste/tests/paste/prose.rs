//! What people write around output.

use crate::{events, logs, read};

#[test]
fn prose_and_configuration_alone_hold_nothing() {
    let texts = [
        "My pods fail with connection refused, and I cannot tell why.\nThe error is a timeout: nothing else.\n",
        "Le déploiement échoue: permission denied partout\n",
        "```yaml\nlivenessProbe:\n  timeoutSeconds: 1\n  failureThreshold: 3\n# fails without this\ndebug: true\n```\n",
        "name,amount\nrent,900\n",
        "",
    ];
    for text in texts {
        assert!(read(text).is_empty(), "{text}: {:?}", read(text));
    }
}

#[test]
fn a_quoted_error_counts() {
    let message = "listen tcp :80: bind: address already in use";
    for text in [
        format!("My pod stops with `{message}` every time."),
        format!("Wir sehen nur \"{message}\" im Log."),
        format!("启动时报错：{message}"),
    ] {
        assert_eq!(logs(&read(&text)), [format!("/(unnamed)/: {message}")], "{text}");
    }
    let event = "Failed to pull image \"web:9\": not found";
    assert_eq!(events(&read(format!("All I get is `{event}`. Why?"))), [format!(" /(unnamed) : {event}")]);
}

#[test]
fn a_programs_own_sentences_stay_in_its_log() {
    let log = "2026-03-01 12:00:00 ERROR startup\n\nDescription:\n\nThe server failed to start. Its port was in use.\n";
    for text in [log.to_owned(), format!("$ kubectl logs api\n{log}")] {
        let logs = logs(&read(&text));
        assert!(logs.len() == 1 && logs[0].ends_with("Its port was in use."), "{logs:?}");
    }
}

#[test]
fn a_line_set_in_bold_stays_in_its_log() {
    let logs = logs(&read("$ kubectl logs api\nstarting\n**open /etc/api: permission denied**\n"));
    assert!(logs.len() == 1 && logs[0].ends_with("starting | open /etc/api: permission denied"), "{logs:?}");
}
