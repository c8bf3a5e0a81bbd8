# What a node's journal and cloud-init say of it. These rules need no Node object, so they also speak for a machine
# that never joined.
shared:
  # A kubelet registers at every start, also when its Node exists.
  recovered: &recovered
    - {from: journal, text: 'Successfully registered node|This node has joined the cluster|control-plane has initialized successfully'}
    - {from: condition, kind: Node, type: Ready, status: "True"}
  started: &started
    - {from: journal, text: '(^|systemd\[1\]: )(Started|Finished) '}
  fault: &fault
    settle: 3m
    clears: {when: quiet}
    excused_by:
      - {signature: node.leaving}
  kubelet: &kubelet
    family: kubelet
    without: {when: *recovered, within: 1m}
    severity: critical
    same_cause: kubelet
    explains:
      - {signature: node.not-ready}
    summary: "no kubelet on {count:node}"
  # A script runs once, and a machine that never joined is removed without a word, so silence must end it at last.
  boot: &boot
    clears: {when: quiet, for: 2h, on: *recovered}
    advice: |
      Read /var/log/cloud-init-output.log on {node}, correct the user data or the image, and replace the machine.
  # Whatever a unit says as it dies, and what systemd says when it cannot run it at all.
  last-line-text: &last-line-text
    - '^F\d{4} |level=fatal|"level":"(?:fatal|panic)"|"command failed"|^(?:panic|[Ee]rror|fatal error|containerd): |^failed to start daemon|^unable to configure'
    - ': Failed (?:at step [A-Z]+|to load environment files|to locate executable)|code=exited, status=2[0-4]\d/[A-Z]+'
  links:
    - &keeps-it-out {signature: [node.not-ready, node.kubelet-down, node.bootstrap-failed/registration]}
  steps:
    - &joined {on: Node/node-1, state: ready}
    - &lost {at: 50s, on: Node/node-1, condition: Ready, status: Unknown, reason: NodeStatusUnknown, text: Kubelet stopped posting node status.}
    - &registered {journal: 'I0301 12:00:20.100000    4410 kubelet_node_status.go:78] "Successfully registered node" node="node-1"'}
    - &exits {journal: "kubelet.service: Failed with result 'exit-code'."}
    - &verdict
      unit: cloud-final.service
      journal: |
        2026-03-01 12:00:05,918 - cc_scripts_user.py[WARNING]: Failed to run module scripts-user (scripts in /var/lib/cloud/instance/scripts)
        2026-03-01 12:00:05,918 - util.py[WARNING]: Running module scripts-user (<module 'cloudinit.config.cc_scripts_user'>) failed

rules:
  - <<: *fault
    name: node.certificate-expired
    when:
      - from: journal
        text:
          - 'bootstrap client certificate .*is expired|currently active client certificate has expired'
          - '(register node|node status|ensure (node )?lease|update lease).*x509: certificate has expired'
    without: {when: *recovered, within: 1m}
    severity: critical
    same_cause: kubelet
    explains:
      - *keeps-it-out
    title: "An expired certificate keeps node {node} from the API server"
    summary: "a certificate has expired on {count:node}"
    advice: |
      Check the clock of {node}. Then renew the certificate (kubeadm certs check-expiration shows the control plane's), or join the node again with a new token.
    cases:
      - fires: the kubelet cannot start without it
        seen: kubernetes/kubernetes#98150
        given:
          - *joined
          - at: 10s
            repeat: 20
            every: 10s
            journal: |
              E0301 12:00:10.888700 1457370 bootstrap.go:265] part of the existing bootstrap client certificate is expired: 2026-02-06 18:55:55 +0000 UTC
              F0301 12:00:10.888743 1457370 server.go:271] failed to run Kubelet: unable to load bootstrap kubeconfig: stat /etc/kubernetes/bootstrap-kubelet.conf: no such file or directory
              kubelet.service: Failed with result 'exit-code'.
          - *lost
        run_for: 1m
        expect: {evidence: is expired, chain: [node.certificate-expired, node.kubelet-down, node.not-ready]}
      - misses: the expired certificate is a registry's
        given:
          - {repeat: 12, journal: 'E0301 12:00:10.100000    4410 log.go:32] "PullImage from image service failed" err="tls: failed to verify certificate: x509: certificate has expired or is not yet valid"'}
        run_for: 1m

  - <<: *fault
    name: node.cloud-provider-missing/kubelet
    family: cloud-journal
    when:
      - from: journal
        text:
          - 'could not init cloud provider|unknown cloud provider|failed to get (instances|instance ID|external ID) from cloud provider'
          - 'Failed to get \w+ Cloud Provider|Error getting \w+CloudProvider'
    count: {times: 2, within: 5m}
    clears: {when: quiet, for: 150s}
    same_cause: kubelet
    explains:
      - *keeps-it-out
      - {signature: [storage.mount-failed, storage.attach-failed], via: node, began_within: 2m}
    title: "The kubelet on node {node} has no working cloud provider"
    summary: "no cloud provider on {count:node}"
    advice: |
      Check the kubelet's --cloud-provider and --cloud-config on {node}, and that the machine's identity may describe itself.
    cases:
      - fires: it does not know the provider
        seen: openshift/machine-config-operator#967
        given:
          - {repeat: 12, journal: 'F0301 12:00:03.195790    1147 server.go:267] failed to run Kubelet: unknown cloud provider "gcp"'}
        run_for: 1m
        expect: {object: Node/node-1, chain: [node.cloud-provider-missing, node.kubelet-down]}
      - fires: a volume plugin has none
        seen: kubernetes/kubernetes#23769
        given:
          - *joined
          - {repeat: 4, every: 2m, journal: "E0301 12:00:03.405470     629 aws_util.go:176] Failed to get AWS Cloud Provider. plugin object is nil."}
        run_for: 1m
      - misses: a cluster that needs none
        given:
          - {repeat: 12, journal: "I0301 12:00:03.739222   17678 plugins.go:89] No cloud provider specified."}
        run_for: 1m

  - <<: *fault
    name: node.runtime-down/last-line
    family: runtime-last-line
    when:
      - {from: journal, unit: [containerd.service, crio.service, docker.service, cri-docker.service], text: *last-line-text}
      # Under whatever name a wrapper gives it.
      - {from: journal, text: '(?:Error starting|failed to start) daemon: '}
    key: "{node} {unit}"
    count: {times: 3, within: 2m}
    without: {when: *started, within: 1m}
    severity: critical
    same_cause: runtime
    explains: &without-runtime
      - {signature: [node.not-ready, node.kubelet-down, node.pleg]}
      - {signature: [probe.failing, workload.start-failed, image.pull-failed, node.sandbox-failed], via: node, began_within: 30s}
    title: "{unit} has failed on node {node}"
    summary: "the container runtime exits on {count:node}"
    cases:
      - fires: its configuration does not parse
        given:
          - {unit: containerd.service, repeat: 12, journal: "containerd: failed to load TOML: line 4: expected a key"}
          - {at: 1s, unit: containerd.service, repeat: 12, journal: "containerd.service: Failed with result 'exit-code'."}
        run_for: 2m
        expect: {evidence: failed to load TOML}
      - misses: one such line
        given: [{unit: containerd.service, journal: 'time="2026-03-01T12:00:00Z" level=fatal msg="shim: no such task"'}]
        run_for: 4m
        expect: {incidents: 0}

  - <<: *fault
    name: node.runtime-down/unit
    family: runtime-unit
    when:
      - from: journal
        text:
          - '(?<unit>(containerd|crio|docker|cri-docker)\.service): Failed with result'
          - 'Unit (?<unit>(containerd|crio|docker|cri-docker)\.service) entered failed state'
    key: "{node} {unit}"
    without: {when: *started, within: 1m}
    severity: critical
    same_cause: runtime
    explains: *without-runtime
    title: "The container runtime ({unit}) has failed on node {node}"
    summary: "no container runtime on {count:node}"
    advice: |
      On {node}, read journalctl -u {unit}; a broken configuration file or a full disk is the usual reason.
    cases:
      - fires: it does not come back
        seen: kubernetes/kubernetes#98150
        given:
          - *joined
          - &runtime-exits {at: 10s, unit: containerd.service, journal: "containerd.service: Failed with result 'exit-code'."}
          - *lost
        run_for: 3m
        expect: {chain: [node.runtime-down, node.not-ready], says: containerd.service}
      - misses: it fails once and restarts
        given: [*joined, *runtime-exits, {at: 15s, unit: containerd.service, journal: Started containerd container runtime.}]
        run_for: 4m
        expect: {incidents: 0}

  - <<: *fault
    name: node.runtime-down/kubelet
    family: runtime-journal
    when:
      - {from: journal, text: 'Container runtime sanity check failed|failed to run Kubelet: .*(validate service connection|[Cc]annot connect to the Docker daemon)'}
    count: {times: 3, within: 1m}
    clears: {when: quiet, for: 1m}
    severity: critical
    same_cause: runtime
    explains: *without-runtime
    title: "The kubelet on node {node} cannot reach the container runtime"
    summary: "no container runtime on {count:node}"
    advice: |
      On {node}, read the journal of containerd or CRI-O and restart it. Check that its CRI plugin is on, at the socket that the kubelet uses.
    cases:
      - fires: its socket is dead
        seen: bottlerocket-os/bottlerocket#2512
        given:
          - &no-socket {repeat: 40, every: 5s, journal: 'E0301 12:00:22.524695    1375 kubelet.go:2356] "Container runtime sanity check failed" err="rpc error: code = Unavailable desc = error reading from server: read unix @->/run/containerd/containerd.sock: read: connection reset by peer"'}
        run_for: 1m
      - misses: the runtime is restarted
        given: [*joined, {<<: *no-socket, repeat: 4}]
        run_for: 4m
        expect: {incidents: 0}
      - misses: what every kubelet logs as it starts
        seen: tests/captures/cloud-provider-missing
        given:
          - repeat: 12
            journal: |
              I0301 12:00:00.100000    4410 factory.go:221] Registration of the crio container factory failed: Get "http://%2Fvar%2Frun%2Fcrio%2Fcrio.sock/info": dial unix /var/run/crio/crio.sock: connect: no such file or directory
              E0301 12:00:00.200000    4410 kubelet.go:2452] "Skipping pod synchronization" err="container runtime status check may not have completed yet"
              E0301 12:00:00.300000    4410 kubelet_node_status.go:404] "Error getting the current node from lister" err="node \"node-1\" not found"
        run_for: 1m
        expect: {incidents: 0}

  # A node can dip in and out of NotReady too briefly for its condition to settle.
  - <<: *fault
    name: node.pleg/journal
    family: pleg-journal
    when:
      - {from: journal, text: 'PLEG is not healthy: pleg was last seen active'}
    settle: 6m
    clears: {when: quiet, for: 5m}
    same_cause: pleg
    caused_by:
      - {signature: node.runtime-down}
    explains:
      - {signature: node.not-ready}
    title: "The container runtime on node {node} keeps stalling the kubelet (PLEG)"
    summary: "the runtime stalls on {count:node}"
    advice: |
      On {node}, time crictl ps, and look for a stuck container or mount and a saturated disk.
    cases:
      - fires: every few minutes
        seen: nds-org/jupyter-et#13
        given:
          - &stall {repeat: 3, every: 4m, journal: 'E0301 12:00:00.200000    4410 kubelet.go:2452] "Skipping pod synchronization" err="PLEG is not healthy: pleg was last seen active 3m0.79s ago; threshold is 3m0s"'}
        run_for: 1m
      - misses: once
        given: [{<<: *stall, repeat: 1}]
        run_for: 7m

  - <<: [*fault, *kubelet]
    name: node.kubelet-down
    when:
      - {from: journal, text: 'failed to run Kubelet|[Ff]ailed to (load [Kk]ubelet config file|validate kubelet (flags|configuration)|parse kubelet flag|start ContainerManager|start cAdvisor|construct kubelet dependencies)'}
    title: "The kubelet on node {node} does not start"
    advice: |
      Correct what the message names on {node} (often swap, the cgroup driver, a flag or a missing file), and restart the kubelet.
    cases:
      - fires: swap is on
        seen: Azure/AKSFlexNode#67
        given:
          - *joined
          - at: 10s
            repeat: 30
            every: 10s
            journal: |
              E0301 12:00:14.917245   12704 run.go:72] "command failed" err="failed to run Kubelet: running with swap on is not supported, please disable swap"
              kubelet.service: Failed with result 'exit-code'.
              Stopped kubelet: The Kubernetes Node Agent.
              Started kubelet: The Kubernetes Node Agent.
          - *lost
          - {<<: *registered, at: 310s}
          - *joined
        run_for: 5m
        expect: {evidence: swap on, chain: [node.kubelet-down, node.not-ready], severity: critical, opens_by: 4m, resolution: recovered}
      - misses: it restarts until kubeadm has written its configuration
        given:
          - {repeat: 12, every: 10s, journal: 'E0301 12:00:14.917245   12704 run.go:72] "command failed" err="failed to load kubelet config file, path: /var/lib/kubelet/config.yaml"'}
          - {<<: *exits, repeat: 12, every: 10s}
          - {<<: *registered, at: 2m}
        run_for: 4m
        expect: {incidents: 0}

  - name: node.error-logged
    role: hint
    vague: true
    when:
      - {from: crash, kind: Node, unclaimed: true}
    explains:
      - {signature: node.not-ready}
    title: "{unit|A service} on node {node} logs an error"
    summary: "an error in the journal"
    advice: |
      No rule knows this error. The quoted line is where the failure seems to begin.
    cases:
      - fires: a journal that ends on an error, in a snapshot
        given: [&odd {journal: 'E0301 12:00:00.100000    4410 manager.go:78] "Checkpoint is corrupt" path="/var/lib/state"'}]
        snapshot: true
        run_for: 10s
        expect: {evidence: Checkpoint is corrupt}
      - misses: the node is ready
        given: [*joined, *odd]
        snapshot: true
        run_for: 10s
        expect: {incidents: 0}
      - misses: the live stream
        given: [*odd]
        expect: {incidents: 0}

  - <<: [*fault, *kubelet]
    name: node.kubelet-down/last-line
    family: kubelet-last-line
    vague: true
    when:
      - {from: journal, unit: kubelet.service, text: *last-line-text}
    caused_by:
      - {signature: [node.certificate-expired, node.cloud-provider-missing, node.runtime-down]}
    title: "The kubelet has failed on node {node}"
    cases:
      - fires: its program cannot be run
        given:
          - {repeat: 12, journal: "kubelet.service: Main process exited, code=exited, status=203/EXEC"}
          - {<<: *exits, at: 1s, repeat: 12}
        run_for: 2m
        expect: {evidence: 203/EXEC}
      - misses: it dies once and restarts
        given: [*joined, {at: 9s, journal: "panic: send on closed channel"}, {<<: *exits, at: 10s}, {<<: *registered, at: 20s}]
        run_for: 4m
        expect: {incidents: 0}

  - <<: [*fault, *kubelet]
    name: node.kubelet-down/unit
    vague: true
    when:
      - {from: journal, text: 'kubelet\.service: Failed with result|Unit kubelet\.service entered failed state'}
    title: "The kubelet has failed on node {node}"
    advice: |
      On {node}, read journalctl -u kubelet and systemctl status kubelet.
    cases:
      - fires: systemd cannot run it, on a machine that never joined
        seen: awslabs/amazon-eks-ami#2123
        given:
          - {repeat: 12, journal: "kubelet.service: Failed with result 'resources'."}
        run_for: 1m
        expect: {object: Node/node-1}
      - misses: it fails once and restarts
        given: [*joined, {<<: *exits, at: 10s}, {<<: *registered, at: 20s}]
        run_for: 4m
        expect: {incidents: 0}

  - <<: *fault
    name: node.kubelet-down/loop
    family: kubelet-loop
    vague: true
    when:
      - {from: journal, text: 'Successfully registered node'}
    count: {times: 3, within: 5m}
    then:
      when:
        - {from: journal, text: 'kubelet\.service: Failed with result|Unit kubelet\.service entered failed state'}
      within: 2m
    settle: 5m
    clears: {when: quiet, for: 3m}
    same_cause: kubelet
    explains:
      - {signature: node.not-ready}
    title: "The kubelet on node {node} keeps crashing"
    summary: "the kubelet keeps restarting on {count:node}"
    advice: |
      On {node}, read in journalctl -u kubelet what comes before each exit.
    cases:
      - fires: soon after every start
        seen: kubernetes/kubeadm#1497
        given:
          - *joined
          - {<<: *registered, repeat: 15}
          - {<<: *exits, at: 5s, repeat: 15}
        run_for: 1m
      - misses: it is restarted on purpose
        given: [*joined, {<<: *registered, repeat: 15}]
        run_for: 1m

  - <<: *kubelet
    name: node.kubelet-down/stopped
    role: explanation
    vague: true
    when:
      - {from: journal, text: 'Stopped (kubelet|Kubernetes [Kk]ubelet)'}
    without:
      when:
        - {from: journal, text: 'Start(ed|ing) (kubelet|Kubernetes [Kk]ubelet)'}
      within: 30s
    clears: {when: quiet}
    title: "The kubelet on node {node} was stopped"
    advice: |
      Unless {node} was shut down on purpose, run systemctl start kubelet on it.
    cases:
      - fires: nobody starts it again
        seen: kubernetes/minikube#11966
        given: [*joined, &stopped {at: 10s, journal: "Stopped kubelet: The Kubernetes Node Agent."}, *lost]
        run_for: 3m
        expect: {chain: [node.kubelet-down, node.not-ready]}
      - fires: it is stopped for good in the second of a restart
        given:
          - *joined
          - *stopped
          - {at: 10200ms, journal: "Started kubelet: The Kubernetes Node Agent."}
          - {<<: *stopped, at: 10900ms}
          - *lost
        run_for: 3m
        expect: {chain: [node.kubelet-down, node.not-ready]}
      - misses: it was restarted, and the node is lost for another reason
        given: [*joined, *stopped, {at: 11s, journal: "Started kubelet: The Kubernetes Node Agent."}, *lost]
        run_for: 3m
        expect: {cause: node.not-ready}

  - <<: [*fault, *boot]
    name: node.bootstrap-failed/kubeadm-waits
    family: kubeadm
    when:
      - {from: journal, text: 'error execution phase (?<step>wait-control-plane|kubelet-start): '}
    clears: {when: quiet, for: 2h, on: *recovered}
    same_cause: "{step}"
    # By these steps kubeadm has configured the kubelet, and only waits for it.
    caused_by:
      - {signature: [node.kubelet-down, node.runtime-down, node.certificate-expired], except: ["*/unit", "*/inactive", "*/stopped", "*/loop"]}
      - {signature: "*", except: ["unknown.*", workload.not-ready], via: pods, named: ["kube-apiserver-*", "etcd-*"]}
    explains:
      - {signature: [node.not-ready, node.kubelet-down/unit, node.kubelet-down/inactive, node.bootstrap-failed/registration, node.unit-failed/cloud-init]}
    title: "kubeadm failed at {step} on node {node}"
    summary: "kubeadm fails at {step}"
    cases:
      - fires: the kubelet says why it does not come up
        given:
          - &waits {unit: cloud-final.service, journal: "error execution phase wait-control-plane: couldn't initialize a Kubernetes cluster"}
          - {unit: kubelet.service, journal: "F0301 12:00:00.100000 41 server.go:274] failed to run Kubelet: no cgroup for cpu"}
        run_for: 10s
        snapshot: true
        expect: {cause: node.kubelet-down, chain: [node.kubelet-down, node.bootstrap-failed]}
      - misses: a second try succeeds
        given: [*waits, {at: 1m, unit: cloud-final.service, journal: "Your Kubernetes control-plane has initialized successfully!"}]
        run_for: 3m

  - <<: *boot
    name: node.bootstrap-failed/kubeadm
    family: kubeadm
    when:
      - from: journal
        text: ['error execution phase (?<step>[\w/-]+): ', '^\s*\[ERROR (?<step>[^\]]+)\]: ']
        # This only announces the list of failed checks.
        except: 'Some fatal errors occurred:\s*$'
    clears: {when: quiet, for: 2h, on: *recovered}
    same_cause: "{step}"
    caused_by:
      - {signature: "*", except: ["unknown.*", workload.not-ready], via: pods, named: ["kube-apiserver-*", "etcd-*"]}
    explains:
      - *keeps-it-out
      - {signature: node.unit-failed/cloud-init}
    title: "kubeadm failed at {step} on node {node}"
    summary: "kubeadm fails at {step}"
    cases:
      - fires: the API server is out of reach
        seen: raspbernetes/k8s-cluster-installation#101
        given:
          - &join {unit: cloud-final.service, journal: "error execution phase preflight: couldn't validate the identity of the API Server: Get \"https://192.0.2.10:8443/api/v1/namespaces/kube-public/configmaps/cluster-info?timeout=10s\": net/http: request canceled while waiting for connection"}
          - {<<: *verdict, at: 1s}
        run_for: 4m
        expect: {says: failed at preflight, evidence: identity of the API Server}
      - fires: a check fails, and is quoted rather than the line that announces it
        given:
          - {unit: cloud-final.service, journal: "[ERROR Port-10250]: Port 10250 is in use"}
          - {at: 1s, unit: cloud-final.service, journal: "error execution phase preflight: [preflight] Some fatal errors occurred:"}
        run_for: 4m
        expect: {evidence: Port 10250 is in use}
      - misses: the script tries again, and the node joins
        given: [*join, {<<: *registered, at: 1m}]
        run_for: 3m

  # The last complaint of a script. It counts only once cloud-init has given its verdict.
  - <<: *boot
    name: node.bootstrap-failed/step
    family: boot-script
    role: explanation
    when:
      - from: journal
        unit: "cloud-*"
        text: 'No such file or directory|command not found|Permission denied|[Ff]ailed|FAILED|[Ee]rror|ERROR|FATAL|[Tt]imed out|[Uu]nable to|[Cc]ould not|[Cc]onnection refused|^E: |curl: \(\d+\)'
    except:
      - '^(\S+\[\d+\]: )?\++ |\.py\[[A-Z]+\]|[Ww]arning|WARN|^\s+File "|failed run of stage|Exited with error on line'
      - 'cloud-\w+\.service|Failed to start .*([Cc]loud|user/final)'
    same_cause: script
    explains:
      - {signature: node.unit-failed/cloud-init, began_within: 30s}
    title: "A bootstrap script failed on node {node}"
    summary: "a step of the bootstrap script fails"
    cases:
      - fires: the image lacks the script, on two machines that never join
        seen: terraform-aws-modules/terraform-aws-eks#1179
        given:
          - &missing {unit: cloud-final.service, journal: "/var/lib/cloud/instance/scripts/part-001: line 7: /opt/join.sh: No such file or directory"}
          - {<<: *missing, on: Node/node-2}
          - {<<: *verdict, at: 1s}
          - {<<: *verdict, on: Node/node-2}
        run_for: 3m
        expect: {evidence: "line 7: /opt/join.sh", affected: [node-1, node-2]}
      - fires: the last complaint is the one shown
        seen: awslabs/amazon-eks-ami#442
        given:
          - {unit: cloud-final.service, journal: "modprobe: ERROR: could not insert 'ip_vs'"}
          - {at: 5s, unit: cloud-final.service, journal: "Ncat: Connection refused.\n+ exit 1"}
          - *verdict
          - {unit: cloud-final.service, journal: "cloud-final.service: Failed with result 'exit-code'."}
        run_for: 3m
        expect: {evidence: Ncat}
      - misses: the script carries on to its end
        given: [*missing]
        run_for: 3m
        expect: {incidents: 0}

  - <<: *boot
    name: node.bootstrap-failed
    family: boot-script
    role: explanation
    vague: true
    when: &cloud-init-failed
      - from: journal
        text:
          - 'Failed to run module (?<step>[\w-]+)|Failed running (?<script>/var/lib/cloud/\S+)|\]: failed stage (?<stage>[\w-]+)'
          - 'Running module (?<step>[\w-]+) \(.*\) failed'
          - '(?<step>cloud-(init|init-local|config|final))\.service: Failed with result'
    same_cause: script
    explains:
      - {signature: node.unit-failed/cloud-init}
    title: "cloud-init failed on node {node}"
    summary: "{step|a step} of cloud-init fails"
    cases:
      - fires: the script says nothing
        seen: awslabs/amazon-eks-ami#442
        given: [*verdict]
        run_for: 3m
        expect: {object: Node/node-1, says: scripts-user, severity: warning}
      - misses: the node joins all the same
        given: [*verdict, {<<: *registered, at: 30s}]
        run_for: 3m
        expect: {incidents: 0}

  - <<: [*boot, *fault]
    name: node.unit-failed/cloud-init
    family: cloud-init
    when: *cloud-init-failed
    settle: 2m
    explains: [*keeps-it-out]
    title: "cloud-init did not finish on node {node}"
    summary: "{count:node} not fully set up"
    cases:
      - fires: the node is replaced
        seen: kubernetes-sigs/cluster-api-provider-aws#5064
        given:
          - {on: Node/node-1, condition: Ready, status: "False", reason: KubeletNotReady}
          - {at: 5s, unit: cloud-init.service, journal: "2026-03-01 12:00:14,881 - util.py[WARNING]: failed stage init"}
          - {at: 4m, on: Node/node-1, state: deleted}
        run_for: 3m
        expect: {cause: node.bootstrap-failed, chain: [node.bootstrap-failed, node.unit-failed, node.not-ready], resolution: removed}
      - misses: it finishes
        given: [{unit: cloud-final.service, journal: "Cloud-init v. 24.1 finished at Sun, 01 Mar 2026 12:00:22 +0000. Datasource DataSourceEc2Local.  Up 31.10 seconds"}]
        run_for: 3m

  - <<: *fault
    name: node.bootstrap-failed/registration
    family: registration
    when:
      - {from: journal, text: 'Unable to register node .*with API server'}
    without: {when: *recovered, within: 1m}
    same_cause: registration
    caused_by:
      - {signature: "*", except: ["unknown.*", workload.not-ready], via: pods, named: ["kube-apiserver-*", "etcd-*"]}
    explains:
      - {signature: node.not-ready}
    title: "Node {node} cannot register with the API server"
    summary: "{count:node} cannot register"
    advice: |
      If it is refused, check the node's credentials or role mapping, and its name. Otherwise check the way from {node} to the API server.
    cases:
      - fires: its identity is not accepted
        seen: awslabs/amazon-eks-ami#1837
        given:
          - &unauthorised {repeat: 20, every: 10s, journal: 'E0301 12:00:03.828406    3214 kubelet_node_status.go:96] "Unable to register node with API server" err="Unauthorized" node="node-1"'}
        run_for: 1m
        expect: {object: Node/node-1, evidence: Unauthorized}
      - misses: its certificate is issued a moment later
        given: [{<<: *unauthorised, repeat: 3}, {<<: *registered, at: 30s}]
        run_for: 4m

  - <<: *fault
    name: node.unit-failed/last-line
    family: unit-last-line
    when:
      - {from: journal, unit: &essential ["k3s*", "rke2*", "k0s*", "nodeadm*", "etcd*", "flanneld*", "snap.microk8s*"], text: *last-line-text}
    count: {times: 3, within: 2m}
    without:
      when: [{from: journal, unit: *essential, text: '(^|systemd\[1\]: )(Started|Finished) '}]
      within: 1m
    same_cause: "{unit}"
    explains: [*keeps-it-out]
    title: "{unit} has failed on node {node}"
    cases:
      - fires: a distribution's server gives up
        given:
          - {unit: k3s.service, repeat: 12, journal: 'time="2026-03-01T12:00:00Z" level=fatal msg="the token does not match"'}
          - {at: 1s, unit: k3s.service, repeat: 12, journal: "k3s.service: Failed with result 'exit-code'."}
        run_for: 2m
        expect: {evidence: token does not match}
      - misses: it starts at the next try
        given:
          - {unit: k3s.service, journal: 'time="2026-03-01T12:00:00Z" level=fatal msg="leaderelection lost"'}
          - {at: 1s, unit: k3s.service, journal: "k3s.service: Failed with result 'exit-code'."}
          - {at: 20s, unit: k3s.service, journal: "Started Lightweight Kubernetes."}
        run_for: 4m
        expect: {incidents: 0}

  # Any server has units that fail once and do not matter, so this reads only those that a node needs.
  - <<: *fault
    name: node.unit-failed/essential
    family: unit
    when:
      - from: journal
        text: '(?<unit>(k3s|rke2|k0s|nodeadm|kubeadm|kube-|kops-|etcd|flanneld|sandbox-image|snap\.(microk8s|kubelet))[\w.-]*\.service)(: Failed with result| entered failed state)'
    key: "{node} {unit}"
    without: {when: *started, within: 1m}
    same_cause: "{unit}"
    explains: [*keeps-it-out]
    title: "{unit} has failed on node {node}"
    summary: "{unit} is down on {count:node}"
    advice: &read-the-unit |
      On {node}, read journalctl -u {unit}, and start it again.
    cases:
      - fires: the agent dies, and the node with it
        seen: kubernetes/kubernetes#98150
        given:
          - *joined
          - &agent {at: 10s, unit: k3s-agent.service, journal: "k3s-agent.service: Failed with result 'exit-code'."}
          - *lost
        run_for: 3m
        expect: {chain: [node.unit-failed, node.not-ready], says: k3s-agent.service}
      - misses: it restarts
        given: [*joined, *agent, {at: 20s, unit: k3s-agent.service, journal: Started Lightweight Kubernetes.}]
        run_for: 4m
        expect: {incidents: 0}

  - <<: *fault
    name: node.unit-failed
    family: unit-loop
    vague: true
    when:
      - {from: journal, text: '(?<unit>[\w@.-]+\.service)(: Failed with result| entered failed state)'}
    except: '(kubelet|containerd|crio|docker)\.service'
    key: "{node} {unit}"
    count: {times: 3, within: 3m}
    settle: 5m
    clears: {when: quiet, for: 2m}
    severity: warning
    same_cause: "{unit}"
    title: "{unit} keeps failing on node {node}"
    summary: "{unit} keeps failing"
    advice: *read-the-unit
    cases:
      - fires: it restarts without end
        seen: kubernetes/kubernetes#98150
        given:
          - *joined
          - &unit {unit: iscsid.service, repeat: 18, journal: "iscsid.service: Failed with result 'exit-code'."}
        run_for: 4m
        expect: {object: Node/node-1, severity: warning, resolution: recovered}
      - misses: a chore fails once
        given: [*joined, {unit: motd-news.service, journal: "motd-news.service: Failed with result 'exit-code'."}]
        run_for: 6m
        expect: {incidents: 0}
      - misses: it needs a few tries at boot
        given: [*joined, {<<: *unit, repeat: 4}]
        run_for: 5m

  - name: node.unit-failed/detector
    family: unit-restarts
    vague: true
    when:
      - {from: condition, kind: Node, type: "Frequent*Restart", status: "True"}
      - {from: condition, kind: Node, type: KubeletUnhealthy, status: "True"}
    settle: 3m
    clears: {when: unmatched}
    same_cause: "{reason}"
    excused_by:
      - {signature: node.leaving}
    explains:
      - {signature: node.not-ready/flapping}
    title: "The kubelet or runtime of node {node} is unsteady ({reason})"
    summary: "{reason} on {count:node}"
    advice: |
      On {node}, read the journal of the unit that restarts.
      $ kubectl describe node {node}
    cases:
      - fires: node-problem-detector counts five restarts
        seen: kubernetes/node-problem-detector config/systemd-monitor-counter.json
        given: [{on: Node/node-1, condition: FrequentContainerdRestart, reason: FrequentContainerdRestart}]
        run_for: 4m
      - misses: it counts none
        given: [{on: Node/node-1, condition: FrequentKubeletRestart, status: "False", reason: NoFrequentKubeletRestart, text: kubelet is functioning properly}]
        run_for: 4m
