# Pod sandboxes and their network, cluster DNS, kube-proxy and load balancers.
shared:
  sandbox: &sandbox
    family: sandbox
    when:
      - {from: event, reason: FailedCreatePodSandBox}
    # The first tries on a new node often come before its network is up.
    settle: 100s
    clears: {when: started}
    excused_by:
      - {signature: [node.joining, node.leaving], via: node}
  cni-pods: &cni-pods
    - calico-node-*
    - canal-*
    - rke2-canal-*
    - cilium-?????
    - anetd-*
    - aws-node-?????
    - azure-cns-*
    - kube-flannel-*
    - kindnet-*
    - weave-net-*
    - kube-router-*
    - antrea-agent-*
    - ovnkube-node-*
    - kube-ovn-cni-*
    - "*multus-*"
    - istio-cni-node-*
  steps:
    - &no-address
      event: FailedCreatePodSandBox
      text: 'Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox "566461a5": plugin type="flannel" failed (add): failed to allocate for range 0: no IP addresses available in range set: 10.244.1.1-10.244.1.30'
    - &no-calico
      event: FailedCreatePodSandBox
      text: 'Failed to create pod sandbox: rpc error: code = Unknown desc = failed to set up sandbox container "65a5abf6" network for pod "web-1": networkPlugin cni failed to set up pod "web-1_shop" network: stat /var/lib/calico/nodename: no such file or directory: check that the calico/node container is running and has mounted /var/lib/calico/'
    - &no-plugin
      on: Node/node-1
      condition: Ready
      status: "False"
      reason: KubeletNotReady
      text: "container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady message:Network plugin returns error: cni plugin not initialized"
    - &proxy {on: Pod/kube-system/kube-proxy-x2x7k, set: {spec: {containers: [{name: kube-proxy, image: "kube-proxy:v1.34.3"}]}}}

rules:
  - <<: *sandbox
    name: network.ip-exhausted
    text:
      - 'no IP addresses available in|failed to assign an IP address to container|range is full|[Nn]o (more )?(available|free) (IP )?addresses'
      - 'No more free affine blocks|Assigned 0 out of \d+ requested IPv|no IPs currently available|not enough IPs available|InsufficientFreeAddresses'
    blame: node
    same_cause: addresses
    caused_by:
      - {signature: ["image.*", "workload.*", "config.*"], except: workload.not-ready, via: [node, pods], named: *cni-pods, began_within: 2m}
    title: "Node {node} has no pod address left"
    summary: "no address for {count:pod}"
    advice: |
      Enlarge the subnet or pod range. If {node} runs few pods, its addresses have leaked: replace it, or clear the stale leases.
      $ kubectl get pods -A -o wide --field-selector spec.nodeName={node}
    cases:
      - fires: the node's range is full
        seen: flannel-io/flannel#2264
        given:
          - *no-address
          - {<<: *no-address, on: Pod/mail/relay-1}
          - {at: 3m, state: ready}
          - {on: Pod/mail/relay-1, state: ready}
        run_for: 3m
        expect: {object: Node/node-1, affected: [shop/web, mail/relay], severity: critical, opens_by: 2m, resolution: recovered}
      - fires: the subnet is full
        seen: aws/karpenter-provider-aws#3989
        given:
          - &aws {event: FailedCreatePodSandBox, text: 'Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox "25852447": plugin type="aws-cni" name="aws-cni" failed (add): add cmd: failed to assign an IP address to container'}
        run_for: 2m
      - misses: another interface is attached a moment later
        given: [*aws, {at: 30s, state: ready}]
        run_for: 2m
        expect: {incidents: 0}

  - name: network.ip-exhausted/node
    when:
      - {from: event, kind: Node, reason: CIDRNotAvailable}
    settle: 2m
    same_cause: ranges
    explains:
      - {signature: [network.cni-failed, workload.crash-loop], via: node}
    title: "The cluster has no pod range left for node {node}"
    summary: "no pod range for {count:node}"
    advice: |
      Remove the Node objects of machines that are gone, or enlarge the cluster's pod CIDR.
      $ kubectl get nodes -o custom-columns=NODE:.metadata.name,RANGE:.spec.podCIDR
    cases:
      - fires: the controller keeps trying
        seen: flannel-io/flannel#1688
        given:
          - &no-range {on: Node/node-1, event: CIDRNotAvailable, normal: true, text: "Node node-1 status is now: CIDRNotAvailable"}
          - {<<: *no-range, at: 5m}
        run_for: 1m
      - misses: a range comes free
        given: [*no-range]
        run_for: 6m

  - name: network.cni-failed/node
    family: node-network
    when:
      - {from: condition, kind: Node, type: Ready, status: "False", text: 'NetworkPluginNotReady|network not ready'}
      - {from: condition, kind: Node, type: NetworkUnavailable, status: "True"}
    severity: critical
    settle: 150s
    clears: {when: unmatched}
    same_cause: plugin
    excused_by:
      - {signature: [node.joining, node.leaving]}
    caused_by:
      # Not the symptoms that a node's state explains, which would close a circle.
      - {signature: "*", except: ["unknown.*", "network.*", workload.not-ready, workload.stuck-terminating, workload.evicted], via: pods, named: *cni-pods}
    explains:
      - {signature: node.not-ready}
      - {signature: network.cni-failed, via: node}
      - {signature: scheduling.taint, via: candidate-nodes}
    title: "The pod network of node {node} is not set up"
    summary: "no pod network on {count:node}"
    impact: "no pod network on {count:node}"
    advice: |
      Check that the network plugin's pod runs on {node}, and that it has written its file in /etc/cni/net.d.
      $ kubectl get pods -A -o wide --field-selector spec.nodeName={node}
    cases:
      - fires: the plugin's configuration is lost
        seen: kind-ci/examples#33
        given:
          - {on: Node/node-1, state: ready}
          - {<<: *no-plugin, at: 1m}
          - {event: NetworkNotReady, text: "network is not ready: container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady"}
        run_for: 3m
        expect: {object: Node/node-1, chain: [network.cni-failed, node.not-ready]}
      - fires: the plugin's pod crashes on a new node
        given:
          - *no-plugin
          - {at: 20s, on: Pod/kube-system/calico-node-x2x7k, crash: "", reason: OOMKilled, repeat: 9}
        run_for: 1m
        expect: {cause: workload.oom-killed, chain: [workload.crash-loop, network.cni-failed, node.not-ready]}
      - misses: a new node takes four minutes to get its network
        given: [*no-plugin, {at: 4m, on: Node/node-1, state: ready}]
        run_for: 1m
        expect: {incidents: 0}

  - name: network.cni-failed/kubelet
    family: journal-network
    role: explanation
    vague: true
    when:
      - {from: journal, text: 'Container runtime network not ready'}
    # The kubelet says it every five seconds.
    clears: {when: quiet, for: 30s}
    same_cause: plugin
    excused_by:
      - {signature: [network.cni-failed/node, node.joining, node.leaving]}
    explains:
      - {signature: node.not-ready}
    title: "The network plugin on node {node} is not ready"
    summary: "no network plugin on {count:node}"
    advice: |
      Install a network plugin, or find why its pod does not run on {node}. It writes its settings to /etc/cni/net.d.
    cases:
      - fires: only the journal is shown
        given: [&no-network {journal: '"Container runtime network not ready" networkReady="NetworkReady=false reason:NetworkPluginNotReady"'}]
        snapshot: true
        run_for: 5s
        expect: {evidence: NetworkPluginNotReady}
      - misses: a node that is starting
        given: [*no-network]
        expect: {incidents: 0}

  - <<: *sandbox
    name: network.cni-failed
    when:
      - {from: event, reason: FailedCreatePodSandBox, text: 'failed to set ?up network|etworkPlugin \S+ failed|failed to create pod network|network for pod|CNI|cni '}
      - {from: event, reason: NetworkNotReady}
    # A secondary network that does not exist is the pod's mistake.
    except: ['cannot find a network-attachment-definition', '(sandbox|failed pulling) image "']
    blame: node
    same_cause: plugin
    caused_by:
      - {signature: "*", except: ["unknown.*", "network.*"], via: [node, pods], named: *cni-pods, began_within: 2m}
    title: "The network plugin on node {node} cannot set up pods"
    summary: "no network for {count:pod}"
    impact: "no network for {count:pod}"
    advice: |
      Read the log of the network plugin's pod on {node}, and check its files in /etc/cni/net.d and /opt/cni/bin.
      $ kubectl get pods -A -o wide --field-selector spec.nodeName={node}
    cases:
      - fires: the plugin fails
        seen: projectcalico/calico#3847
        given: [*no-calico]
        run_for: 2m
        expect: {object: Node/node-1, evidence: /var/lib/calico/nodename}
      - fires: the plugin's pod on that node crashes
        given:
          - {on: Pod/kube-system/calico-node-x2x7k, crash: "", reason: OOMKilled, repeat: 8}
          - *no-calico
        run_for: 1m
        expect: {cause: workload.oom-killed, chain: [workload.crash-loop, network.cni-failed]}
      - fires: the plugin's pod crashes on another node
        given:
          - *no-calico
          - {at: 1m, on: Pod/kube-system/calico-node-x2x7k, set: {spec: {nodeName: node-2}}, crash: "", reason: OOMKilled, repeat: 8}
        run_for: 1m
        expect: {incidents: 2}
      - misses: the second try works
        given: [*no-calico, {at: 15s, state: ready}]
        run_for: 2m
        expect: {incidents: 0}

  - <<: *sandbox
    name: node.sandbox-failed
    vague: true
    except: '(sandbox|failed pulling) image "'
    when:
      - {from: event, reason: FailedCreatePodSandBox, text: 'no runtime for "(?<handler>[^"]+)" is configured'}
      - {from: event, reason: [FailedCreatePodSandBox, FailedCreatePodContainer]}
    same_cause: "{handler}"
    title: "The runtime on {node|its node} cannot create the pods of {who}"
    summary: "no sandbox for {count:pod}"
    advice: |
      Configure the runtime handler {handler} on {node}, or change the pod's runtimeClassName.
      If other pods start on {node}, check this one's sysctls, host name and memory limit. If none does, read the runtime's journal.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: the node lacks the runtime that the pod asks for
        seen: NVIDIA/gpu-operator#549
        given:
          - {event: FailedCreatePodSandBox, text: 'Failed to create pod sandbox: rpc error: code = Unknown desc = failed to get sandbox runtime: no runtime for "nvidia" is configured'}
        run_for: 2m
        expect: {object: Deployment/shop/web, says: handler nvidia}
      - misses: the network is what fails
        given: [*no-calico]
        run_for: 2m

  - name: network.dns-loop
    family: crash
    role: explanation
    when:
      - {from: crash, text: 'plugin/loop: .*(detected|Seen)'}
    clears: {when: stable}
    explains:
      - {signature: workload.crash-loop, via: replicas}
    title: "CoreDNS ({namespace}/{workload}) forwards queries to itself"
    summary: "DNS queries loop back to CoreDNS"
    advice: |
      Point the kubelet's resolvConf at a file with real servers (/run/systemd/resolve/resolv.conf under systemd-resolved), or name them in the Corefile's forward line.
      $ kubectl -n {namespace} get configmap coredns -o yaml
    cases:
      - fires: the node's resolver is local
        seen: coredns/coredns#2795
        given:
          - {on: Pod/kube-system/coredns-1, repeat: 5, crash: '[FATAL] plugin/loop: Loop (127.0.0.1:34614 -> :53) detected for zone ".", see https://coredns.io/plugins/loop#troubleshooting. Query: "HINFO 6074102630077018525.5798689655824409358."'}
        run_for: 1m
        expect: {object: Deployment/kube-system/coredns, chain: [network.dns-loop, workload.crash-loop]}
      - fires: the wording of CoreDNS 1.2
        seen: coredns/coredns#2087
        given:
          - {on: Pod/kube-system/coredns-1, repeat: 5, crash: '2018/09/06 13:02:45 [FATAL] plugin/loop: Seen "HINFO IN 2050421060481615995.5620656063561519376." more than twice, loop detected'}
        run_for: 1m
      - misses: the Corefile is wrong
        given:
          - {on: Pod/kube-system/coredns-1, repeat: 5, crash: "plugin/loop: /etc/coredns/Corefile:9 - Error during parsing: Wrong argument count"}
        run_for: 1m

  - name: network.proxy-down
    family: proxy-sync
    when:
      - {from: log, container: kube-proxy}
      - {from: journal, unit: kube-proxy.service}
    text: 'Failed to execute iptables-restore|nftables sync failed'
    # A failed sync is tried again after 30 s.
    count: {times: 3, within: 2m}
    settle: 3m
    clears: {when: quiet, for: 90s}
    blame: node
    same_cause: sync
    title: "kube-proxy on node {node} cannot update its Service rules"
    summary: "stale Service rules on {count:node}"
    advice: |
      Check that the kernel of {node} has the netfilter modules, and that its iptables version and mode suit kube-proxy.
      $ kubectl -n {namespace} logs {pod} --tail 50
    cases:
      - fires: every sync fails
        seen: kubernetes/kubernetes#104234
        given:
          - {<<: *proxy, state: ready}
          - &unsynced {on: Pod/kube-system/kube-proxy-x2x7k, repeat: 8, every: 30s, log: "E0809 05:37:21.484590       1 proxier.go:1507] Failed to execute iptables-restore: exit status 1 (iptables-restore: line 51 failed"}
        run_for: 4m
        expect: {object: Node/node-1, resolution: recovered}
      - misses: one fails now and then, and its retry works
        given:
          - {<<: *proxy, state: ready}
          - {<<: *unsynced, repeat: 3, every: 3m}
        run_for: 1m

  - name: network.proxy-down/pod
    family: proxy-pod
    when:
      - {from: analysis, analysis: unready-pod, namespace: kube-system, name: '^kube-proxy-', reason: [starting, running]}
    held: 1m
    settle: 3m
    clears: {when: unmatched}
    blame: node
    same_cause: pod
    excused_by:
      - {signature: [node.joining, node.leaving], via: node}
    caused_by:
      - {signature: "*", except: ["unknown.*", workload.not-ready]}
      - {signature: node.not-ready, via: node}
    title: "kube-proxy is not running on node {node}"
    summary: "Service rules are not updated on {count:node}"
    advice: |
      Until it runs, the pods on {node} cannot reach new Services or endpoints.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: it never starts
        given: [*proxy]
        run_for: 4m
        expect: {object: Node/node-1}
      - fires: its crash is the cause
        given: [{on: Pod/kube-system/kube-proxy-x2x7k, crash: "FATAL cannot load the kernel's tables", repeat: 5}]
        run_for: 3m
        snapshot: true
        expect: {cause: workload.crash-loop, evidence: "kernel's tables"}
      - misses: it is replaced in an upgrade
        given: [*proxy, {at: 40s, on: Pod/kube-system/kube-proxy-x2x7k, state: ready}]
        run_for: 3m

  - name: network.load-balancer-failed
    when:
      - from: event
        kind: [Service, Ingress]
        reason: [SyncLoadBalancerFailed, CreatingLoadBalancerFailed, UpdateLoadBalancerFailed, LoadBalancerUpdateFailed, AllocationFailed, FailedBuildModel, FailedDeployModel]
    settle: 3m
    clears:
      on:
        - {from: event, kind: [Service, Ingress], reason: [EnsuredLoadBalancer, UpdatedLoadBalancer, IPAllocated, SuccessfullyReconciled]}
    title: "The load balancer of {kind} {object} cannot be set up"
    summary: "the load balancer cannot be set up"
    advice: |
      Correct what the provider's message names: usually a quota, a permission, subnet tags or the address pool.
      $ kubectl -n {namespace} describe {kind} {name}
    cases:
      - fires: the cloud refuses
        seen: chanzuckerberg/happy#637
        given:
          - &balancer {on: Service/shop/web, set: {spec: {type: LoadBalancer}}, event: SyncLoadBalancerFailed, text: "Error syncing load balancer: failed to ensure load balancer: could not find any suitable subnets for creating the ELB"}
          - &ensured {at: 4m, on: Service/shop/web, set: {status: {loadBalancer: {ingress: [{ip: 192.0.2.9}]}}}, event: EnsuredLoadBalancer, normal: true, text: Ensured load balancer}
        run_for: 2m
        expect: {object: Service/shop/web, resolution: recovered}
      - fires: MetalLB's pool is empty
        seen: hetznercloud/hcloud-cloud-controller-manager#69
        given:
          - {<<: *balancer, event: AllocationFailed, text: 'Failed to allocate IP for "shop/web": no available IPs'}
        run_for: 4m
      - misses: a retry works
        given: [*balancer, {<<: *ensured, at: 1m}]
        run_for: 4m
        expect: {incidents: 0}

  - name: network.routine
    role: context
    when:
      - {from: event, reason: [DNSConfigForming, MissingClusterDNS, CheckLimitsForResolvConf, TopologyAwareHintsDisabled, FailedPodSandBoxStatus]}
      - {from: event, reason: [FailedToUpdateEndpoint, FailedToCreateEndpoint, FailedToUpdateEndpointSlices], text: 'Operation cannot be fulfilled|already exists|not found|being terminated|out of date'}
    title: "A routine network warning on {kind} {object}"
    cases:
      - fires: the node has more name servers than a pod can use
        seen: kubeovn/kube-ovn#497
        given:
          - {state: ready, event: DNSConfigForming, text: "Nameserver limits were exceeded, some nameservers have been omitted", repeat: 12, every: 1m}
        run_for: 1m
      - misses: endpoints cannot be written at all
        given:
          - {on: Endpoints/shop/web, event: FailedToUpdateEndpoint, text: "Failed to update endpoint shop/web: etcdserver: mvcc: database space exceeded"}
        run_for: 1m
