//! A stateful stage's place in its consumer group.
//!
//! The group's consumer reads nothing. It only learns which partitions are ours and starts an
//! [`Owner`] for each, so a long restore or a slow stage never costs the membership.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use futures::future::BoxFuture;
use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext, Rebalance};
use tokio::sync::mpsc;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::client::{Clients, Context, POLL};
use super::fetch::tolerate;
use super::outlet::KafkaOutlet;
use super::owner::Owner;
use crate::Error;
use crate::backend::{Claim, Member, Stage};

pub type GroupConsumer = BaseConsumer<Context<Assignment>>;

/// The partitions that are ours now, each with the token that its revocation cancels.
pub struct Assignment {
    owned: Mutex<HashMap<i32, CancellationToken>>,
    granted: mpsc::UnboundedSender<(i32, CancellationToken)>,
    left: CancellationToken,
}

impl ConsumerContext for Context<Assignment> {
    fn post_rebalance(&self, consumer: &GroupConsumer, rebalance: &Rebalance<'_>) {
        let mut owned = self.role.owned.lock().unwrap_or_else(PoisonError::into_inner);
        match rebalance {
            Rebalance::Assign(partitions) => {
                // If this fails, the records are fetched and ignored.
                let _ = consumer.pause(partitions);
                for number in partitions.elements().iter().map(|element| element.partition()) {
                    let revoked = self.role.left.child_token();
                    owned.insert(number, revoked.clone()).inspect(CancellationToken::cancel);
                    let _ = self.role.granted.send((number, revoked));
                }
            }
            Rebalance::Revoke(partitions) => {
                for element in partitions.elements() {
                    owned.remove(&element.partition()).inspect(CancellationToken::cancel);
                }
            }
            Rebalance::Error(_) => owned.drain().for_each(|(_, revoked)| revoked.cancel()),
        }
    }
}

/// A restored partition, and the token that is cancelled if it is lost.
pub type Offer = (Claim, CancellationToken);

/// What the owners of one replica's partitions share.
pub struct Group {
    pub clients: Arc<Clients>,
    pub stage: Stage,
    pub consumer: GroupConsumer,
    pub claims: mpsc::UnboundedSender<Result<Offer, Error>>,
    pub left: CancellationToken,
    /// Writes to the stage's own input, for the stage that does so.
    pub ticks: Option<Arc<KafkaOutlet>>,
}

pub struct KafkaMember {
    claims: mpsc::UnboundedReceiver<Result<Offer, Error>>,
    _leave: DropGuard,
}

impl KafkaMember {
    pub fn join(clients: &Arc<Clients>, stage: Stage) -> Result<Self, Error> {
        let left = clients.closed.child_token();
        let _leave = left.clone().drop_guard();
        let (granted, grants) = mpsc::unbounded_channel();
        let assignment = Assignment { owned: Mutex::default(), granted, left: left.clone() };
        let consumer = clients.create(&clients.config.consumer(&clients.name(stage.name())), assignment)?;
        let ticks = match stage {
            Stage::Correlator => Some(Arc::new(KafkaOutlet::new(clients, clients.topic(stage.input()))?)),
            Stage::Notifier => None,
        };
        let (claimed, claims) = mpsc::unbounded_channel();
        let group =
            Arc::new(Group { clients: clients.clone(), stage, consumer, claims: claimed, left, ticks });
        clients.spawn(move || {
            if let Err(error) = group.run(grants) {
                let _ = group.claims.send(Err(error));
            }
            group.left.cancel();
        })?;
        Ok(Self { claims, _leave })
    }
}

impl Member for KafkaMember {
    fn claim(&mut self) -> BoxFuture<'_, Result<Claim, Error>> {
        Box::pin(async {
            loop {
                let (claim, ended) = self.claims.recv().await.unwrap_or(Err(Error::Closed))?;
                // A stage may act on what it restores, so it is never given state that is already stale.
                if !ended.is_cancelled() {
                    return Ok(claim);
                }
            }
        })
    }
}

impl Group {
    fn run(
        self: &Arc<Self>,
        mut grants: mpsc::UnboundedReceiver<(i32, CancellationToken)>,
    ) -> Result<(), Error> {
        let topic = self.clients.topic(self.stage.input());
        self.consumer
            .subscribe(&[&topic])
            .map_err(|error| self.clients.failed(format!("read {topic}"), error))?;
        let mut owners = HashMap::<i32, JoinHandle<()>>::new();
        while !self.left.is_cancelled() {
            if let Some(Err(error)) = self.consumer.poll(POLL) {
                tolerate(&self.clients, &topic, &error)?;
            }
            while let Ok((partition, revoked)) = grants.try_recv() {
                let (previous, owner) =
                    (owners.remove(&partition), Owner { group: self.clone(), partition, revoked });
                let thread = self.clients.spawn(move || {
                    // Or its last transaction and our first could fence each other.
                    let _ = previous.map(JoinHandle::join);
                    owner.run();
                })?;
                owners.insert(partition, thread);
            }
        }
        Ok(())
    }
}
