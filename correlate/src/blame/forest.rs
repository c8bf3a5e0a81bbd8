//! Gives each suspect one cause, the one with the deepest root, so that the links become trees.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use super::Suspect;

/// Where a suspect stands in its tree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub parent: Option<usize>,
    pub root: usize,
    /// Links from the root.
    pub depth: usize,
    /// How many of those links passed from one workload or object to another.
    pub tier: usize,
}

/// Places every suspect after its causes. A cycle is cut at its oldest member, which becomes the cause.
pub(super) fn grow(suspects: &[Suspect<'_>], causes: &[Vec<usize>]) -> Vec<Place> {
    let mut symptoms = vec![Vec::new(); suspects.len()];
    for (symptom, causes) in causes.iter().enumerate() {
        causes.iter().for_each(|&cause| symptoms[cause].push(symptom));
    }
    let mut unplaced_causes: Vec<usize> = causes.iter().map(Vec::len).collect();
    let mut ready: VecDeque<usize> = (0..suspects.len()).filter(|&at| causes[at].is_empty()).collect();
    let mut places: Vec<Option<Place>> = vec![None; suspects.len()];
    let mut unplaced = 0..suspects.len();
    loop {
        let next = ready.pop_front().or_else(|| {
            unplaced.start = unplaced.clone().find(|&at| places[at].is_none())?;
            Some(oldest_in_cycle(suspects, causes, &places, unplaced.start))
        });
        let Some(at) = next else { break };
        places[at] = Some(place(suspects, &causes[at], &places, at));
        for &symptom in &symptoms[at] {
            unplaced_causes[symptom] -= 1;
            if unplaced_causes[symptom] == 0 && places[symptom].is_none() {
                ready.push_back(symptom);
            }
        }
    }
    places.into_iter().flatten().collect()
}

fn place(suspects: &[Suspect<'_>], causes: &[usize], places: &[Option<Place>], at: usize) -> Place {
    let placed = causes.iter().filter_map(|&cause| Some((cause, places[cause]?)));
    let best = placed.max_by_key(|&(cause, place)| {
        let root = &suspects[place.root];
        let has_recovered = !root.is_alive() && !root.fact.is_gone();
        let weight = root.rule.role().weight();
        (!has_recovered, weight, place.tier, place.depth, Reverse(root.fact.since), Reverse(cause))
    });
    best.map_or(Place { parent: None, root: at, depth: 0, tier: 0 }, |(cause, place)| Place {
        parent: Some(cause),
        root: place.root,
        depth: place.depth + 1,
        tier: place.tier + usize::from(suspects[cause].subject != suspects[at].subject),
    })
}

/// Every unplaced suspect has an unplaced cause, so following them from any must come round.
fn oldest_in_cycle(
    suspects: &[Suspect<'_>],
    causes: &[Vec<usize>],
    places: &[Option<Place>],
    from: usize,
) -> usize {
    let mut visited = BTreeMap::new();
    let mut path = Vec::new();
    let mut at = from;
    while !visited.contains_key(&at) {
        visited.insert(at, path.len());
        path.push(at);
        at = causes[at].iter().copied().find(|&cause| places[cause].is_none()).unwrap_or(at);
    }
    let cycle = &path[visited[&at]..];
    // Cutting between two workloads keeps each one's own story whole.
    let enters = |position: usize| {
        suspects[cycle[position]].subject != suspects[cycle[(position + 1) % cycle.len()]].subject
    };
    let began = |member: usize| {
        let own = cycle.iter().filter(|&&other| suspects[other].subject == suspects[member].subject);
        own.map(|&other| suspects[other].fact.since).min()
    };
    let cut =
        (0..cycle.len()).min_by_key(|&position| (!enters(position), began(cycle[position]), cycle[position]));
    cut.map_or(at, |position| cycle[position])
}
