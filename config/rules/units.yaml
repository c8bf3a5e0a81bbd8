# A node's own services, as systemctl status shows them.
shared:
  not-active: &not-active '^\s*Active: (?:inactive|failed|activating \(auto-restart\))'
  active: &active ['^\s*Active: active', '(?:^|systemd\[1\]: )Started ']
  inactive: &inactive
    # The unit's own lines may say why.
    vague: true
    severity: critical
    settle: 3m
    advice: |
      Unless it was stopped on purpose, start {unit} on {node}, and read its journal if it stops again.
      $ journalctl -u {unit} -n 50
  steps:
    - &dead {journal: "Active: inactive (dead) since Sun 2026-03-01 11:58:00 UTC; 2min ago"}
    - &alive {at: 1m, journal: "Active: active (running) since Sun 2026-03-01 12:01:00 UTC; 1s ago"}

rules:
  - <<: *inactive
    name: node.runtime-down/inactive
    family: runtime-active
    when:
      - {from: journal, unit: &runtime-active-units [containerd.service, crio.service], text: *not-active}
    clears:
      when: told
      on: [{from: journal, unit: *runtime-active-units, text: *active}]
    same_cause: runtime
    caused_by:
      - {signature: node.runtime-down/unit}
    explains:
      - {signature: [node.not-ready, node.kubelet-down, node.pleg, node.runtime-down]}
      - {signature: [probe.failing, workload.start-failed, image.pull-failed, node.sandbox-failed, workload.not-ready], via: node}
    title: "The container runtime ({unit}) is not running on node {node}"
    summary: "no container runtime on {count:node}"
    cases:
      - fires: systemctl shows it stopped
        seen: systemd 249, in Cloud-OpsBench
        given: [{<<: *dead, unit: containerd.service}]
        snapshot: true
        expect: {object: Node/node-1}
      - misses: it has been started since
        given: [{<<: *dead, unit: containerd.service}, {<<: *alive, unit: containerd.service}]
        snapshot: true
        expect: {incidents: 0}

  - <<: *inactive
    name: node.kubelet-down/inactive
    family: kubelet-active
    when:
      - {from: journal, unit: &kubelet-active-units [kubelet.service], text: *not-active}
    clears:
      when: told
      on: [{from: journal, unit: *kubelet-active-units, text: *active}]
    same_cause: kubelet
    caused_by:
      - {signature: node.kubelet-down}
    explains:
      - {signature: node.not-ready}
      - {signature: workload.not-ready, via: node}
    title: "The kubelet is not running on node {node}"
    summary: "no kubelet on {count:node}"
    cases:
      - fires: systemctl shows it stopped
        seen: systemd 249, in Cloud-OpsBench
        given: [{<<: *dead, unit: kubelet.service}]
        snapshot: true
        expect: {object: Node/node-1}
      - misses: it has been started since
        given: [{<<: *dead, unit: kubelet.service}, {<<: *alive, unit: kubelet.service}]
        snapshot: true
        expect: {incidents: 0}

  - <<: *inactive
    name: network.proxy-down/inactive
    family: proxy-active
    when:
      - {from: journal, unit: &proxy-active-units [kube-proxy.service], text: *not-active}
    clears:
      when: told
      on: [{from: journal, unit: *proxy-active-units, text: *active}]
    same_cause: unit
    explains:
      - {signature: ["dependency.unreachable*", dependency.dns], via: node}
    title: "kube-proxy is not running on node {node}"
    summary: "Service rules are not updated on {count:node}"
    cases:
      - fires: systemctl shows it stopped
        seen: systemd 249, in Cloud-OpsBench
        given: [{<<: *dead, unit: kube-proxy.service}]
        snapshot: true
        expect: {object: Node/node-1}
      - misses: it has been started since
        given: [{<<: *dead, unit: kube-proxy.service}, {<<: *alive, unit: kube-proxy.service}]
        snapshot: true
        expect: {incidents: 0}

  - <<: *inactive
    name: scheduling.scheduler-down/inactive
    family: scheduler-active
    when:
      - {from: journal, unit: &scheduler-active-units [kube-scheduler.service], text: *not-active}
    clears:
      when: told
      on: [{from: journal, unit: *scheduler-active-units, text: *active}]
    same_cause: default-scheduler
    vague: false
    title: "The scheduler is not running on node {node}"
    summary: "no scheduler on {count:node}"
    cases:
      - fires: systemctl shows it stopped
        seen: systemd 249, in Cloud-OpsBench
        given: [{<<: *dead, unit: kube-scheduler.service}, {state: unscheduled, set: {status: {conditions: null}}}]
        snapshot: true
        expect: {object: Node/node-1}
      - misses: it has been started since
        given: [{<<: *dead, unit: kube-scheduler.service}, {<<: *alive, unit: kube-scheduler.service}]
        snapshot: true
        expect: {incidents: 0}
