//! The headers of a record.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rdkafka::Message;
use rdkafka::message::{BorrowedMessage, Header, Headers, OwnedHeaders};

use crate::backend::{Outgoing, Traceparent};

const TRACEPARENT: &str = "traceparent";

pub fn write(record: &Outgoing) -> Option<OwnedHeaders> {
    let own = record.headers.iter().map(|(key, value)| (*key, value.as_str()));
    let all = own.chain(record.traceparent.as_deref().map(|value| (TRACEPARENT, value)));
    all.fold(None, |headers: Option<OwnedHeaders>, (key, value)| {
        Some(headers.unwrap_or_default().insert(Header { key, value: Some(value) }))
    })
}

pub fn find<'a>(message: &'a BorrowedMessage<'_>, name: &str) -> Option<&'a [u8]> {
    let mut headers = message.headers()?.iter();
    // rdkafka panics on a name that is not UTF-8, and another program's record must not stop the stage.
    catch_unwind(AssertUnwindSafe(|| headers.find(|header| header.key == name))).ok()??.value
}

pub fn traceparent(message: &BorrowedMessage<'_>) -> Traceparent {
    str::from_utf8(find(message, TRACEPARENT)?).ok().map(Into::into)
}
