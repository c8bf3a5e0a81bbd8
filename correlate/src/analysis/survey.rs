//! Which objects the surveys have anything to say about. One that was in order is examined again only when
//! something that was read for it has changed, so a survey costs what has changed and not what exists.

use std::cmp::Reverse;

use keelwatch_model::{ObjectRef, Timestamp};

use super::Analysis;
use crate::graph::{Graph, Grounds, Subject};
use crate::hash::HashMap;

/// Derived from the graph, and never stored.
#[derive(Default)]
pub(crate) struct Survey {
    examined: HashMap<Subject, Examined>,
    /// As of the last run, and in the order of [`Analysis::surveyed`].
    pub shortlist: Vec<ObjectRef>,
}

struct Examined {
    /// The subject itself, or the newest of the callers.
    object: ObjectRef,
    /// For callers, their top-level workload and when the newest was created.
    workload: Option<(ObjectRef, Option<Timestamp>)>,
    has_verdicts: bool,
    grounds: Grounds,
}

impl Survey {
    pub fn run(&mut self, graph: &mut Graph, needed: impl Fn(&ObjectRef) -> bool) {
        let mut changes = graph.take_journal();
        changes.subjects.retain(|subject| !self.examined.contains_key(subject));
        let stale = self.examined.iter().filter(|(_, it)| changes.touch(&it.grounds));
        let stale: Vec<Subject> = stale.map(|(subject, _)| subject.clone()).collect();
        for subject in stale.into_iter().chain(changes.subjects) {
            match examine(graph, &subject) {
                Some(examined) => self.examined.insert(subject, examined),
                None => self.examined.remove(&subject),
            };
            graph.pack(&needed);
        }
        let mut listed: Vec<&Examined> = self.examined.values().filter(|it| it.has_verdicts).collect();
        if listed.iter().any(|it| it.workload.is_some()) {
            listed.retain(self.speaks_for_its_workload());
        }
        listed.sort_by_key(|it| match &it.workload {
            Some((workload, _)) => (usize::MAX, workload),
            None => (
                Analysis::SURVEYED_KINDS.iter().take_while(|kind| **kind != it.object.kind).count(),
                &it.object,
            ),
        });
        self.shortlist = listed.into_iter().map(|it| it.object.clone()).collect();
    }

    /// During a rollout a workload has several families, and only its newest pod counts.
    fn speaks_for_its_workload(&self) -> impl Fn(&&Examined) -> bool {
        let mut newest = HashMap::default();
        for it in self.examined.values() {
            let Some((workload, created)) = &it.workload else { continue };
            let own = (*created, Reverse(&it.object));
            newest.entry(workload).and_modify(|known| *known = own.max(*known)).or_insert(own);
        }
        move |it| it.workload.as_ref().is_none_or(|(workload, _)| *newest[workload].1.0 == it.object)
    }
}

/// `None` if the subject is no more.
fn examine(graph: &Graph, subject: &Subject) -> Option<Examined> {
    let (found, grounds) = graph.with_grounds(|| {
        let (object, workload) = match subject {
            Subject::Object(id) => (graph.existing(id)?, None),
            Subject::Callers(family) => {
                let pod = graph.newest_caller(*family)?;
                (pod, Some((graph.top(&pod.id), pod.created)))
            }
        };
        // No survey reads the time.
        let has_verdicts =
            Analysis::SURVEYS.iter().any(|it| !it.run(graph, object, Timestamp::MIN).is_empty());
        Some((object.id.clone(), workload, has_verdicts))
    });
    found.map(|(object, workload, has_verdicts)| Examined { object, workload, has_verdicts, grounds })
}
