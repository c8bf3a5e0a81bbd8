//! Journals, and the Events that logs hold.

use crate::{events, logs, read};

#[test]
fn every_format_of_the_journal_gives_node_unit_and_message() {
    let texts = [
        "Mar  1 12:00:00 birch kubelet[812]: no luck",
        "мар 01 12:00:00 birch kubelet[812]: no luck",
        "Mar 01 12:00:00.123456 birch hyperkube[812]: no luck",
        "2026-03-01T12:00:00+0100 birch kubelet[812]: no luck",
        "Sun 2026-03-01 12:00:00 UTC birch kubelet[812]: no luck",
        r#"{"__REALTIME_TIMESTAMP":"1772366400000000","_HOSTNAME":"birch","_SYSTEMD_UNIT":"kubelet.service","MESSAGE":"no luck"}"#,
        "root@birch:~# journalctl -u kubelet -o cat\n-- Logs begin at Sun 2026-03-01 --\nno luck",
        "$ ssh ops@birch sudo journalctl --unit=kubelet.service\nkubelet[812]: no luck",
    ];
    for text in texts {
        assert_eq!(logs(&read(text)), ["birch/kubelet.service: no luck"], "{text}");
    }
}

#[test]
fn a_nodes_programs_are_known_by_their_words() {
    let cases = [
        ("E0301 12:00:00.000001     812 kubelet.go:2412] no luck", "kubelet.service"),
        ("[preflight] Running pre-flight checks", "kubeadm"),
        ("2026-03-01 12:00:00,918 - util.py[WARNING]: Failed running runcmd", "cloud-final.service"),
        ("[ 8123.104417] EXT4-fs error (device sda1)", "kernel"),
    ];
    for (line, unit) in cases {
        assert_eq!(logs(&read(line)), [format!("(unnamed)/{unit}: {line}")]);
    }
}

#[test]
fn a_units_state_follows_its_journal_and_a_shortened_line_yields_to_the_whole_one() {
    let text = "× crio.service - Container Runtime\n  Loaded: loaded\n  Active: failed (Result: exit-code)\n\n\
                Mar 01 12:00:00 birch crio[5]: the storage driver over...orted\n\
                $ journalctl -u crio\nMar 01 12:00:00 birch crio[5]: the storage driver overlay is not supported\n";
    let log = "birch/crio.service: the storage driver overlay is not supported | Active: failed (Result: exit-code)";
    assert_eq!(logs(&read(text)), [log]);
}

#[test]
fn a_bare_message_is_an_event_without_a_reason() {
    let message = "0/3 nodes are available: 3 Insufficient cpu.";
    assert_eq!(events(&read(message)), [format!(" /(unnamed) : {message}")]);
    let long =
        "MountVolume.SetUp failed for volume \"data\" : exit status 32\nOutput: access denied by server";
    assert_eq!(events(&read(long)), [format!(" /(unnamed) : {long}")]);
    let named = "Back-off restarting failed container web in pod api_shop(0d1e)";
    assert_eq!(events(&read(named)), [format!("Pod shop/api : {named}")]);
}

#[test]
fn an_event_in_a_log_is_counted_each_time_it_was_written() {
    let line = |second| {
        format!(
            "I0301 12:00:0{second}.000001       1 event.go:281] Event(v1.ObjectReference{{Kind:\"PersistentVolumeClaim\", \
             Namespace:\"shop\", Name:\"data\", UID:\"0d1e\"}}): type: 'Warning' reason: 'ProvisioningFailed' no luck\n"
        )
    };
    let reading = read(line(1) + &line(2));
    assert_eq!(events(&reading), ["PersistentVolumeClaim shop/data ProvisioningFailed: no luck"]);
    assert_eq!(reading.objects[0]["count"], 2);
    let structured = r#"I0301 12:00:01.000001 1 event.go:307] "Event occurred" object="shop/api" kind="Job" type="Warning" reason="FailedCreate" message="no \"luck\"""#;
    assert_eq!(events(&read(structured)), ["Job shop/api FailedCreate: no \"luck\""]);
}

#[test]
fn a_kubelets_complaint_about_a_pod_is_that_pods_event() {
    let line = r#"Mar 01 12:00:00 birch kubelet[8]: E0301 12:00:00.000001 8 pod_workers.go:1298] "Error syncing pod, skipping" err="failed to \"StartContainer\" for \"web\" with CreateContainerConfigError: \"secret \\\"keys\\\" not found\"" pod="shop/api""#;
    assert_eq!(events(&read(line)), ["Pod shop/api Failed: Error: secret \"keys\" not found"]);
}
