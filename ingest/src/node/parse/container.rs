//! What container runtimes write, and where.

use std::borrow::Cow;

use keelwatch_model::{ContainerRun, Timestamp};
use serde::Deserialize;

use super::rfc3339;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    #[default]
    Stdout,
    Stderr,
}

/// One line of a runtime's file: a line that the container wrote, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fragment<'a> {
    pub at: Timestamp,
    pub stream: Stream,
    /// The stream's next fragment continues it.
    pub partial: bool,
    /// Not yet text: a runtime may split a line in the middle of a character.
    pub bytes: Cow<'a, [u8]>,
}

/// `2026-03-01T12:00:00.123456789Z stdout F text`, without its newline.
pub fn cri_line(line: &[u8]) -> Option<Fragment<'_>> {
    let (time, rest) = word(line);
    let (stream, rest) = word(rest);
    let stream = match stream {
        b"stdout" => Stream::Stdout,
        b"stderr" => Stream::Stderr,
        _ => return None,
    };
    let (tags, bytes) = word(rest);
    let partial = match tags {
        [b'P'] | [b'P', b':', ..] => true,
        [b'F'] | [b'F', b':', ..] => false,
        _ => return None,
    };
    Some(Fragment { at: rfc3339(time)?, stream, partial, bytes: Cow::Borrowed(bytes) })
}

fn word(bytes: &[u8]) -> (&[u8], &[u8]) {
    memchr::memchr(b' ', bytes).map_or((bytes, &[]), |space| (&bytes[..space], &bytes[space + 1..]))
}

/// `{"log":"text\n","stream":"stdout","time":"2026-03-01T12:00:00.123456789Z"}`.
pub fn docker_line(line: &[u8]) -> Option<Fragment<'static>> {
    #[derive(Deserialize)]
    struct Json {
        #[serde(default)]
        log: String,
        #[serde(default)]
        stream: Stream,
        time: Timestamp,
    }
    let json = serde_json::from_slice(line).or_else(|_| serde_json::from_str(&String::from_utf8_lossy(line)));
    let Json { log, stream, time } = json.ok()?;
    let mut bytes = log.into_bytes();
    let partial = bytes.pop_if(|last| *last == b'\n').is_none();
    Some(Fragment { at: time, stream, partial, bytes: Cow::Owned(bytes) })
}

/// `NAMESPACE_POD_UID/CONTAINER/RESTART.log`, a path below the kubelet's log folder.
pub fn pod_path(path: &[u8]) -> Option<ContainerRun> {
    let [folder, container, file] = parts(str::from_utf8(path).ok()?, '/')?;
    let [namespace, pod, uid] = parts(folder, '_')?;
    let is_name = |name: &&str| {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte))
            && !name.starts_with('.')
    };
    let restart = file.strip_suffix(".log")?.parse().ok()?;
    // A static pod's folder has the hash of its manifest, which is not the UID that the API server shows.
    let is_hash = uid.len() == 32 && uid.bytes().all(|byte| byte.is_ascii_hexdigit());
    [namespace, pod, uid, container].iter().all(is_name).then(|| ContainerRun {
        namespace: namespace.to_owned(),
        pod: pod.to_owned(),
        uid: (!is_hash).then(|| uid.to_owned()),
        container: container.to_owned(),
        restart,
    })
}

fn parts(text: &str, separator: char) -> Option<[&str; 3]> {
    let parts: [&str; 3] = text.split(separator).collect::<Vec<_>>().try_into().ok()?;
    (!parts.contains(&"")).then_some(parts)
}
