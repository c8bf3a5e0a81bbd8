//! Follows every live symptom to its deepest live cause, and gathers the causes that are one problem.

mod forest;
mod grouping;
mod inference;
mod links;
mod provisioner;
mod suspect;
mod walk;

use std::collections::BTreeSet;

pub(crate) use forest::Place;
pub(crate) use grouping::{Group, Tree};
pub(crate) use suspect::Suspect;
use walk::Walker;

use crate::catalogue::Catalogue;
use crate::fact::{FactKey, Facts, Fields};
use crate::rule::Role;
use crate::scene::{Occasion, Proof, Scene};

/// The outcome of one review. Suspects are named by their position.
pub(crate) struct Blame<'a> {
    pub scene: Scene<'a>,
    pub facts: &'a Facts,
    pub suspects: Vec<Suspect<'a>>,
    /// Everything that could explain each suspect.
    pub causes: Vec<Vec<usize>>,
    pub places: Vec<Place>,
    pub groups: Vec<Group>,
    /// The suspects whose cause pasted text did not show, and which was inferred.
    pub inferred: BTreeSet<usize>,
}

impl<'a> Blame<'a> {
    /// `None` when nothing is due and no incident is open, which is most of the time.
    pub fn assign(scene: Scene<'a>, facts: &'a Facts, any_open: bool) -> Option<Self> {
        let mut suspects = suspect::all(scene, facts);
        let has_hint = suspects.iter().any(|it| it.rule.role() == Role::Hint);
        let may_be_due =
            |it: &Suspect<'_>| it.due || (has_hint && !matches!(it.rule.role(), Role::Hint | Role::Context));
        if !any_open && !suspects.iter().any(may_be_due) {
            return None;
        }
        let [excused, mut causes] = {
            let walker = Walker::new(scene, facts, &suspects);
            [Catalogue::excuses_for, Catalogue::causes_of].map(|routes| links::follow_all(&walker, routes))
        };
        for (suspect, excuses) in suspects.iter_mut().zip(excused) {
            suspect.excused = !excuses.is_empty();
            suspect.due &= excuses.is_empty() || scene.occasion == Occasion::Snapshot(Proof::Any);
        }
        for (symptom, causes) in suspects.iter().zip(&mut causes) {
            causes.retain(|&cause| links::can_explain(scene, &suspects[cause], symptom));
        }
        let (places, groups, inferred) = Default::default();
        let mut blame = Self { scene, facts, suspects, causes, places, groups, inferred };
        blame.arrange();
        if scene.is_snapshot() {
            inference::ROUNDS.into_iter().for_each(|basis| blame.infer(basis));
        }
        blame.heed_hints();
        Some(blame)
    }

    fn arrange(&mut self) {
        self.places = forest::grow(&self.suspects, &self.causes);
        self.groups = grouping::gather(self);
    }

    fn infer(&mut self, basis: inference::Basis) {
        let guesses = inference::guess(self, basis);
        if !guesses.is_empty() {
            for (symptom, mut causes) in guesses {
                causes.sort_unstable();
                causes.dedup();
                self.causes[symptom] = causes;
                self.inferred.insert(symptom);
            }
            self.arrange();
        }
    }

    /// A hint and a fact that it explains are enough together, though neither is alone.
    fn heed_hints(&mut self) {
        for (at, place) in self.places.iter().enumerate().filter(|(_, place)| place.parent.is_some()) {
            let (root, it) = (&self.suspects[place.root], &self.suspects[at]);
            if root.rule.role() == Role::Hint
                && root.fact.is_active()
                && !root.muted
                && !it.muted
                && !it.excused
            {
                self.suspects[at].due |= it.fact.bears_out(self.scene, it.rule, root.rule);
            }
        }
    }

    pub fn fields(&self, at: usize) -> Fields<'a> {
        self.suspects[at].fields(self.scene, self.facts)
    }

    /// The facts whose object is gone and that still explain something that is failing.
    pub fn lasting_causes(&self) -> Vec<FactKey> {
        let failing = self.suspects.iter().zip(&self.places).filter(|(suspect, _)| suspect.fact.is_active());
        let causes = failing.flat_map(|(_, place)| place.parent.into_iter().chain([place.root]));
        causes.map(|at| &self.suspects[at]).filter(|it| it.fact.is_gone()).map(|it| it.key.clone()).collect()
    }
}
