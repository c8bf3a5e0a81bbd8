//! The parsers, on bytes.

use keelwatch_ingest::node::parse::{self, Stream};

fn entry(fields: &[u8]) -> Vec<u8> {
    [b"__CURSOR=c\n__REALTIME_TIMESTAMP=1000001\n", fields, b"\n"].concat()
}

#[test]
fn a_cri_line_has_a_time_in_any_zone_a_stream_and_tags() {
    let line = parse::cri_line(b"2026-03-01T13:00:00.5+01:00 stderr P:x  two spaces").unwrap();
    assert_eq!(line.at.to_string(), "2026-03-01T12:00:00.5Z");
    assert_eq!((line.stream, line.partial, &*line.bytes), (Stream::Stderr, true, &b" two spaces"[..]));
    for bad in ["", "x stdout F a", "2026-03-01T12:00:00Z stdin F a", "2026-03-01T12:00:00Z stdout Fine"] {
        assert_eq!(parse::cri_line(bad.as_bytes()), None, "{bad}");
    }
}

#[test]
fn a_docker_line_is_unescaped_and_may_hold_invalid_text() {
    let json =
        b"{\"log\":\"\\u003ca\xff\\n\",\"stream\":\"stdout\",\"attrs\":{},\"time\":\"2026-03-01T12:00:00Z\"}";
    let line = parse::docker_line(json).unwrap();
    assert_eq!((line.partial, &*line.bytes), (false, "<a\u{fffd}".as_bytes()));
    assert_eq!(parse::docker_line(&json[..30]), None);
}

#[test]
fn a_path_names_a_run_and_a_static_pods_hash_is_no_uid() {
    let run = parse::pod_path(b"shop_web-1.x_0f8f-11/app/12.log").unwrap();
    assert_eq!((&*run.namespace, &*run.pod, &*run.container, run.restart), ("shop", "web-1.x", "app", 12));
    assert_eq!(run.uid.as_deref(), Some("0f8f-11"));
    let mirrored = parse::pod_path(b"kube-system_etcd-a_0123456789abcdef0123456789abcdef/etcd/0.log");
    assert_eq!(mirrored.unwrap().uid, None);
    for bad in [
        "a_b/c/0.log",
        "a_b_c_d/e/0.log",
        "a__c/d/0.log",
        "a_b_c/../0.log",
        "a_b_c/d/x.log",
        "a_b c_d/e/0.log",
    ] {
        assert_eq!(parse::pod_path(bad.as_bytes()), None, "{bad}");
    }
}

#[test]
fn cloud_inits_times_are_read_and_times_without_a_zone_are_not_guessed() {
    for (line, time) in [
        ("2026-03-01 12:00:05,918 - util.py[WARNING]: x", Some("2026-03-01T12:00:05.918Z")),
        ("Cloud-init v. 24.1 finished at Sun, 01 Mar 2026 13:00:22 +0100. Up", Some("2026-03-01T12:00:22Z")),
        ("2026-03-01T12:00:05+0000 [eks-bootstrap] INFO: x", Some("2026-03-01T12:00:05Z")),
        ("2026-03-01 12:00:05 a script's local time", None),
        ("100 packages", None),
    ] {
        assert_eq!(
            parse::cloud_init_line(line.as_bytes()).map(|at| at.to_string()).as_deref(),
            time,
            "{line}"
        );
    }
}

#[test]
fn a_journal_entry_is_filed_under_the_unit_it_is_about() {
    for (fields, unit) in [
        ("_PID=1\n_SYSTEMD_UNIT=init.scope\nUNIT=kubelet.service\n", "kubelet.service"),
        ("_PID=9\n_UID=1000\n_SYSTEMD_UNIT=app.service\nUNIT=kubelet.service\n", "app.service"),
        ("_UID=0\n_SYSTEMD_UNIT=systemd-coredump@1.service\nCOREDUMP_UNIT=crio.service\n", "crio.service"),
        ("_TRANSPORT=kernel\nSYSLOG_IDENTIFIER=x\n", "kernel"),
        ("SYSLOG_IDENTIFIER=cloud-init\n", "cloud-init"),
        ("", "unknown"),
    ] {
        assert_eq!(parse::journal_entry(&entry(fields.as_bytes())).unwrap().0.unit, unit);
    }
}

#[test]
fn a_journal_message_may_be_binary_repeated_or_huge() {
    let binary =
        |value: &[u8]| [b"MESSAGE\n", &(value.len() as u64).to_le_bytes()[..], value, b"\n"].concat();
    let mixed = entry(&[&binary(b"a\n\nUNIT=\xff")[..], b"MESSAGE=b\n"].concat());
    let huge = [binary(&vec![b'\n'; 1 << 20]), format!("MESSAGE={}\n", "x".repeat(1 << 20)).into_bytes()];
    for field in huge {
        let bytes = [entry(&[&field[..], b"_COMM=big\n"].concat()), mixed.clone()].concat();
        let (first, rest) = parse::journal_entry(&bytes).unwrap();
        assert!(first.cut && first.message.len() <= 256 << 10 && first.unit == "big");
        assert_eq!(rest, mixed);
    }
    let (whole, _) = parse::journal_entry(&mixed).unwrap();
    assert_eq!((&*whole.message, whole.at.as_microsecond()), ("a\n\nUNIT=\u{fffd}\nb", 1_000_001));
    assert!((0..mixed.len()).all(|end| parse::journal_entry(&mixed[..end]).is_none()));
}
