# Why a pod has no node.
#
# The scheduler lists, for each node, the first filter that turned the pod away. The nodes that got furthest are the
# ones that otherwise fitted, so the family below is in the reverse of the order in which the filters run.
# Each pattern starts with ^([^.]|\.\S)*, which keeps it in the first sentence and out of the part on preemption.
shared:
  reason: &reason
    family: scheduling
    when:
      - {from: event, reason: FailedScheduling, except: '^Failed to schedule pod'}
      - {from: condition, type: PodScheduled, status: "False"}
    settle: 3m
    clears: {when: scheduled}
    # An autoscaler may nominate only some replicas. If no node comes, scheduling.pending ends the wait.
    excused_by:
      - {signature: scheduling.awaiting-node, via: replicas}
      - {signature: storage.provisioning-started, via: claims}
  at-limit: &at-limit
    from: event
    reason: NotTriggerScaleUp
    text: 'max (node group size|limit|total nodes in cluster|cluster [\w, ]+ limit) reached'
  steps:
    - &pending {state: unscheduled}
    - &placed {at: 5m, state: ready}
    - &full {event: FailedScheduling, text: "0/3 nodes are available: 3 Insufficient cpu."}
    - &triggered {event: TriggeredScaleUp, normal: true, text: "pod triggered scale-up: [{workers 3->4 (max: 6)}]"}
    - &lacks-memory
      event: FailedScheduling
      text: "0/2 nodes are available: 2 Insufficient memory."

rules:
  - <<: *reason
    name: scheduling.anti-affinity
    text: '^([^.]|\.\S)*(didn''t (match pod|satisfy existing pods) anti-affinity|match pod affinity/anti-affinity|MatchInterPodAffinity)'
    title: "Anti-affinity rules leave no node for {workload_kind} {namespace}/{workload}"
    summary: "every suitable node holds a pod that it must avoid"
    advice: |
      Add a node, run fewer replicas or make the rule preferred. A rollout needs a spare node, or maxUnavailable above 0.
      $ kubectl -n {namespace} get pod {pod} -o jsonpath='{{.spec.affinity}}'
    cases:
      - fires: the last of five reasons
        seen: aws/karpenter-provider-aws#6447
        given:
          - *pending
          - event: FailedScheduling
            text: "0/20 nodes are available: 1 node(s) had untolerated taint {os: windows}, 2 node(s) had untolerated taint {eks.amazonaws.com/compute-type: fargate}, 4 node(s) didn't match Pod's node affinity/selector, 4 node(s) didn't match pod anti-affinity rules, 9 node(s) didn't match pod topology spread constraints. preemption: 0/20 nodes are available: 13 No preemption victims found for incoming pod, 7 Preemption is not helpful for scheduling."
        run_for: 4m
        expect: {object: Deployment/shop/web, severity: critical, chain: [scheduling.anti-affinity, scheduling.pending], opens_by: 200s}
      - fires: the wording before 1.21
        seen: kubernetes/kubernetes#100400
        given:
          - *pending
          - {event: FailedScheduling, text: "0/20 nodes are available: 1 node(s) didn't match pod affinity/anti-affinity, 19 node(s) didn't match node selector."}
        run_for: 4m
      - misses: it is named only in the part on preemption
        given:
          - *pending
          - {event: FailedScheduling, text: "0/2 nodes are available: 2 Insufficient cpu. preemption: 0/2 nodes are available: 2 node(s) didn't match pod anti-affinity rules."}
        run_for: 4m
        expect: {cause: scheduling.cpu}

  - <<: *reason
    name: scheduling.pod-affinity
    text: '^([^.]|\.\S)*didn''t match pod affinity rules'
    title: "No node holds the pods that {workload_kind} {namespace}/{workload} must run beside"
    summary: "no suitable node meets its pod affinity"
    advice: |
      Check that the pods its podAffinity selects are running, and on nodes that have room for it.
      $ kubectl -n {namespace} get pod {pod} -o jsonpath='{{.spec.affinity.podAffinity}}'
    cases:
      - fires: its partner is not on the node with the GPU
        seen: loft-sh/devpod-provider-kubernetes#63
        given:
          - *pending
          - {event: FailedScheduling, text: "0/4 nodes are available: 1 node(s) didn't match pod affinity rules, 3 Insufficient nvidia.com/gpu."}
        run_for: 4m
      - misses: its partner starts a minute later
        given:
          - *pending
          - {event: FailedScheduling, text: "0/4 nodes are available: 4 node(s) didn't match pod affinity rules."}
          - {at: 1m, state: ready}
        run_for: 4m

  - <<: *reason
    name: scheduling.topology-spread
    text: '^([^.]|\.\S)*didn''t match pod topology spread constraints'
    title: "{workload_kind} {namespace}/{workload} cannot be spread as it demands"
    summary: "no node meets its topology spread constraints"
    advice: |
      Add a node where it has fewest pods and check that nodes carry the topologyKey label, or use whenUnsatisfiable: ScheduleAnyway.
      $ kubectl -n {namespace} get pod {pod} -o jsonpath='{{.spec.topologySpreadConstraints}}'
    cases:
      - fires: beside taints
        seen: red-hat-storage/ocs-operator#4163
        given:
          - *pending
          - {event: FailedScheduling, text: "0/5 nodes are available: 2 node(s) didn't match pod topology spread constraints, 3 node(s) had untolerated taint {node-role.kubernetes.io/master: }. preemption: 0/5 nodes are available: 2 node(s) didn't match pod topology spread constraints, 3 Preemption is not helpful for scheduling."}
        run_for: 4m
      - misses: the autoscaler adds a node in the missing zone
        given:
          - *pending
          - {event: FailedScheduling, text: "0/2 nodes are available: 2 node(s) didn't match pod topology spread constraints."}
          - *triggered
          - *placed
        run_for: 1m
        expect: {incidents: 0}

  - <<: *reason
    name: scheduling.volume-zone
    text: '^([^.]|\.\S)*(volume node affinity conflict|match PersistentVolume''s node affinity|no available volume zone|NoVolumeZoneConflict|VolumeNodeAffinityConflict)'
    title: "No usable node can reach the volume of {workload_kind} {namespace}/{workload}"
    summary: "its volume is tied to another zone or node"
    advice: |
      Make room on a node in the volume's zone. For new volumes, use a class with volumeBindingMode: WaitForFirstConsumer.
      $ kubectl get pv -o custom-columns=CLAIM:.spec.claimRef.name,WHERE:.spec.nodeAffinity
    cases:
      - fires: the nodes that it selects are in another zone
        seen: yugabyte/yugabyte-db#20349
        given:
          - *pending
          - {event: FailedScheduling, text: "0/10 nodes are available: 3 node(s) had volume node affinity conflict, 7 node(s) didn't match Pod's node affinity/selector. preemption: 0/10 nodes are available: 10 Preemption is not helpful for scheduling.."}
        run_for: 4m
      - fires: a predicate of Kubernetes 1.5
        seen: kubernetes/kubernetes#41070
        given:
          - *pending
          - {event: FailedScheduling, text: "pod (web-1) failed to fit in any node fit failure summary on nodes : NoVolumeZoneConflict (3), PodToleratesNodeTaints (1)"}
        run_for: 4m
      - misses: the affinity is the pod's own
        given:
          - *pending
          - {event: FailedScheduling, text: "0/3 nodes are available: 3 node(s) didn't match Pod's node affinity/selector."}
        run_for: 4m

  - <<: *reason
    name: scheduling.volume-limit
    text: '^([^.]|\.\S)*(exceed max volume count|MaxVolumeCount)'
    same_cause: attachments
    title: "No node can attach another volume for {who}"
    summary: "the nodes hold as many volumes as they can"
    advice: |
      Add a node, or use a machine type that takes more disks.
      $ kubectl get volumeattachments
    cases:
      - fires: every worker is at its limit
        seen: digitalocean/csi-digitalocean#314
        given:
          - *pending
          - {event: FailedScheduling, text: "0/3 nodes are available: 1 node(s) had taints that the pod didn't tolerate, 2 node(s) exceed max volume count."}
        run_for: 4m
      - misses: a volume is detached in time
        given:
          - *pending
          - {event: FailedScheduling, text: "0/2 nodes are available: 2 node(s) exceed max volume count."}
          - {at: 2m, state: ready}
        run_for: 2m

  # Before CPU and memory, which the nodes that lack a device are often short of as well.
  - <<: *reason
    name: scheduling.extended-resource
    text: '^([^.]|\.\S)*Insufficient (?<resource>[\w.-]+/[\w.-]*\w|hugepages-\w+|ephemeral-storage)'
    same_cause: "{resource}"
    title: "No node has enough free {resource} for {who}"
    summary: "not enough {resource} on any node"
    advice: |
      Check that some node offers {resource} (a device needs its plugin running), then free some or ask for less.
      $ kubectl describe nodes
    cases:
      - fires: no GPU is free
        seen: NVIDIA/k8s-device-plugin#119
        given:
          - *pending
          - {event: FailedScheduling, text: "0/2 nodes are available: 1 Insufficient nvidia.com/gpu, 1 node(s) were unschedulable."}
        run_for: 4m
        expect: {says: "enough free nvidia.com/gpu for shop/web"}
      - misses: the resource is memory
        given: [*pending, *lacks-memory]
        run_for: 4m

  # Where both are short, the one that more nodes lack is the one to add.
  - <<: *reason
    name: scheduling.cpu
    text: '^([^.]|\.\S)*?((?<lack_cpu>\d+) )?Insufficient cpu(([^.]|\.\S)*?(?<lack_memory>\d+) Insufficient memory)?'
    defaults: {lack_cpu: "0", lack_memory: "0"}
    where: [lack_cpu >= lack_memory]
    same_cause: cpu
    title: "No node has enough free CPU for {who}"
    summary: "not enough unrequested CPU on any node"
    advice: |
      Lower the CPU request of {workload}, or add a node. Requests count here, not actual use.
      $ kubectl -n {namespace} get pod {pod} -o jsonpath='{{.spec.containers[*].resources.requests}}'
    cases:
      - fires: the taint of the control plane is not the reason
        seen: kubernetes/kubernetes#33777
        given:
          - *pending
          - {event: FailedScheduling, text: "0/25 nodes are available: 1 Insufficient pods, 1 PodToleratesNodeTaints, 23 Insufficient cpu."}
          - *placed
        run_for: 3m
        expect: {object: Deployment/shop/web, evidence: Insufficient cpu, resolution: recovered}
      - fires: a full cluster is one incident, read from the pods' conditions
        given:
          - &unplaced {state: unscheduled, condition: PodScheduled, status: "False", reason: Unschedulable, text: "0/3 nodes are available: 1 node(s) had untolerated taint(s), 2 Insufficient cpu. no new claims to deallocate, preemption: 0/3 nodes are available: 3 Preemption is not helpful for scheduling."}
          - {<<: *unplaced, on: Pod/mail/relay-1}
        run_for: 4m
        expect: {affected: [shop/web, mail/relay]}
      - misses: a rollout frees the room
        given: [*pending, *full, {at: 90s, state: ready}]
        run_for: 3m
        expect: {incidents: 0}

  - <<: *reason
    name: scheduling.memory
    text: '^([^.]|\.\S)*Insufficient memory'
    same_cause: memory
    title: "No node has enough free memory for {who}"
    summary: "not enough unrequested memory on any node"
    advice: |
      Lower the memory request of {workload}, or add a node. Requests count here, not actual use.
      $ kubectl -n {namespace} get pod {pod} -o jsonpath='{{.spec.containers[*].resources.requests}}'
    cases:
      - fires: more nodes lack memory than CPU
        seen: 2i2c-org/infrastructure#2248
        given:
          - *pending
          - {event: FailedScheduling, text: "0/212 nodes are available: 200 node(s) had untolerated taint {pool.example.com: batch}, 5 Insufficient cpu, 7 node(s) had untolerated taint {pool.example.com: user}, 8 Insufficient memory. preemption: 0/212 nodes are available: 207 Preemption is not helpful for scheduling, 5 No preemption victims found for incoming pod."}
        run_for: 4m
      - misses: Karpenter starts a node for it
        given:
          - *pending
          - *lacks-memory
          - {event: Nominated, normal: true, text: "Pod should schedule on: nodeclaim/default-x7k2p"}
          - *placed
        run_for: 1m
        expect: {incidents: 0}

  - <<: *reason
    name: scheduling.pod-limit
    text: '^([^.]|\.\S)*(Too many|Insufficient) pods'
    same_cause: pods
    title: "No node can take another pod for {who}"
    summary: "the nodes run as many pods as they may"
    advice: |
      Add a node, or raise the kubelet's maxPods if the network has the addresses.
      $ kubectl get nodes -o custom-columns=NODE:.metadata.name,PODS:.status.allocatable.pods
    cases:
      - fires: every open node is full
        seen: kubernetes/kubernetes#107194
        given:
          - *pending
          - {event: FailedScheduling, text: "0/5 nodes are available: 2 node(s) were unschedulable, 3 Insufficient pods."}
        run_for: 4m
      - misses: the autoscaler adds a node
        given: [*pending, {event: FailedScheduling, text: "0/3 nodes are available: 3 Too many pods."}, *triggered, *placed]
        run_for: 1m

  - <<: *reason
    name: scheduling.host-port
    text: '^([^.]|\.\S)*(didn''t have free ports|PodFitsHostPorts)'
    title: "The host port of {workload_kind} {namespace}/{workload} is taken on every suitable node"
    summary: "its host port is taken"
    advice: |
      Drop the hostPort, or run one replica per node. A rollout needs maxUnavailable above 0 for the old pod to let go.
      $ kubectl -n {namespace} get pod {pod} -o jsonpath='{{.spec.containers[*].ports}}'
    cases:
      - fires: on the one node that it selects
        seen: MoJo2600/pihole-kubernetes#180
        given:
          - *pending
          - {condition: PodScheduled, status: "False", text: "0/3 nodes are available: 1 node(s) didn't have free ports for the requested pod ports, 2 node(s) didn't match Pod's node affinity/selector."}
        run_for: 4m
      - misses: the old pod lets go of it
        given:
          - *pending
          - {event: FailedScheduling, text: "0/1 nodes are available: 1 node(s) didn't have free ports for the requested pod ports."}
          - {at: 40s, state: ready}
        run_for: 3m

  # The other nodes fail the selector, but the one that it picks is cordoned.
  - <<: *reason
    name: scheduling.cordoned/selected
    text: '^([^.]|\.\S)*were unschedulable'
    where: [node_selector != "", cordoned_node != ""]
    blame: "Node/{cordoned_node}"
    same_cause: cordon
    title: "The cordon on {cordoned_node|a node} shuts out {who}: no other node has the labels"
    summary: "the selected node is cordoned"
    advice: &uncordon |
      Uncordon {cordoned_node|a node} if its maintenance is over, or add a node.
      $ kubectl get nodes --field-selector spec.unschedulable=true
    cases:
      - fires: the pod is pinned to it
        seen: kubernetes/kubernetes#107194
        given:
          - &cordon {taint: "node.kubernetes.io/unschedulable:NoSchedule", set: {spec: {unschedulable: true}}}
          - {on: Node/node-1, set: {metadata: {labels: {disk: ssd}}}}
          - &selective {state: unscheduled, set: {spec: {nodeSelector: {disk: ssd}}}}
          - &unmatched {event: FailedScheduling, text: "0/3 nodes are available: 1 node(s) were unschedulable, 2 node(s) didn't match Pod's node affinity/selector."}
        run_for: 4m
        expect: {object: Node/node-1}
      - misses: the cordoned node would not match either
        given: [*cordon, *selective, *unmatched]
        run_for: 4m
        expect: {cause: scheduling.node-selector}

  # The scheduler has one message for a selector and an affinity, so the pod's spec decides.
  - <<: *reason
    name: scheduling.node-selector
    text: '^([^.]|\.\S)*(didn''t match (node selector|Pod''s node affinity)|MatchNodeSelector)'
    where: [node_selector != ""]
    same_cause: "{node_selector}"
    title: "No usable node matches the selector {node_selector} of {who}"
    summary: "no usable node matches its node selector"
    advice: |
      Correct the nodeSelector of {workload} (and its node affinity, if it has one), or label a node.
      Nodes that do match carry the taint {taints}.
      $ kubectl get nodes --show-labels
    cases:
      - fires: a predicate of Kubernetes 1.6
        seen: kubernetes/kops#2730
        given:
          - *selective
          - {event: FailedScheduling, text: "pod (web-1) failed to fit in any node - fit failure summary on nodes : MatchNodeSelector (2), PodToleratesNodeTaints (1)"}
        run_for: 4m
      - misses: the nodes that it selects are full
        given:
          - *selective
          - {event: FailedScheduling, text: "0/55 nodes are available: 19 Insufficient cpu, 36 node(s) didn't match Pod's node affinity/selector."}
        run_for: 4m
        expect: {cause: scheduling.cpu}

  - <<: *reason
    name: scheduling.node-affinity
    text: '^([^.]|\.\S)*(didn''t match (node selector|Pod''s node affinity)|MatchNodeSelector|pod affinity terms conflict)'
    title: "No usable node meets the node affinity of {workload_kind} {namespace}/{workload}"
    summary: "no usable node matches its node affinity"
    advice: |
      Correct its required nodeAffinity, or label a node. If a node does match, that node is cordoned or tainted.
      $ kubectl -n {namespace} get pod {pod} -o jsonpath='{{.spec.affinity.nodeAffinity}}'
    cases:
      - fires: no node matches
        seen: kubernetes/autoscaler#4613
        given:
          - *pending
          - {event: FailedScheduling, text: "0/3 nodes are available: 3 node(s) didn't match Pod's node affinity."}
        run_for: 4m
      - misses: its pool grows from nothing
        given:
          - *pending
          - {event: FailedScheduling, text: "0/3 nodes are available: 3 node(s) didn't match Pod's node affinity/selector."}
          - *triggered
          - *placed
        run_for: 1m
        expect: {incidents: 0}

  # Since 1.34 the scheduler does not name a taint, so the nodes must show that the others are the control plane.
  - <<: *reason
    name: scheduling.cordoned/workers
    text: '^([^.]|\.\S)*(taint\(s\), \d+ node\(s\) were unschedulable|were unschedulable, \d+ node\(s\) had untolerated taint\(s\))'
    where: [cordoned_node != "", 'taints == "node.kubernetes.io/unschedulable:NoSchedule"']
    blame: "Node/{cordoned_node}"
    same_cause: cordon
    title: "The cordon on {cordoned_node|a node} leaves only the control plane for {who}"
    summary: "the untainted nodes are cordoned"
    advice: *uncordon
    cases:
      - fires: the scheduler does not name the taint
        seen: kubernetes/kubernetes#107194
        given:
          - *cordon
          - {on: Node/control, taint: "node-role.kubernetes.io/control-plane:NoSchedule"}
          - *pending
          - {event: FailedScheduling, text: "0/2 nodes are available: 1 node(s) had untolerated taint(s), 1 node(s) were unschedulable."}
        run_for: 4m
        expect: {object: Node/node-1}
      - misses: the open nodes are full
        given: [*cordon, *pending, {event: FailedScheduling, text: "0/3 nodes are available: 1 node(s) were unschedulable, 2 Insufficient cpu."}]
        run_for: 4m
        expect: {cause: scheduling.cpu}

  # The control plane is meant to turn pods away, so beside its taint a cordon is the reason.
  - <<: *reason
    name: scheduling.taint
    text: '^([^.]|\.\S)*(had (untolerated )?taint|PodToleratesNodeTaints)'
    except: 'available: (\d+ node\(s\) (were unschedulable|had (untolerated )?taint \{node-role[^}]*/(control-plane|master):[^}]*\}[^.\d]*)(, )?){2}\.'
    same_cause: "{taints}"
    title: "Taints keep {who} off every node"
    summary: "no node without a taint"
    advice: |
      Remove the taint ({taints|see below}) if it was left behind, or give {workload} a toleration for it.
      $ kubectl get nodes -o custom-columns=NODE:.metadata.name,TAINTS:.spec.taints
    cases:
      - fires: one taint stops two workloads
        seen: tests/captures/node-lost
        given:
          - {taint: "dedicated:NoSchedule"}
          - &tainted {state: unscheduled, event: FailedScheduling, text: "0/1 nodes are available: 1 node(s) had untolerated taint(s). no new claims to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."}
          - {<<: *tainted, on: Pod/mail/relay-1}
        run_for: 4m
        expect: {affected: [shop/web, mail/relay], says: dedicated}
      - fires: the only node is the control plane
        seen: kubeedge/website#272
        given:
          - *pending
          - {event: FailedScheduling, text: "0/1 nodes are available: 1 node(s) had taint {node-role.kubernetes.io/control-plane: }, that the pod didn't tolerate."}
        run_for: 4m
      - misses: the workers are cordoned
        given:
          - *pending
          - {event: FailedScheduling, text: "0/3 nodes are available: 1 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }, 2 node(s) were unschedulable. preemption: 0/3 nodes are available: 3 Preemption is not helpful for scheduling."}
        run_for: 4m
        expect: {cause: scheduling.cordoned}

  - <<: *reason
    name: scheduling.cordoned
    text: '^([^.]|\.\S)*(were unschedulable|NodeUnschedulable)'
    blame: "Node/{cordoned_node}"
    same_cause: cordon
    title: "Every node that could run {who} is cordoned"
    summary: "the nodes are cordoned"
    advice: *uncordon
    cases:
      - fires: a cordon was left on
        seen: kubernetes/kubernetes#107194
        given:
          - *cordon
          - &shut-out {state: unscheduled, event: FailedScheduling, text: "0/1 nodes are available: 1 node(s) were unschedulable."}
          - {at: 290s, on: Node/node-1, set: {spec: {taints: null, unschedulable: null}}}
          - *placed
        run_for: 3m
        expect: {object: Node/node-1, evidence: were unschedulable, resolution: recovered}
      - misses: an upgrade gives the node back
        given: [*cordon, *shut-out, {at: 150s, state: ready}]
        run_for: 2m
        expect: {incidents: 0}

  - <<: *reason
    name: scheduling.no-nodes
    text: '^no nodes available to schedule pods'
    same_cause: cluster
    title: "The cluster has no node to run {who}"
    summary: "no node has joined"
    advice: |
      Check that the node group has machines, and read the kubelet's journal on one that has not joined.
      $ kubectl get nodes
    cases:
      - fires: none ever joins
        seen: kubernetes/kubernetes#17154
        given: [*pending, &empty {event: FailedScheduling, text: no nodes available to schedule pods}]
        run_for: 4m
      - misses: the first is on its way
        given: [*pending, *empty, *triggered, *placed]
        run_for: 1m

  - name: scheduling.awaiting-node
    role: context
    when:
      - {from: event, kind: Pod, reason: [TriggeredScaleUp, Nominated]}
    clears: {when: scheduled, on: [*at-limit]}
    title: "{workload_kind} {namespace}/{workload} waits for a new node"
    cases:
      - fires: a node comes after eight minutes, for a replica that was not nominated too
        seen: kubernetes/autoscaler cluster-autoscaler/processors/status/eventing_scale_up_processor.go
        given:
          - *pending
          - *full
          - *triggered
          - {<<: *full, on: Pod/shop/web-2, state: unscheduled}
          - {at: 8m, state: ready}
          - {on: Pod/shop/web-2, state: ready}
        run_for: 3m
      - fires: the node never comes
        given: [*pending, *full, *triggered]
        run_for: 11m
        expect: {incidents: 1, cause: scheduling.cpu}
      - misses: the autoscaler declines
        given: [*pending, *full, {event: NotTriggerScaleUp, normal: true, text: "pod didn't trigger scale-up: 1 Insufficient cpu"}]
        run_for: 4m
        expect: {cause: scheduling.cpu}

  - name: scheduling.scale-up-failed
    family: scale-up
    when:
      - {from: event, kind: Pod, reason: FailedScaleUp}
      - {from: event, reason: NotTriggerScaleUp, text: 'in backoff after failed scale-up'}
      - {from: event, reason: FailedScheduling, text: '^Failed to schedule pod, .*(exceed limits for|insufficient capacity|(required|available) offering)'}
    settle: 3m
    clears: {when: scheduled}
    same_cause: autoscaler
    explains:
      - {signature: "scheduling.*", via: replicas}
    title: "The autoscaler fails to add a node for {who}"
    summary: "no new node can be started"
    advice: |
      Check the cloud's quota and capacity and the node pool's limits, or allow more machine types and zones.
      $ kubectl -n {namespace} events --for pod/{pod}
    cases:
      - fires: the node group is backing off
        seen: 2i2c-org/infrastructure#2185
        given:
          - *pending
          - *lacks-memory
          - *triggered
          - &backoff {at: 30s, event: NotTriggerScaleUp, normal: true, text: "pod didn't trigger scale-up: 1 node(s) didn't match Pod's node affinity/selector, 1 in backoff after failed scale-up"}
          - *placed
        run_for: 3m
        expect: {chain: [scheduling.scale-up-failed, scheduling.memory, scheduling.pending], opens_by: 4m, resolution: recovered}
      - fires: Karpenter's pool is at its limits
        seen: kubernetes-sigs/karpenter#2123
        given:
          - *pending
          - *full
          - {event: FailedScheduling, text: 'Failed to schedule pod, all available instance types exceed limits for nodepool: "general"'}
        run_for: 4m
      - misses: another node group steps in
        given: [*pending, *full, *triggered, *backoff, {at: 3m, state: ready}]
        run_for: 2m
        expect: {incidents: 0}

  # The autoscaler names full groups whether or not they would suit the pod, so this explains only a lack of room.
  - name: scheduling.scale-up-failed/limit
    family: scale-up
    role: explanation
    vague: true
    when: [*at-limit]
    clears: {when: scheduled}
    same_cause: autoscaler
    explains:
      - signature: [scheduling.cpu, scheduling.memory, scheduling.pod-limit, scheduling.extended-resource, scheduling.volume-limit]
        via: replicas
    title: "The autoscaler is at its size limit, and adds no node for {who}"
    summary: "the node group is at its maximum"
    advice: |
      Raise the node group's maximum size, or lower the requests of {workload}.
      $ kubectl -n kube-system describe configmap cluster-autoscaler-status
    cases:
      - fires: the group fills up while the pod waits
        seen: kubernetes/autoscaler#5692
        given:
          - *pending
          - *full
          - *triggered
          - &maximum {at: 1m, event: NotTriggerScaleUp, normal: true, text: "pod didn't trigger scale-up: 12 node(s) didn't match Pod's node affinity/selector, 3 max node group size reached"}
        run_for: 3m
        expect: {chain: [scheduling.scale-up-failed, scheduling.cpu]}
      - misses: more nodes would be tainted too
        given: [*tainted, *maximum]
        run_for: 3m
        expect: {cause: scheduling.taint}

  # The pod's status outlasts its events.
  - name: scheduling.rejected/once
    family: rejected-once
    role: explanation
    vague: true
    when:
      - {from: pod, type: Failed, reason: ["OutOf*", NodeAffinity, NodePorts, UnexpectedAdmissionError, TopologyAffinityError]}
    about: workload
    clears: {when: healthy}
    title: "The kubelet rejected a pod of {workload_kind} {namespace}/{workload} ({reason})"
    advice: |
      Give the node what the message says it lacks.
    cases:
      - fires: in a snapshot
        given: [&turned-down {state: failed, set: {status: {reason: OutOfcpu, message: "Pod was rejected: Node didn't have enough resource: cpu"}}}]
        snapshot: true
        run_for: 10s
        expect: {evidence: enough resource}
      - misses: one pod in the live stream
        given: [*turned-down]
        run_for: 3m
        expect: {incidents: 0}

  - name: scheduling.rejected
    when:
      - from: event
        kind: Pod
        reason: ["OutOf*", NodeAffinity, NodePorts, UnexpectedAdmissionError, TopologyAffinityError, SysctlForbidden]
    about: workload
    count: {times: 3, within: 5m}
    settle: 2m
    clears: {when: healthy}
    title: "The kubelet keeps rejecting the pods of {workload_kind} {namespace}/{workload} ({reason})"
    summary: "the kubelet rejects its pods"
    advice: |
      If the pod sets nodeName, use a nodeSelector instead. Otherwise give the node what the message says it lacks.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: one replacement after another
        seen: red-hat-storage/ocs-ci#12362
        given:
          - &rejected {state: failed, event: OutOfcpu, text: "Pod was rejected: Node didn't have enough resource: cpu, requested: 150, used: 3900, capacity: 4000"}
          - {on: Deployment/shop/web, set: {spec: {replicas: 1}}}
          - {<<: *rejected, at: 5s, on: Pod/shop/web-2}
          - {<<: *rejected, at: 10s, on: Pod/shop/web-3}
        run_for: 3m
        expect: {object: Deployment/shop/web}
      - misses: one loses a race for the last CPU
        given: [*rejected, {on: Pod/shop/web-2, state: ready}]
        run_for: 3m
        expect: {incidents: 0}

  # Karpenter reports under the scheduler's reason, about nodes that do not exist.
  - name: scheduling.no-pool
    role: hint
    when:
      - {from: event, reason: FailedScheduling, text: '^Failed to schedule pod'}
    clears: {when: scheduled}
    title: "Karpenter starts no node for {object}"
    advice: |
      Compare the pod's requests, selectors and tolerations with the requirements and taints of the NodePool that the message names.
    cases:
      - fires: a snapshot shows nothing else
        given:
          - *pending
          - {event: FailedScheduling, text: 'Failed to schedule pod, incompatible with nodepool "batch", no instance type satisfied resources', repeat: 3}
        run_for: 10s
        snapshot: true
      - misses: Karpenter has no pool for a pod that the scheduler places later
        seen: kubernetes-sigs/karpenter pkg/controllers/provisioning/scheduling/events.go
        given:
          - *pending
          - {event: FailedScheduling, text: 'Failed to schedule pod, incompatible with nodepool "batch", did not tolerate pool=batch:NoSchedule', repeat: 14}
          - *placed
        run_for: 1m
      - misses: the message is the scheduler's
        given: [*pending, *full]
        run_for: 1m

  - name: scheduling.pending
    role: symptom
    when:
      - {from: analysis, analysis: unready-pod, reason: unscheduled}
    settle: 10m
    clears: {when: unmatched}
    caused_by:
      - {signature: "scheduling.*"}
      - {signature: "storage.*", via: claims}
    title: "{workload_kind} {namespace}/{workload} has {count:pod} without a node"
    summary: "{count:pod} cannot be scheduled"
    advice: |
      Read the scheduler's message. If there is none, check that the scheduler named in the pod is running.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: no rule knows the reason
        seen: tests/captures/helper-pod-pull
        given:
          - *pending
          - {condition: PodScheduled, status: "False", text: 'running PreBind plugin "VolumeBinding": binding volumes: context deadline exceeded'}
        run_for: 11m
        expect: {evidence: PreBind}
      - misses: a queue holds the pod back on purpose
        given:
          - {state: unscheduled, condition: PodScheduled, status: "False", reason: SchedulingGated}
        run_for: 11m

  - name: scheduling.scheduler-down
    vague: true
    when:
      - {from: analysis, analysis: unexamined-pod}
    settle: 90s
    blame: "Scheduler/{scheduler}"
    same_cause: "{scheduler}"
    caused_by:
      - {signature: "*", except: "unknown.*", via: scheduler}
    explains:
      - {signature: scheduling.pending}
    title: "{scheduler} is not looking at new pods"
    summary: "{count:pod} that no scheduler has looked at"
    advice: |
      Check that {scheduler} runs and holds its lease, and that schedulerName is spelled right.
      $ kubectl -n kube-system get pods,leases
    cases:
      - fires: two workloads wait, until it is back
        seen: tests/captures/lab-scheduler-stopped
        given:
          - &unexamined {state: unscheduled, set: {status: {conditions: null}}}
          - {<<: *unexamined, on: Pod/shop/mail-1}
          - {at: 3m, state: ready}
          - {on: Pod/shop/mail-1, state: ready}
        run_for: 3m
        expect: {object: Scheduler/default-scheduler, affected: [shop/mail, shop/web], resolution: recovered}
      - fires: its own pod crashes
        given: [*unexamined, {on: Pod/kube-system/kube-scheduler-control1, crash: "panic: bad profile", repeat: 6}]
        run_for: 1m
        expect: {cause: workload.crash-loop, chain: [workload.crash-loop, scheduling.scheduler-down]}
      - misses: the scheduler is waiting for a volume
        given:
          - {on: PersistentVolumeClaim/shop/data}
          - {state: unscheduled, set: {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}, status: {conditions: null}}}
        run_for: 4m
      - misses: the scheduler has turned the pod away
        given: [*pending, *full]
        run_for: 4m
        expect: {cause: scheduling.cpu}
