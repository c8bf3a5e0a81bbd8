# What a node's status and events say of it. What its journal says is in bootstrap.yaml.
shared:
  state: &state
    settle: 150s
    clears: {when: unmatched}
    excused_by:
      - {signature: [node.joining, node.leaving]}
  # A pod that was waiting or failing before the node broke keeps its own incident. Unready, evicted and terminating
  # pods are linked to their node in workload.yaml.
  links:
    - &tainted {signature: [scheduling.taint, scheduling.cordoned], via: candidate-nodes}
    - &crowded {signature: "scheduling.*", except: [scheduling.pending, scheduling.scale-up-failed], via: candidate-nodes, began_within: 2m}
    - &needs-runtime
      signature: [probe.failing, workload.start-failed, image.pull-failed, node.sandbox-failed]
      via: node
      began_within: 1m
  pressure: &pressure
    settle: 2m
    clears: {when: unmatched}
    same_cause: pressure
    excused_by:
      - {signature: node.leaving}
    explains: [*tainted, *crowded]
  drain: &drain
    family: drain
    explains:
      - {signature: scheduling.cordoned, via: candidate-nodes}
  steps:
    - &running {state: ready}
    - &lost {at: 1m, on: Node/node-1, condition: Ready, status: Unknown, reason: NodeStatusUnknown, text: Kubelet stopped posting node status.}
    - &unwell {at: 1m, on: Node/node-1, condition: Ready, status: "False", reason: KubeletNotReady}
    - &back {on: Node/node-1, state: ready, set: {spec: {taints: null, unschedulable: null}}}
    - &cordon {taint: "node.kubernetes.io/unschedulable:NoSchedule", set: {spec: {unschedulable: true}}}
    - &shut-out {on: Pod/shop/web-2, state: unscheduled, event: FailedScheduling, text: "0/1 nodes are available: 1 node(s) had untolerated taint(s)."}
    - &budget {on: PodDisruptionBudget/shop/web, set: {spec: {selector: {matchLabels: {app: web}}}, status: {disruptionsAllowed: 0}}}

rules:
  - <<: *state
    name: node.runtime-down
    family: runtime-status
    when:
      - {from: condition, kind: Node, type: Ready, status: "False", text: 'container runtime is down|container runtime not ready'}
      - {from: condition, kind: Node, type: ContainerRuntimeUnhealthy, status: "True"}
    severity: critical
    same_cause: runtime
    explains:
      - {signature: [node.not-ready, node.pleg]}
      - *needs-runtime
    title: "The container runtime on node {node} is down"
    summary: "no container runtime on {count:node}"
    advice: |
      On {node}, read the journal of containerd or CRI-O and restart it.
      $ kubectl describe node {node}
    cases:
      - fires: the kubelet says so, and later blames PLEG too
        seen: kubernetes/kubernetes pkg/kubelet/runtime.go
        given:
          - *running
          - {<<: *unwell, text: container runtime is down}
          - {<<: *unwell, at: 4m, text: "[container runtime is down, PLEG is not healthy: pleg was last seen active 3m5s ago; threshold is 3m0s]"}
          - {<<: *back, at: 7m}
        run_for: 3m
        expect: {object: Node/node-1, chain: [node.runtime-down, node.not-ready], resolution: recovered}
      - misses: the kubelet has only just started
        given:
          - *running
          - {<<: *unwell, text: container runtime status check may not have completed yet}
          - {<<: *back, at: 70s}
        run_for: 3m
        expect: {incidents: 0}

  - <<: *state
    name: node.pleg
    family: pleg-status
    when:
      - {from: condition, kind: Node, type: Ready, status: "False", text: 'PLEG is not healthy: pleg was last seen active'}
    # The kubelet has waited three minutes already.
    settle: 45s
    severity: critical
    same_cause: pleg
    explains:
      - {signature: node.not-ready}
      - *needs-runtime
    title: "The container runtime on node {node} does not answer the kubelet (PLEG)"
    summary: "the runtime hangs on {count:node}"
    advice: |
      On {node}, see whether crictl ps hangs, and look for a stuck mount or a saturated disk. Restart the runtime, or replace the node.
      $ kubectl describe node {node}
    cases:
      - fires: containers cannot be listed
        seen: nds-org/jupyter-et#13
        given:
          - *running
          - {<<: *unwell, text: "PLEG is not healthy: pleg was last seen active 3m50.791825508s ago; threshold is 3m0s"}
        run_for: 2m
        expect: {chain: [node.pleg, node.not-ready]}
      - misses: the first listing has not finished
        given:
          - *running
          - {<<: *unwell, text: "PLEG is not healthy: pleg has yet to be successful"}
        run_for: 2m
        expect: {incidents: 0}

  - name: node.cloud-provider-missing
    family: cloud-taint
    when:
      - {from: taint, reason: node.cloudprovider.kubernetes.io/uninitialized}
    settle: 3m
    clears: {when: unmatched}
    same_cause: controller
    caused_by:
      - {signature: ["image.*", "config.*", workload.crash-loop], via: pods, named: ["*cloud-controller*", "*cloud-node-manager*"]}
    explains:
      - {signature: [node.not-ready, network.cni-failed]}
      - *tainted
      - *crowded
    title: "No cloud controller has initialised node {node}"
    summary: "{count:node} left uninitialised"
    advice: |
      Install or repair the cloud-controller-manager. On a cluster that has none, start the kubelet without --cloud-provider=external and remove the taint.
      $ kubectl -n kube-system get pods -o wide
    cases:
      - fires: the taint stays
        seen: tests/captures/cloud-provider-missing
        given:
          - &uninitialised {taint: "node.cloudprovider.kubernetes.io/uninitialized:NoSchedule"}
          - *shut-out
        run_for: 4m
        expect: {object: Node/node-1, chain: [node.cloud-provider-missing, scheduling.taint], severity: critical}
      - misses: the controller removes it
        given: [*uninitialised, *shut-out, {<<: *back, at: 1m}, {on: Pod/shop/web-2, state: ready}]
        run_for: 3m
        expect: {incidents: 0}

  - name: node.kernel-fault
    family: kernel-status
    when:
      - from: condition
        kind: Node
        type: [KernelDeadlock, ReadonlyFilesystem, XfsShutdown, CorruptDockerOverlay2, FrequentUnregisterNetDevice, CperHardwareErrorFatal]
        status: "True"
    clears: {when: unmatched}
    same_cause: "{reason}"
    excused_by:
      - {signature: node.leaving}
    explains:
      - &stops-the-node {signature: [node.not-ready, node.runtime-down, node.pleg, node.kubelet-down], began_within: 2m}
      - *needs-runtime
    title: "Node {node} has a kernel or disk fault ({reason})"
    summary: "{reason} on {count:node}"
    advice: |
      Read dmesg on {node}, then drain it and reboot or replace it.
      $ kubectl describe node {node}
    cases:
      - fires: node-problem-detector finds a read-only file system, and the node fails
        seen: kubernetes/node-problem-detector config/kernel-monitor.json
        given:
          - {on: Node/node-1, condition: ReadonlyFilesystem, reason: FilesystemIsReadOnly, text: "EXT4-fs (sda1): Remounting filesystem read-only"}
          - *lost
        run_for: 3m
        expect: {chain: [node.kernel-fault, node.not-ready]}
      - misses: it finds nothing
        given:
          - {on: Node/node-1, condition: KernelDeadlock, status: "False", reason: KernelHasNoDeadlock, text: kernel has no deadlock}
        run_for: 2m

  - name: node.kernel-fault/repeated
    family: kernel-events
    when:
      - {from: event, kind: Node, reason: [KernelOops, TaskHung, Ext4Error, IOError, MemoryReadError]}
      - {from: journal, text: 'blocked for more than \d+ seconds\.|BUG: (soft lockup|unable to handle|kernel NULL)|EXT4-fs error |Buffer I/O error '}
    count: {times: 3, within: 15m}
    # Longer than the quiet time, so that one burst of lines opens nothing.
    settle: 6m
    clears: {when: quiet, for: 5m}
    explains: [*stops-the-node]
    title: "The kernel of node {node} keeps reporting faults"
    summary: "kernel faults on {count:node}"
    advice: |
      Read dmesg on {node}. Hung tasks and I/O errors usually come from a failing disk or an unreachable network volume.
      $ kubectl describe node {node}
    cases:
      - fires: a task stays hung
        seen: kubernetes/node-problem-detector config/kernel-monitor.json
        given:
          - &hung {on: Node/node-1, event: TaskHung, text: "INFO: task jbd2/sda1-8:412 blocked for more than 120 seconds.", repeat: 5, every: 2m}
        run_for: 1m
        expect: {severity: warning}
      - misses: one burst
        given: [{<<: *hung, every: 1s}]
        run_for: 7m
        expect: {incidents: 0}

  - <<: *pressure
    name: node.disk-pressure
    when:
      - {from: condition, kind: Node, type: [DiskPressure, OutOfDisk], status: "True"}
    explains:
      - *tainted
      - *crowded
      - {signature: node.sandbox-failed, via: node, began_within: 2m}
    title: "Node {node} is running out of disk space"
    summary: "disk pressure on {count:node}"
    advice: |
      On {node}, find what uses the space or inodes (images, logs, emptyDir volumes), or enlarge the disk.
      $ kubectl describe node {node}
    cases:
      - fires: pods are evicted and their replacements kept out
        seen: kubernetes/kubernetes#45558
        given:
          - *running
          - &full {on: Node/node-1, condition: DiskPressure, reason: KubeletHasDiskPressure, text: kubelet has disk pressure}
          - {taint: "node.kubernetes.io/disk-pressure:NoSchedule"}
          - {state: failed, set: {status: {reason: Evicted, message: "The node was low on resource: ephemeral-storage."}}, event: Evicted, text: "The node was low on resource: ephemeral-storage."}
          - *shut-out
          - {<<: *back, at: 6m, condition: DiskPressure, status: "False"}
          - {on: Pod/shop/web-2, state: ready}
        run_for: 4m
        expect: {object: Node/node-1, chain: [node.disk-pressure, workload.evicted], severity: critical, resolution: recovered}
      - misses: the node is being removed
        given: [{taint: "ToBeDeletedByClusterAutoscaler:NoSchedule"}, *full]
        run_for: 3m

  # A list of events may be all that is shown of a node.
  - &pressure-events
    name: node.disk-pressure/events
    family: disk-events
    role: hint
    vague: true
    when:
      - {from: event, kind: Node, reason: [FreeDiskSpaceFailed, ImageGCFailed], text: 'garbage collect required amount|anted to free'}
      - {from: event, kind: Node, reason: EvictionThresholdMet, text: 'ephemeral-storage|nodefs|imagefs|inodes'}
    title: "Node {node} is short of disk space"
    advice: |
      On {node}, find what fills the disks under /var/lib, or give it larger ones.
    cases:
      - fires: in a snapshot
        given: [&reclaims {on: Node/node-1, event: EvictionThresholdMet, text: Attempting to reclaim ephemeral-storage, repeat: 4}]
        snapshot: true
        run_for: 10s
      - misses: the live stream, which has the condition
        given: [*reclaims]
        expect: {incidents: 0}

  - <<: *pressure-events
    name: node.memory-pressure/events
    family: memory-events
    when:
      - {from: event, kind: Node, reason: SystemOOM}
      - {from: event, kind: Node, reason: EvictionThresholdMet, text: 'reclaim memory'}
    explains:
      - {signature: node.not-ready, began_within: 1m}
    title: "Node {node} is short of memory"
    advice: |
      Give the pods on {node} memory requests that match their use, and reserve memory for the system.
    cases:
      - fires: in a snapshot
        given: [&reclaims-memory {<<: *reclaims, text: Attempting to reclaim memory}]
        snapshot: true
        run_for: 10s
      - fires: the node then stops answering
        given: [*reclaims-memory, {at: 1m, on: Node/node-1, condition: Ready, status: Unknown}]
        snapshot: true
        run_for: 2m
        expect: {chain: [node.memory-pressure, node.not-ready]}
      - misses: the live stream, which has the condition
        given: [*reclaims-memory]
        expect: {incidents: 0}

  - <<: *pressure
    name: node.memory-pressure
    when:
      - {from: condition, kind: Node, type: MemoryPressure, status: "True"}
    title: "Node {node} is running out of memory"
    summary: "memory pressure on {count:node}"
    advice: |
      Find the pods on {node} that use far more than they request and raise their requests, or reserve more for the system.
      $ kubectl top pods -A --sort-by memory
    cases:
      - fires: two nodes at once
        seen: kubernetes/kubernetes#107899
        given:
          - &short {on: Node/node-1, condition: MemoryPressure, reason: KubeletHasInsufficientMemory, text: kubelet has insufficient memory available}
          - {<<: *short, on: Node/node-2}
        run_for: 3m
        expect: {affected: [node-1, node-2], severity: warning}
      - misses: nothing is known of a lost node's memory
        given: [{on: Node/node-1, condition: MemoryPressure, status: Unknown, reason: NodeStatusUnknown}]
        run_for: 3m

  - <<: *pressure
    name: node.pid-pressure
    when:
      - {from: condition, kind: Node, type: PIDPressure, status: "True"}
    explains: [*tainted, *crowded, *needs-runtime]
    title: "Node {node} is running out of process IDs"
    summary: "PID pressure on {count:node}"
    advice: |
      On {node}, find the pod that leaks threads or zombies (ps -eLf), and set the kubelet's podPidsLimit.
      $ kubectl get pods -A --field-selector spec.nodeName={node}
    cases:
      - fires: the kubelet says so
        seen: kubernetes/kubernetes pkg/kubelet/nodestatus/setters.go
        given:
          - &forks {on: Node/node-1, condition: PIDPressure, reason: KubeletHasInsufficientPID, text: kubelet has insufficient PID available}
        run_for: 3m
      - misses: it passes
        given: [*forks, {at: 1m, on: Node/node-1, condition: PIDPressure, status: "False"}]
        run_for: 2m

  - <<: *state
    name: node.not-ready
    family: readiness
    when:
      - {from: condition, kind: Node, type: Ready, status: Unknown}
      - {from: condition, kind: Node, type: Ready, status: "False"}
    severity: critical
    same_cause: "{reason}"
    caused_by:
      - {signature: [node.memory-pressure, node.disk-pressure, node.pid-pressure], began_within: 1m}
    explains:
      - *tainted
      - *crowded
      # The volume is still attached to the node of the pod that had it.
      - {signature: storage.multi-attach, via: [claims, pods, node], began_within: 2m}
    title: "Node {node} is not ready"
    summary: "{count:node} not ready"
    advice: |
      Check that the machine is up and reaches the API server, then read journalctl -u kubelet on it. If it is gone for good, delete the Node to free its pods and volumes.
      $ kubectl describe node {node}
    cases:
      - fires: its pods and their replacements are one incident
        seen: tests/captures/node-lost
        given:
          - *running
          - {on: Pod/mail/relay-1, state: ready}
          - *lost
          - {taint: "node.kubernetes.io/unreachable:NoSchedule"}
          - {state: unready, event: NodeNotReady, text: Node is not ready}
          - {on: Pod/mail/relay-1, state: unready}
          - {at: 6m, state: terminating}
          - {<<: *shut-out, text: "0/3 nodes are available: 1 node(s) had untolerated taint(s), 2 Insufficient memory."}
          - {<<: *back, at: 18m}
          - {state: deleted}
          - {on: Pod/shop/web-2, state: ready}
          - {on: Pod/mail/relay-1, state: ready}
        run_for: 3m
        expect:
          object: Node/node-1
          affected: [node-1, shop/web, mail/relay]
          chain: [node.not-ready, scheduling.memory]
          severity: critical
          opens_by: 4m
          resolution: recovered
      - fires: its volume cannot follow the pod
        given:
          - {on: PersistentVolumeClaim/shop/data, state: ready}
          - {state: ready, set: {spec: {volumes: &data [{name: data, persistentVolumeClaim: {claimName: data}}]}}}
          - *lost
          - {state: unready}
          - {at: 6m, state: terminating}
          - on: Pod/shop/web-2
            set: {spec: {nodeName: node-2, volumes: *data}}
            event: FailedAttachVolume
            text: Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) web-1
        run_for: 9m
        expect: {chain: [node.not-ready, storage.multi-attach]}
      - fires: a zone goes down
        given:
          - *running
          - {on: Node/node-2, state: ready}
          - {on: Node/node-3, state: ready}
          - *lost
          - {<<: *lost, on: Node/node-2, at: 65s}
          - {<<: *lost, on: Node/node-3, at: 80s}
        run_for: 3m
        expect: {says: 3 nodes not ready}
      - fires: a node that is removed meanwhile is no part of it
        given:
          - *running
          - {on: Node/node-2, state: ready}
          - *lost
          - {at: 4m, on: Node/node-2, taint: "ToBeDeletedByClusterAutoscaler:NoSchedule"}
          - {<<: *lost, on: Node/node-2, at: 5m}
        run_for: 2m
        expect: {affected: [node-1]}
      - fires: a pod that was already crashing keeps its own incident
        given:
          - {crash: "", reason: OOMKilled, repeat: 12}
          - {<<: *lost, at: 4m}
        run_for: 4m
        expect: {incidents: 2, cause: workload.oom-killed, changes: {merged: 0}}
      - misses: it reboots within two minutes
        given: [*running, *lost, {<<: *back, at: 3m}]
        run_for: 2m
        expect: {incidents: 0}

  - name: node.not-ready/flapping
    family: flapping
    vague: true
    when:
      - {from: event, kind: Node, reason: NodeNotReady}
    count: {times: 4, within: 30m}
    settle: 5m
    clears: {when: quiet, for: 10m}
    excused_by:
      - {signature: [node.joining, node.leaving]}
    title: "Node {node} keeps going NotReady"
    summary: "{count:node} unsteady"
    advice: |
      Look on {node} for a kubelet starved of memory or disk I/O, and for a lossy path to the API server.
      $ kubectl describe node {node}
    cases:
      - fires: four times in ten minutes
        seen: k3s-io/k3s#838
        given:
          - &blip {on: Node/node-1, event: NodeNotReady, normal: true, text: "Node node-1 status is now: NodeNotReady", repeat: 4, every: 3m}
        run_for: 1m
        expect: {severity: warning}
      - misses: many times in its long life
        given: [{<<: *blip, repeat: 1, count: 12, over: 200h}]
        run_for: 6m

  - <<: *drain
    name: node.drain-blocked
    when:
      - {from: analysis, analysis: drain-blocked}
    settle: 3m
    clears: {when: unmatched}
    same_cause: "{budget_namespace}/{budget}"
    title: "Disruption budget {budget_namespace}/{budget} blocks the drain of node {node}"
    summary: "budget {budget} allows no disruption"
    advice: |
      Add a replica or repair the unready ones, so that {protected} may go, or loosen the budget.
      $ kubectl -n {budget_namespace} describe poddisruptionbudget {budget}
    cases:
      - fires: the budget allows nothing
        seen: tests/captures/lab-drain-blocked
        given:
          - *running
          - *budget
          - *cordon
          - {<<: *shut-out, on: Pod/mail/relay-1, text: "0/1 nodes are available: 1 node(s) were unschedulable."}
          - {<<: *back, at: 5m}
          - {on: Pod/mail/relay-1, state: ready}
        run_for: 3m
        expect: {object: Node/node-1, chain: [node.drain-blocked, scheduling.cordoned], opens_by: 200s, resolution: recovered}
      - misses: the drain waits for a replica, and goes on
        given: [*running, *budget, *cordon, {at: 2m, on: Pod/shop/web-2, set: {spec: {nodeName: node-2}}, state: ready}, {state: deleted}]
        run_for: 3m
        expect: {incidents: 0}
      - misses: the node is only cordoned
        given: [*running, {on: Pod/mail/relay-1, state: ready}, *budget, *cordon]
        run_for: 4m

  # The same verdict on the pod, so that its team hears of it too.
  - name: node.drain-blocked/pod
    family: drain-protected
    role: explanation
    when:
      - {from: analysis, analysis: drain-blocked}
    about: "Pod/{budget_namespace}/{protected}"
    clears: {when: unmatched}
    caused_by:
      - {signature: node.drain-blocked, via: node}
    title: "Pod {object} may not be evicted"
    summary: "{who} may not be evicted"
    cases:
      - fires: its workload is affected
        seen: tests/captures/lab-drain-blocked
        given: [*running, *budget, *cordon]
        run_for: 4m
        expect: {object: Node/node-1, affected: [node-1, shop/web]}
      - misses: the budget lets one go
        given: [*running, *budget, {on: PodDisruptionBudget/shop/web, set: {status: {disruptionsAllowed: 1}}}, *cordon]
        run_for: 4m
        expect: {incidents: 0}

  - <<: *drain
    name: node.drain-blocked/autoscaler
    family: drain-refused
    vague: true
    when:
      - {from: event, reason: ScaleDownFailed, kind: Node, text: 'disruption budget'}
      - {from: event, reason: FailedConsistencyCheck, text: 'is blocking evictions'}
    settle: 3m
    clears: {when: quiet, for: 20m}
    title: "A disruption budget keeps the autoscaler from removing {name}"
    summary: "evictions are refused"
    advice: |
      Add a replica to the workload that the message names, or loosen its budget.
      $ kubectl get poddisruptionbudgets -A
    cases:
      - fires: cluster-autoscaler gives up twice
        seen: deckhouse/deckhouse#6098
        given:
          - &refused {on: Node/node-1, event: ScaleDownFailed, text: "failed to drain and delete node: Failed to drain node /node-1, due to following errors: [failed to evict pod shop/web-1 within allowed timeout (last error: Cannot evict pod as it would violate the pod's disruption budget.)]"}
          - {<<: *refused, at: 7m}
        run_for: 1m
      - misses: its next try works
        given: [*refused, {at: 7m, on: Node/node-1, state: deleted}]
        run_for: 1m
      - misses: Karpenter passes the node over
        given:
          - {on: Node/node-1, event: DisruptionBlocked, normal: true, text: 'Pdb "shop/web" prevents pod evictions', repeat: 4, every: 2m}
        run_for: 1m
        expect: {incidents: 0}

  # Karpenter says this during every drain, so only one that goes on counts.
  - <<: *drain
    name: node.drain-blocked/karpenter
    family: drain-waiting
    vague: true
    when:
      - {from: event, kind: Node, reason: FailedDraining}
    settle: 15m
    clears: {when: quiet, for: 5m}
    title: "Karpenter cannot finish draining node {node}"
    summary: "pods are waiting to be evicted"
    advice: |
      Look among the pods left for a disruption budget that allows nothing, or a karpenter.sh/do-not-disrupt annotation.
      $ kubectl get pods -A --field-selector spec.nodeName={node}
    cases:
      - fires: for a quarter of an hour
        seen: aws/karpenter-provider-aws#5806
        given:
          - &draining {on: Node/node-1, event: FailedDraining, text: "Failed to drain node, 4 pods are waiting to be evicted", repeat: 9, every: 2m}
        run_for: 1m
      - misses: an ordinary consolidation
        given: [{<<: *draining, repeat: 3}, {at: 5m, on: Node/node-1, state: deleted}]
        run_for: 11m
        expect: {incidents: 0}

  - name: node.joining
    role: context
    when:
      - {from: condition, kind: Node, type: Ready, status: "False"}
    where: [age < 30s]
    clears:
      when: quiet
      for: 6m
      on:
        - {from: condition, kind: Node, type: Ready, status: "True"}
    title: "Node {node} is joining"
    cases:
      - fires: it is ready after four minutes
        seen: kubernetes/kubernetes pkg/kubelet/runtime.go
        given:
          - &new {<<: *unwell, at: 0s, text: container runtime status check may not have completed yet}
          - {<<: *back, at: 4m}
        run_for: 1m
      - fires: it never gets ready
        given: [*new]
        run_for: 7m
        expect: {incidents: 1, cause: node.not-ready}
      - misses: it has been in the cluster for a while
        given: [*running, *unwell]
        run_for: 1m

  # If the workloads do not come back, their own symptoms open the incident, with the node as its cause.
  - name: node.leaving
    family: leaving-status
    role: context
    when:
      - from: taint
        reason:
          - node.kubernetes.io/unschedulable
          - node.kubernetes.io/out-of-service
          - node.cloudprovider.kubernetes.io/shutdown
          - ToBeDeletedByClusterAutoscaler
          - karpenter.sh/disrupt*
          - cloud.google.com/impending-node-termination
          - aws-node-termination-handler/*
      - {from: condition, kind: Node, type: Ready, status: "False", text: 'node is shutting down'}
      - {from: condition, kind: Node, type: [VMEventScheduled, Terminating], status: "True"}
      - {from: analysis, kind: Node, analysis: stuck-deleting}
    clears: {when: unmatched}
    title: "Node {node} is leaving"
    cases:
      - fires: a spot machine is reclaimed, and its pod comes back elsewhere
        seen: kubernetes-sigs/kubernetes-mixin#460
        given:
          - *running
          - {taint: "cloud.google.com/impending-node-termination:NoSchedule"}
          - *lost
          - {state: deleted}
          - {on: Pod/shop/web-2, set: {spec: {nodeName: node-2}}, state: ready}
          - {at: 7m, on: Node/node-1, state: deleted}
        run_for: 1m
      - fires: it is drained and takes five minutes to reboot
        given: [*cordon, *lost, {<<: *back, at: 6m}]
        run_for: 1m
      - fires: its pod does not come back
        given: [*running, *cordon, *lost, {state: unready}]
        run_for: 11m
        expect: {incidents: 1, cause: node.not-ready}
      - misses: the autoscaler only considers removing it
        given: [{taint: "DeletionCandidateOfClusterAutoscaler:PreferNoSchedule"}, *lost]
        run_for: 3m
        expect: {cause: node.not-ready}

  - name: node.leaving/notice
    family: leaving-notice
    role: context
    when:
      - from: event
        kind: [Node, NodeClaim, Pod]
        reason: [SpotInterrupted, SpotInterruption, TerminatingOnInterruption, InstanceTerminating, InstanceStopping, DisruptionTerminating, PreemptScheduled, TerminateScheduled, RebootScheduled, RedeployScheduled]
      - {from: event, kind: Node, reason: [Shutdown, ScaleDown, DeletingNode]}
      # The condition gives way to Ready=Unknown once the machine is off.
      - {from: condition, kind: Node, type: Ready, status: "False", text: 'node is shutting down'}
    title: "{kind} {object} has been given notice"
    cases:
      - fires: a spot interruption
        seen: aws/karpenter-provider-aws pkg/controllers/interruption/events/events.go
        given:
          - &notice {on: Node/node-1, event: SpotInterrupted, text: Spot interruption warning was triggered}
          - {<<: *lost, at: 2m}
          - {at: 8m, on: Node/node-1, state: deleted}
        run_for: 1m
      - fires: a graceful shutdown
        seen: kubernetes/website#41175
        given: [{on: Node/node-1, state: ready}, {<<: *unwell, text: node is shutting down}, {<<: *lost, at: 2m}, {<<: *back, at: 7m}]
        run_for: 1m
      - misses: a mere recommendation
        given:
          - {on: Node/node-1, event: SpotRebalanceRecommendation, normal: true, text: Spot rebalance recommendation was triggered}
          - *lost
        run_for: 3m
        expect: {cause: node.not-ready}

  # Warnings that are harmless, or that repeat what a condition says.
  - name: node.routine
    role: context
    when:
      - from: event
        kind: [Node, NodeClaim]
        reason:
          - CgroupV1
          - InvalidDiskCapacity
          - PossibleMemoryBackedVolumesOnDisk
          - Rebooted
          - EvictionThresholdMet
          - FreeDiskSpaceFailed
          - ImageGCFailed
          - ContainerGCFailed
          - SystemOOM
          - OOMKilling
          - Ext4Warning
          - UnregisterNetDevice
          - KubeletStart
          - ContainerdStart
          - DockerStart
          - NodeSysctlChange
          - FreezeScheduled
          - AwaitingVolumeDetachment
          - TerminationGracePeriodExpiring
      - {from: event, kind: Pod, reason: NodeNotReady}
    title: "A routine warning on {kind} {object}"
    cases:
      - fires: every start of the kubelet
        seen: tests/captures/cloud-provider-missing
        given:
          - {on: Node/node-1, event: CgroupV1, text: "cgroup v1 support is in maintenance mode, please migrate to cgroup v2", repeat: 12, every: 1m}
        run_for: 1m
      - misses: the kubelet cannot be set up
        given: [{on: Node/node-1, event: KubeletSetupFailed, text: failed to start the container manager}]
        run_for: 1m
