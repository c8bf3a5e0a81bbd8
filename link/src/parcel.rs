//! The body of a request. It has no way to express an object, an API heartbeat or a tick.

use std::mem::take;

use keelwatch_model::text::cut_middle;
use keelwatch_model::wire::Wire;
use keelwatch_model::{
    Body, ContainerRun, LineRef, LogBatch, LogLine, LogOrigin, Loss, LossReason, Record, Signal, Timestamp,
};
use serde::{Deserialize, Serialize};

/// The most bytes that the endpoint reads of one request.
pub const LARGEST_BODY: usize = 4 << 20;
/// The most that a parcel's items weigh together. JSON makes at most six bytes of one, so it always fits.
const HEAVIEST: usize = LARGEST_BODY / 8;
/// In characters. It is what an agent keeps of a line.
const LONGEST_LINE: usize = 8192;
/// In bytes.
pub(crate) const LONGEST_NAME: usize = 253;
/// What the keys, times and names around a text weigh.
const LINE_WEIGHT: usize = 64;
const ITEM_WEIGHT: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parcel {
    pub cluster: String,
    pub node: String,
    /// With none, the parcel only asks whether records would be taken.
    pub items: Vec<Item>,
}

impl Wire for Parcel {
    const NAME: &'static str = "node agent's parcel";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Item {
    Logs {
        origin: LogOrigin,
        lines: Vec<LogLine>,
    },
    AgentHeartbeat {
        at: Timestamp,
    },
    Loss {
        at: Timestamp,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        origin: Option<LogOrigin>,
        reason: LossReason,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        lines: Option<u64>,
    },
}

impl Item {
    fn origin_names(&mut self) -> Vec<&mut String> {
        match self {
            Self::Logs { origin, .. } | Self::Loss { origin: Some(origin), .. } => match origin {
                LogOrigin::Container(ContainerRun { namespace, pod, uid, container, restart: _ }) => {
                    [namespace, pod, container].into_iter().chain(uid.as_mut()).collect()
                }
                LogOrigin::Journal { node, unit } => vec![node, unit],
            },
            Self::AgentHeartbeat { .. } | Self::Loss { origin: None, .. } => Vec::new(),
        }
    }
}

pub(crate) fn is_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME && !name.contains(char::is_control)
}

impl Parcel {
    pub(crate) fn has_sound_origins(&mut self) -> bool {
        self.items.iter_mut().flat_map(Item::origin_names).all(|name| is_name(name))
    }

    pub fn into_records(self) -> Vec<Record> {
        let Self { cluster, node, items } = self;
        let signal = |at, body| Record::Signal(Signal { cluster: cluster.clone(), at, body });
        let record = |item| match item {
            Item::Logs { origin, mut lines } => {
                for line in lines.iter_mut().filter(|line| line.text.len() > LONGEST_LINE) {
                    line.text = cut_middle(&line.text, LONGEST_LINE).into_owned();
                }
                Record::Logs(LogBatch { cluster: cluster.clone(), origin, lines: lines.into() })
            }
            Item::AgentHeartbeat { at } => signal(at, Body::AgentHeartbeat { node: node.clone() }),
            Item::Loss { at, origin, reason, lines } => {
                signal(at, Body::Loss(Loss { node: Some(node.clone()), origin, reason, lines }))
            }
        };
        items.into_iter().map(record).collect()
    }
}

/// The items of each parcel that `records` need, or `None` if one of them is not an agent's to send.
pub(crate) fn pack(records: &[Record]) -> Option<Vec<Vec<Item>>> {
    let mut packer = Packer::default();
    for record in records {
        match record {
            Record::Logs(batch) => packer.add_logs(batch),
            &Record::Signal(Signal { at, body: Body::AgentHeartbeat { .. }, .. }) => {
                packer.add(Item::AgentHeartbeat { at }, 0);
            }
            &Record::Signal(Signal {
                at, body: Body::Loss(Loss { ref origin, reason, lines, .. }), ..
            }) => {
                packer.add(Item::Loss { at, origin: origin.clone(), reason, lines }, 0);
            }
            Record::Signal(_) => return None,
        }
    }
    Some(packer.parcels)
}

#[derive(Default)]
struct Packer {
    parcels: Vec<Vec<Item>>,
    /// What more the last parcel may weigh.
    room: usize,
}

impl Packer {
    /// `texts` is the weight of the item's lines.
    fn add(&mut self, mut item: Item, texts: usize) {
        // Any process can choose its name in the journal, and a refused parcel would be sent for ever.
        for name in item.origin_names().into_iter().filter(|name| !is_name(name)) {
            *name = name.replace(char::is_control, "\u{fffd}");
            name.truncate(name.floor_char_boundary(LONGEST_NAME));
        }
        let weight = ITEM_WEIGHT + texts;
        match self.parcels.last_mut().filter(|_| weight <= self.room) {
            Some(items) => items.push(item),
            None => {
                self.parcels.push(vec![item]);
                self.room = HEAVIEST;
            }
        }
        self.room = self.room.saturating_sub(weight);
    }

    fn add_logs(&mut self, LogBatch { origin, lines: all, .. }: &LogBatch) {
        let (mut lines, mut texts) = (Vec::new(), 0);
        for LineRef { at, text } in all.iter() {
            let text = cut_middle(text, LONGEST_LINE).into_owned();
            let weight = LINE_WEIGHT + text.len();
            if ITEM_WEIGHT + texts + weight > HEAVIEST {
                self.add(Item::Logs { origin: origin.clone(), lines: take(&mut lines) }, take(&mut texts));
            }
            lines.push(LogLine { at, text });
            texts += weight;
        }
        self.add(Item::Logs { origin: origin.clone(), lines }, texts);
    }
}
