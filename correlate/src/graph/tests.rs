//! The indexes, the packing and the survey's memory, against going through every object. Every seed is fixed.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use keelwatch_model::object::{
    Call, Condition, Container, Detail, EndpointSlice, Node, Pod, Port, Quota, Service, Taint, Toleration,
    Usage, Volume, Workload,
};
use keelwatch_model::{Labels, Listing};

use super::*;
use crate::analysis::{Analysis, Survey};
use crate::time::seconds;

pub(crate) const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);
const NAMES: [&str; 4] = ["shop", "ledger", "legder", "db"];
const NAMESPACES: [&str; 2] = ["shop", "bank"];

fn pick(rng: &mut Rng, words: &[&str]) -> String {
    words[rng.usize(..words.len())].to_owned()
}

fn some<T, All: FromIterator<T>>(rng: &mut Rng, most: u8, make: impl Fn(&mut Rng) -> T) -> All {
    (0..rng.u8(..=most)).map(|_| make(rng)).collect()
}

fn labels(rng: &mut Rng, most: u8) -> Labels {
    some(rng, most, |rng| (pick(rng, &["app", "app", "pod-template-hash"]), pick(rng, &NAMES[..3])))
}

fn port(rng: &mut Rng) -> Port {
    Port { number: rng.u16(80..83), ..Port::default() }
}

fn pod(rng: &mut Rng) -> Pod {
    let call = |rng: &mut Rng| {
        let rest = pick(rng, &["", "", ".shop", ".bank.svc", ".shop.bank.svc", ".db.shop", ".example.com"]);
        Call { variable: "DB_URL".into(), host: pick(rng, &NAMES) + &rest, port: Some(port(rng).number) }
    };
    // Few sorts of spec, so that pods are often alike.
    let spec = &mut Rng::with_seed(rng.u64(..6));
    let container =
        Container { ports: some(spec, 1, port), calls: some(spec, 2, call), ..Container::default() };
    Pod {
        node: (rng.u8(..4) > 0).then(|| pick(rng, &NAMES)),
        phase: pick(rng, &["Running", "Running", "Running", "Pending", "Failed"]),
        ips: some(rng, 1, |rng| format!("10.0.0.{}", rng.u8(..9))),
        containers: vec![container],
        claims: some(spec, 1, |rng| pick(rng, &NAMES)),
        node_selector: labels(spec, 1),
        tolerations: some(spec, 1, |_| Toleration::default()),
        ..Pod::default()
    }
}

fn object(rng: &mut Rng) -> Object {
    use kind::{DEPLOYMENT, ENDPOINT_SLICE, NODE, POD, REPLICA_SET, SERVICE, STATEFUL_SET};
    let common = [POD, POD, POD, POD, POD, SERVICE, SERVICE, REPLICA_SET, DEPLOYMENT, STATEFUL_SET];
    let kinds = [&common[..], &[ENDPOINT_SLICE, NODE, kind::NAMESPACE, kind::QUOTA, kind::VOLUME]].concat();
    let (kind, home, name) = (pick(rng, &kinds), pick(rng, &NAMESPACES), pick(rng, &NAMES));
    let (mut id, mut owner) = (ObjectRef::new(&kind, &home, &name), None);
    let detail = match kind.as_str() {
        POD => {
            id.name = format!("{name}-{}", rng.u8(..5));
            let set = ObjectRef::new(REPLICA_SET, &home, format!("{name}-{}", pick(rng, &NAMES[..2])));
            owner = rng
                .choice([None, Some(set.clone()), Some(set), Some(ObjectRef::new(STATEFUL_SET, &home, name))])
                .unwrap();
            Detail::Pod(pod(rng))
        }
        SERVICE => {
            let ips = some(rng, 2, |rng| format!("10.0.0.{}", rng.u8(7..20)));
            Detail::Service(Service {
                ips,
                selector: labels(rng, 2),
                ports: vec![port(rng)],
                ..Service::default()
            })
        }
        ENDPOINT_SLICE => {
            Detail::EndpointSlice(EndpointSlice { service: pick(rng, &NAMES), ready: rng.u32(..2) })
        }
        NODE => {
            id.namespace.clear();
            let taint = |rng: &mut Rng| Taint {
                key: pick(rng, &["gpu", "node.kubernetes.io/x"]),
                ..Taint::default()
            };
            Detail::Node(Node { unschedulable: rng.bool(), taints: some(rng, 1, taint) })
        }
        kind::NAMESPACE => {
            id = ObjectRef::cluster_scoped(kind::NAMESPACE, home);
            Detail::None
        }
        kind::QUOTA => {
            let usage = Usage { used: pick(rng, &["1Gi", "3Gi", "4Gi"]), hard: "4Gi".into() };
            Detail::Quota(Quota { resources: [("requests.storage".into(), usage)].into() })
        }
        kind::VOLUME => {
            id.namespace.clear();
            let (phase, capacity) =
                (pick(rng, &["Available", "Bound"]), Some(pick(rng, &["1Gi", "2Gi", "5Gi"])));
            Detail::Volume(Volume { phase, capacity, ..Volume::default() })
        }
        _ => {
            if kind == REPLICA_SET {
                id.name = format!("{name}-{}", pick(rng, &NAMES[..2]));
                owner = Some(ObjectRef::new(DEPLOYMENT, &home, pick(rng, &[&name, &name, "db"])));
            }
            let (desired, ready) = (Some(rng.u32(..2)), rng.u32(..3));
            Detail::Workload(Workload { desired, ready, pod_labels: labels(rng, 2), ..Workload::default() })
        }
    };
    let mute = ("keelwatch.io/mute".to_owned(), "True".to_owned());
    Object {
        uid: Some(format!("{id}{}", rng.u8(..5) / 4)),
        created: Some(NOW.minus(seconds(rng.u64(..3)))),
        deleting: (rng.u8(..12) == 0).then_some(NOW),
        labels: labels(rng, 2),
        annotations: (rng.u8(..9) == 0).then_some(mute).into_iter().collect(),
        conditions: vec![Condition {
            name: "Ready".into(),
            status: Some(rng.u8(..5) > 0),
            ..Condition::default()
        }],
        partial: rng.u8(..12) == 0,
        id,
        owner,
        detail,
        ..Object::default()
    }
}

/// What the graph should hold: each object, and when it went.
type Plain = BTreeMap<ObjectRef, (Object, Option<Timestamp>)>;

fn change(graph: &mut Graph, plain: &mut Plain, rng: &mut Rng, now: Timestamp) {
    let object = object(rng);
    match rng.u8(..40) {
        0 => {
            let listing = Listing { kind: object.id.kind.clone(), namespace: None, filtered: rng.bool() };
            graph.end_listing(&listing, now);
        }
        1 => {
            graph.expire(now, |_| false);
            plain.retain(|_, (_, gone)| gone.is_none_or(|gone| now.past(gone) <= KEEP_DELETED));
        }
        2..10 => {
            graph.mark_gone(&object.id, now);
            plain.entry(object.id).and_modify(|(_, gone)| *gone = gone.or(Some(now)));
        }
        _ => {
            graph.update(&object, now);
            plain.insert(object.id.clone(), (object, None));
        }
    }
    graph.pack(|_| false);
}

/// Calls `check` as each of several graphs changes, with a seed of its own for each.
fn as_it_changes<T: Default>(mut check: impl FnMut(&mut Graph, &Plain, &mut Rng, &mut T)) {
    for seed in 0..6 {
        let (mut rng, mut graph, mut plain) = (Rng::with_seed(seed), Graph::new(), Plain::new());
        let mut memory = T::default();
        for minute in 0..250 {
            (0..rng.u8(1..4))
                .for_each(|_| change(&mut graph, &mut plain, &mut rng, NOW.plus(minutes(minute))));
            check(&mut graph, &plain, &mut rng, &mut memory);
        }
    }
}

pub(crate) fn for_each_random_graph(mut check: impl FnMut(&Graph, &mut Rng)) {
    as_it_changes(|graph, _, rng, ()| {
        if rng.u8(..10) == 0 {
            check(graph, rng);
        }
    });
}

fn ids<'a>(objects: impl IntoIterator<Item = &'a Object>) -> Vec<&'a ObjectRef> {
    objects.into_iter().map(|it| &it.id).collect()
}

#[test]
fn what_was_put_in_is_read_back_and_so_it_is_after_a_restore() {
    as_it_changes(|graph, plain, rng, stored: &mut BTreeMap<String, Vec<u8>>| {
        if rng.u8(..20) > 0 {
            return;
        }
        let mut changes = Vec::new();
        graph.store.take_changes(&mut changes);
        for change in changes {
            match change.value {
                Some(value) => stored.insert(change.key, value),
                None => stored.remove(&change.key),
            };
        }
        let mut restored = Graph::new();
        assert!(stored.iter().all(|(key, value)| restored.store.restore(key, value).unwrap()));
        assert_eq!(stored.len(), plain.len());
        for (id, (object, gone)) in plain {
            assert_eq!(graph.entry(id).map(|it| (&it.object, it.gone)), Some((object, *gone)));
            assert_eq!(restored.entry(id), graph.entry(id));
        }
        if rng.bool() {
            graph.store = restored.store;
        }
    });
}

#[test]
fn each_look_up_finds_what_a_search_of_all_objects_does() {
    for_each_random_graph(|graph, _| {
        let known = || graph.store.from(ObjectRef::default()).map(|(_, place)| graph.at(place));
        assert_eq!(ids(graph.troubled()), ids(graph.all().filter(|it| health::is_troubled(it))));
        let is_free = |it: &&Object| it.volume().is_some_and(|it| it.phase == "Available");
        assert_eq!(ids(graph.free_volumes()), ids(graph.all().filter(is_free)));
        let named = graph.of_kind(kind::SERVICE, None).filter(|it| it.id.name == "db");
        assert_eq!(ids(graph.services_named("db")), ids(named));
        for object in known() {
            let id = &object.id;
            assert_eq!(graph.with_uid(object.uid.as_ref().unwrap()), Some(id));
            let home = ObjectRef::cluster_scoped(kind::NAMESPACE, &id.namespace);
            let says_so = |id| graph.entry(id).is_some_and(|it| !it.object.annotations.is_empty());
            assert_eq!(graph.is_muted(id), says_so(id) || says_so(&home));
            assert!(graph.children(id).eq(ids(known().filter(|it| it.owner.as_ref() == Some(id)))));
            let pods = graph.pods_of(id);
            let running = pods.iter().filter_map(|it| graph.existing(it)).filter(|it| health::is_running(it));
            let running: BTreeSet<_> = running.map(|it| (&it.id, is_ready(it))).collect();
            assert_eq!(graph.running_pods(id).collect::<BTreeSet<_>>(), running);
            if id.kind == kind::NODE {
                assert!(pods.iter().eq(ids(
                    known().filter(|it| it.pod().is_some_and(|it| it.node.as_ref() == Some(&id.name)))
                )));
            }
            for ip in object.pod().into_iter().flat_map(|pod| &pod.ips) {
                let ips =
                    |it: &Object| it.pod().map(|it| it.ips.clone()).or(it.service().map(|it| it.ips.clone()));
                let holder =
                    graph.all().find(|it| !is_finished(it) && ips(it).is_some_and(|all| all.contains(ip)));
                assert_eq!(graph.answering(ip, ""), holder.map(|it| it.id.clone()));
            }
        }
        graph.of_kind(kind::SERVICE, None).for_each(|service| check_wiring(graph, service));
    });
}

fn check_wiring(graph: &Graph, service: &Object) {
    let (id, selector) = (&service.id, &service.service().unwrap().selector);
    let near =
        |kinds: &'static [&str]| kinds.iter().flat_map(|kind| graph.of_kind(kind, Some(&id.namespace)));
    let selected: Vec<&Object> = near(&[kind::POD, kind::REPLICA_SET])
        .filter(|it| !selector.is_empty() && selects(selector, &it.labels))
        .collect();
    assert!(graph.selected_by(id).eq(ids(selected.clone())));
    let behind = near(&wiring::SERVED_KINDS).filter(|it| wiring::is_in_front_of(service, it));
    assert_eq!(ids(graph.workloads_behind(id)), ids(behind));

    // A sample shows each sort of pod, and first the same one.
    let sort = |it: &Object| {
        let spec: Vec<_> = it.containers().iter().map(|it| (&it.ports, &it.calls)).collect();
        format!(
            "{:?}",
            (graph.top(&it.id), &it.labels, spec, is_ready(it), graph.is_running(&it.id), it.partial)
        )
    };
    let sorts = |all: Vec<&Object>| -> BTreeMap<_, _> {
        all.iter().rev().map(|it| (sort(it), it.id.clone())).collect()
    };
    assert_eq!(sorts(graph.sample_selected_by(id)), sorts(selected));
    let running = near(&[kind::POD]).filter(|it| health::is_running(it));
    assert_eq!(sorts(graph.sample_running_in(&id.namespace).collect()), sorts(running.collect()));

    let mut calls = Vec::new();
    for pod in graph.all().filter(|it| health::is_running(it)) {
        let names_it = |call: &&Call| {
            call.host.split('.').next() == Some(&id.name)
                && graph.answering(&call.host, &pod.id.namespace).as_ref() == Some(id)
        };
        calls.extend(
            pod.containers().iter().flat_map(|it| &it.calls).filter(names_it).map(|call| (pod, call)),
        );
    }
    assert_eq!(
        graph.is_called(id, |it| it.port == Some(80)),
        calls.iter().any(|(_, it)| it.port == Some(80))
    );
    assert_eq!(
        sorts(graph.calls_to(id).map(|(pod, _)| pod).collect()),
        sorts(calls.iter().map(|it| it.0).collect())
    );
}

#[test]
fn the_survey_lists_what_examining_everything_again_would() {
    let mut reasons = BTreeSet::new();
    as_it_changes(|graph, _, _, survey: &mut Survey| {
        survey.run(graph, |_| false);
        let mut has_verdicts = |object: &&Object| {
            let verdicts: Vec<_> =
                Analysis::SURVEYS.iter().flat_map(|it| it.run(graph, object, NOW)).collect();
            reasons.extend(verdicts.iter().map(|it| it.reason));
            !verdicts.is_empty()
        };
        assert_eq!(
            Vec::from_iter(&survey.shortlist),
            ids(Analysis::surveyed(graph).filter(&mut has_verdicts))
        );
    });
    assert!(reasons.len() >= 8, "{reasons:?}");
}
