# Every hop of a link, on invented rules: a Rot event is the cause, and an Ache event names the way to it.
shared:
  ache: &ache {role: symptom, title: Ache, clears: {for: 1h}}
  linked: &linked {cause: link.rot}

rules:
  - name: link.rot
    when: [{from: event, reason: Rot}, {from: log, text: 'rot in (?<cell>\w+)'}]
    role: explanation
    blame: itself
    clears: {for: 1h}
    title: Rot
    cases:
      - misses: an explanation opens nothing by itself
        given: [{state: ready, event: Rot, repeat: 9}]
        expect: {incidents: 0}

  - name: link.rot/registry
    when: [{from: log, text: 'mirror (?<mirror>\S+) is read-only'}]
    about: "Registry/{mirror}"
    role: explanation
    title: Rot
    cases:
      - fires: registry
        given:
          - {on: Pod/ops/watcher-1, log: mirror registry.example.com is read-only}
          - {log: ache}
        run_for: 2m
        expect: {object: Registry/registry.example.com}

  - <<: *ache
    name: link.ache
    when: [{from: log, text: '^ache'}]
    caused_by:
      - {signature: link.rot, via: owner}
      - {signature: link.rot, via: workload}
      - {signature: link.rot, via: node, began_within: 20s}
      - {signature: link.rot, via: [node, pods], named: "agent-*"}
      - {signature: link.rot, via: claims}
      - {signature: link.rot, via: [claims, volume]}
      - {signature: link.rot, via: [claims, class]}
      - {signature: link.rot, via: [claims, named-after]}
      - {signature: link.rot, via: address}
      - {signature: link.rot, via: registry}
    cases:
      - fires: owner
        given: [{log: ache}, {on: ReplicaSet/shop/web-5d8f7c9b6, event: Rot}]
        expect: *linked
      - fires: workload
        given: [{log: ache}, {on: Deployment/shop/web, event: Rot}]
        expect: *linked
      - fires: node
        given: [{log: ache}, {at: 15s, on: Node/node-1, event: Rot}]
        expect: *linked
      - fires: a cause that began too late is none
        given: [{log: ache}, {at: 30s, on: Node/node-1, event: Rot}]
      - fires: a named pod on the same node
        given: [{log: ache}, {on: Pod/ops/agent-1, state: ready, event: Rot}]
        expect: *linked
      - fires: another pod on the same node, in the same namespace and minute, is no link
        given: [{log: ache}, {on: Pod/shop/other-1, state: ready, event: Rot}]
      - fires: claim
        given:
          - &mounts {log: ache, set: {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}}
          - &claim {on: PersistentVolumeClaim/shop/data, state: ready, set: {spec: {volumeName: pv-1}, metadata: {uid: 0c0ffee0-0000-4000-8000-000000000001}}}
          - {on: PersistentVolumeClaim/shop/data, event: Rot}
        expect: *linked
      - fires: volume
        given: [*mounts, *claim, {on: PersistentVolume/pv-1, event: Rot}]
        expect: *linked
      - fires: class
        given: [*mounts, *claim, {on: StorageClass/standard, event: Rot}]
        expect: *linked
      - fires: a UID in the name of a pod that has been deleted
        given:
          - {on: Pod/ops/mover-0c0ffee0-0000-4000-8000-000000000001, event: Rot}
          - {at: 5s, on: Pod/ops/mover-0c0ffee0-0000-4000-8000-000000000001, state: deleted}
          - {<<: *mounts, at: 10m}
          - *claim
        run_for: 50m
        expect: {cause: link.rot, affected: [shop/web], changes: {updated: 0, resolved: 0}}
      - fires: a Service by name, in another namespace
        given: [{log: "ache at db.data.svc.cluster.local:5432"}, {on: Service/data/db, event: Rot}]
        expect: *linked
      - fires: a Service of that name in another namespace is not the one
        given: [{log: "ache at db:5432"}, {on: Service/data/db, event: Rot}]
      - fires: a pod by address
        given:
          - {log: "ache at 10.1.2.3:80"}
          - {on: Pod/data/db-1, state: ready, event: Rot, set: {status: {podIP: 10.1.2.3, podIPs: [{ip: 10.1.2.3}]}}}
        expect: *linked

  - <<: *ache
    name: link.ache/same
    when: [{from: log, text: 'pain in (?<cell>\w+)'}]
    caused_by: [{signature: link.rot, via: replicas, same: cell}]
    excused_by: [{signature: link.drill, via: [workload, children]}]
    cases:
      - fires: a replica with the same field
        given: [{log: pain in a}, {on: Pod/shop/web-2, log: rot in a}]
        expect: *linked
      - fires: a replica with another
        given: [{log: pain in a}, {on: Pod/shop/web-2, log: rot in b}]
      - fires: pods that own each other in a ring
        given:
          - {on: Pod/shop/a, state: ready, set: {metadata: {ownerReferences: [{kind: Pod, name: b, controller: true}]}}}
          - {on: Pod/shop/b, state: ready, set: {metadata: {ownerReferences: [{kind: Pod, name: c, controller: true}]}}}
          - {on: Pod/shop/c, state: ready, set: {metadata: {ownerReferences: [{kind: Pod, name: a, controller: true}]}}}
          - {on: Pod/shop/a, log: pain in a}
          - {on: Pod/shop/b, log: rot in b}
      - misses: excused
        given: [{log: pain in a}, {on: ReplicaSet/shop/web-5d8f7c9b6, event: Drill}]
        run_for: 9m

  - name: link.drill
    role: context
    when: [{from: event, reason: Drill}]
    title: Drill
    cases:
      - fires: context opens nothing
        given: [{state: ready, event: Drill, repeat: 30}]
