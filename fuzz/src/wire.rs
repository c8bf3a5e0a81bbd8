//! JSON from other processes: records on the bus, agents' parcels and Slack's button presses.

use std::fmt::Debug;

use keelwatch_link::parcel::Parcel;
use keelwatch_model::wire::{DecodeError, Wire, decode, encode};
use keelwatch_model::{Body, Command, Incident, LogBatch, Loss, Matchers, Record, Request, Signal};
use serde_json::Value;

pub fn check(input: &[u8]) {
    let json: Option<Value> = serde_json::from_slice(input).ok();
    // A log batch's lines follow its JSON.
    let head = serde_json::Deserializer::from_slice(input).into_iter::<Value>().next();
    let version = head.and_then(|head| head.ok()?["version"].as_u64());
    read::<Signal>(input, version);
    read::<LogBatch>(input, version);
    read::<Incident>(input, version);
    read::<Command>(input, version);
    read::<Parcel>(input, version).into_iter().for_each(check_parcel);
    json.iter().for_each(check_presses);
}

fn read<T: Wire + PartialEq + Debug>(input: &[u8], version: Option<u64>) -> Option<T> {
    match decode::<T>(input) {
        Ok(value) => {
            assert!(version <= Some(T::VERSION.into()), "a newer {} was read", T::NAME);
            assert_comes_back(&value);
            Some(value)
        }
        Err(error) => {
            assert!(error.to_string().contains(T::NAME), "{error}");
            assert!(!matches!(error, DecodeError::Newer { found, .. } if found <= T::VERSION), "{error}");
            None
        }
    }
}

/// What one stage has read and writes, the next must read as the same.
pub(crate) fn assert_comes_back<T: Wire + PartialEq + Debug>(value: &T) {
    let bytes = encode(value);
    assert!(T::NAME == LogBatch::NAME || !bytes.contains(&b'\n'), "a record is one line");
    assert_eq!(decode::<T>(&bytes).as_ref().map_err(ToString::to_string), Ok(value));
}

/// An agent speaks only for its cluster, and never as the API source.
fn check_parcel(parcel: Parcel) {
    let (cluster, sender) = (parcel.cluster.clone(), parcel.node.clone());
    for record in parcel.into_records() {
        match record {
            Record::Logs(batch) => assert_eq!(batch.cluster, cluster),
            Record::Signal(signal) => match signal.body {
                Body::AgentHeartbeat { node } | Body::Loss(Loss { node: Some(node), .. }) => {
                    assert_eq!((&signal.cluster, &node), (&cluster, &sender));
                }
                other => panic!("an agent sent {other:?}"),
            },
        }
    }
}

/// A press reaches one incident.
fn check_presses(payload: &Value) {
    let commands = keelwatch_notify::button_commands(payload);
    assert!(commands.len() <= payload["actions"].as_array().map_or(0, Vec::len));
    for command in commands {
        assert_comes_back(&command);
        match command.request {
            Request::Acknowledge { .. } => {}
            Request::Silence(silence) => {
                let one =
                    Matchers { incidents: silence.matchers.incidents[..1].to_vec(), ..Matchers::default() };
                assert!(silence.matchers == one && silence.until >= command.at, "{silence:?}");
            }
            other => panic!("a button asked for {other:?}"),
        }
    }
}
