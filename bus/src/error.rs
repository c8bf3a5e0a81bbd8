//! What can go wrong. A broker that is away is not among it: calls wait for that.

use keelwatch_model::wire::DecodeError;

/// A failure that trying again will not cure. It never holds a secret.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Settings(String),
    #[error("the Kafka topic {topic} {problem}")]
    Topic { topic: String, problem: String },
    #[error(
        "the Kafka topic {topic} takes records of up to {limit} bytes, and this one has {size}; raise the \
         property message.max.bytes and the topics' max.message.bytes"
    )]
    TooLarge { topic: String, size: usize, limit: usize },
    #[error("cannot {action} on Kafka at {brokers}: {reason}")]
    Kafka { action: String, brokers: String, reason: String },
    #[error("cannot use the state file {path}: {reason}")]
    StateFile { path: String, reason: String },
    #[error("{topic}, partition {partition}, offset {offset}: {reason}")]
    Newer { topic: String, partition: i32, offset: i64, reason: std::sync::Arc<DecodeError> },
    #[error("the bus is closed")]
    Closed,
}

/// Why a session is over. Either way the stage must drop it, with all that it remembers.
#[derive(Debug, thiserror::Error)]
pub enum Interrupted {
    /// The partition was revoked, a newer owner fenced this one, or a transaction was aborted. The owner,
    /// which may be this process again, gets a fresh session that starts from the last commit.
    #[error("the session has lost its partition")]
    Lost,
    /// The stage cannot go on.
    #[error(transparent)]
    Failed(#[from] Error),
}
