# Why the API server refuses to create a controller's pods.
shared:
  refusal: &refusal
    family: admission
    when:
      - {from: event, reason: FailedCreate}
      # Retries slow down until the event expires, while the condition stays.
      - {from: condition, kind: ReplicaSet, type: ReplicaFailure, status: "True"}
    # A rollout in a tight quota waits for the old pods to end.
    settle: 90s
    clears: {when: populated}
  quota: &quota
    blame: "ResourceQuota/{namespace}/{quota}"
    advice: |
      Raise quota {quota}, free some of it, or ask for less than {requested}. A rollout needs room for its extra pods.
      $ kubectl -n {namespace} describe resourcequota {quota}
  full: &full
    role: hint
    settle: 2m
    blame: itself
    explains:
      - {signature: workload.not-ready/missing-pods, via: quotas}
    summary: "quota {name} has no room"
    advice: |
      Raise quota {name}, or free some of it.
      $ kubectl -n {namespace} describe resourcequota {name}
  unstated: &unstated
    blame: "ResourceQuota/{namespace}/{quota}"
    title: "Quota {namespace}/{quota} refuses pods that do not state {unstated}"
    summary: "{who} does not state {unstated}"
    advice: |
      Set {unstated} on every container of {workload}, init containers too, or add a LimitRange with defaults.
      $ kubectl -n {namespace} describe resourcequota {quota}
  webhook: &webhook
    text: 'failed calling (admission )?webhook "(?<webhook>[^"]+)"(.*?https://(?<service>[\w-]+)\.(?<service_namespace>[\w-]+)\.svc)?'
    blame: "Service/{service_namespace}/{service}"
    same_cause: "{webhook}"
    caused_by:
      - {signature: "*", except: "unknown.*", via: [webhook, backends]}
      - {signature: "*", except: "unknown.*", via: [address, backends]}
    title: "Admission webhook {webhook} cannot be called"
    summary: "webhook {webhook} blocks {who}"
    advice: |
      Bring back its server and check its certificate, or delete its configuration if it was uninstalled.
      $ kubectl -n {service_namespace} describe service {service}
      $ kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations
  steps:
    - &create {on: ReplicaSet/shop/web-5d8f7c9b6, event: FailedCreate}
    - &short {on: Deployment/shop/web, set: {spec: {replicas: 2}, status: {replicas: 0}}}
    - &no-claim {state: unscheduled, event: FailedScheduling, text: '0/3 nodes are available: persistentvolumeclaim "data" not found.'}
    - &calls-ledger {state: ready, set: {spec: {containers: [{name: app, env: [{name: LEDGER_HOST, value: ledger}]}]}}}
    - &created {at: 3m, state: ready}
    - &over-cpu
      <<: *create
      text: 'Error creating: pods "web-5d8f7c9b6-x2x7k" is forbidden: exceeded quota: team, requested: requests.cpu=20,requests.memory=60Gi, used: requests.cpu=32575m,requests.memory=90368Mi, limited: requests.cpu=50,requests.memory=140Gi'
    - &no-endpoints
      <<: *create
      text: 'Error creating: Internal error occurred: failed calling webhook "pods.guard.example.com": failed to call webhook: Post "https://guard.policy.svc:443/check?timeout=10s": no endpoints available for service "guard"'
    - &configuration
      on: ValidatingWebhookConfiguration/guard
      set: {webhooks: [{name: pods.guard.example.com, clientConfig: {service: {namespace: policy, name: guard}}}]}

  # What kubectl or helm printed in pasted text. It is read only where the text shows no fault in the cluster.
  request: &request
    role: hint
    family: request
    severity: warning
    when:
      - {from: event, kind: Command, reason: RequestFailed}
    summary: "a request by {name} fails"

rules:
  - <<: [*refusal, *quota]
    name: admission.quota-cpu
    text: 'xceeded quota: (?<quota>[^,]+), requested: (?<requested>\S*cpu=\S*\w)'
    title: "Quota {namespace}/{quota} has too little CPU left for {who}"
    summary: "the CPU quota is used up"
    cases:
      - fires: two workloads under one quota
        seen: hmcts/cnp-flux-config#2122
        given:
          - *over-cpu
          - {<<: *over-cpu, on: DaemonSet/shop/agent}
        run_for: 2m
        expect: {object: ResourceQuota/shop/team, affected: [shop/web, shop/agent], severity: critical, opens_by: 110s}
      - fires: the quota is raised
        given: [*over-cpu, *created]
        run_for: 3m
        expect: {resolution: recovered}
      - misses: a rollout waits for the old pod to end
        given: [*over-cpu, {at: 40s, state: ready}]
        run_for: 2m
        expect: {incidents: 0}

  - <<: [*refusal, *quota]
    name: admission.quota-memory
    text: 'xceeded quota: (?<quota>[^,]+), requested: (?<requested>\S*memory=\S*\w)'
    title: "Quota {namespace}/{quota} has too little memory left for {who}"
    summary: "the memory quota is used up"
    cases:
      - fires: only the ReplicaSet's condition is left
        seen: hmcts/cnp-flux-config#2122
        given:
          - on: ReplicaSet/shop/web-5d8f7c9b6
            condition: ReplicaFailure
            reason: FailedCreate
            text: 'pods "web-5d8f7c9b6-x2x7k" is forbidden: exceeded quota: team, requested: requests.memory=60Gi, used: requests.memory=90368Mi, limited: requests.memory=140Gi'
        run_for: 2m
        expect: {says: requests.memory=60Gi.}
      - misses: only the quota's name speaks of memory
        given:
          - {<<: *create, text: 'Error creating: pods "web-5d8f7c9b6-x2x7k" is forbidden: exceeded quota: cpu-and-memory, requested: pods=1, used: pods=4, limited: pods=4'}
        run_for: 2m
        expect: {cause: admission.quota-pods}

  - <<: [*refusal, *quota]
    name: admission.quota-pods
    text: 'xceeded quota: (?<quota>[^,]+), requested: (?<requested>(\S*[,/])?pods=\S*\w)'
    title: "Quota {namespace}/{quota} allows no more pods for {who}"
    summary: "the pod quota is used up"
    cases:
      - fires: a Job cannot start
        seen: https://www.notion.so/8-1-Pod-Quotas-Limit-Number-of-Pods-per-Namespace-29b5ecbeb73780469014c01c2db1bea4
        given:
          - &job {on: Job/shop/report, event: FailedCreate, text: 'Error creating: pods "report-x2x7k" is forbidden: exceeded quota: team, requested: pods=1, used: pods=4, limited: pods=4'}
        run_for: 2m
        expect: {affected: [shop/report], severity: warning}
      - misses: the Job gets its turn
        given:
          - *job
          - {at: 1m, on: Pod/shop/report-x2x7k, state: ready, set: {metadata: {ownerReferences: [{kind: Job, name: report, controller: true}]}}}
        run_for: 2m

  - <<: [*refusal, *quota]
    name: admission.quota-storage
    text: 'xceeded quota: (?<quota>[^,]+), requested: (?<requested>\S*(storage|persistentvolumeclaims)=\S*\w)'
    title: "Quota {namespace}/{quota} has too little storage left for {who}"
    summary: "the storage quota is used up"
    cases:
      - fires: a StatefulSet cannot create its claim
        seen: redhat-developer/rh-che#425
        given:
          - on: StatefulSet/shop/db
            event: FailedCreate
            text: 'create Claim data-db-0 for Pod db-0 in StatefulSet db failed error: persistentvolumeclaims "data-db-0" is forbidden: exceeded quota: disks, requested: requests.storage=1Gi, used: requests.storage=102376Mi, limited: requests.storage=100Gi'
        run_for: 2m
        expect: {object: ResourceQuota/shop/disks}
      - misses: the quota is the cloud's
        given:
          - {on: PersistentVolumeClaim/shop/data, event: ProvisioningFailed, text: "Failed to provision volume with StorageClass \"fast\": googleapi: Error 403: Quota 'SSD_TOTAL_GB' exceeded. Limit: 100.0 in region us-west1., quotaExceeded"}
        run_for: 2m

  # No built-in controller creates Services, so this comes from an operator, under a reason of its own.
  - <<: *quota
    name: admission.quota-services
    family: admission
    when:
      - {from: event, type: Warning}
    text: 'xceeded quota: (?<quota>[^,]+), requested: (?<requested>(\S*[,/])?services[\w.]*=\S*\w)'
    title: "Quota {namespace}/{quota} allows no more Services for {who}"
    summary: "the Service quota is used up"
    cases:
      - fires: an operator keeps trying
        seen: cloudnative-pg/cloudnative-pg#1028
        given:
          - &service {on: Database/shop/orders, event: ReconcileFailed, text: 'services "orders-r" is forbidden: exceeded quota: team, requested: services=1, used: services=50, limited: services=50'}
          - {<<: *service, at: 20s, repeat: 5}
        run_for: 1m
        expect: {object: ResourceQuota/shop/team}
      - misses: its second try succeeds
        given: [*service]
        run_for: 3m

  - <<: [*refusal, *quota]
    name: admission.quota-other
    text: 'xceeded quota: (?<quota>[^,]+), requested: (?<requested>\S*\w)'
    title: "Quota {namespace}/{quota} has no room for {requested} for {who}"
    summary: "the quota is used up"
    cases:
      - fires: a quota on GPUs
        seen: hmcts/cnp-flux-config#2122
        given:
          - {<<: *create, text: 'Error creating: pods "web-5d8f7c9b6-x2x7k" is forbidden: exceeded quota: gpus, requested: requests.nvidia.com/gpu=1, used: requests.nvidia.com/gpu=2, limited: requests.nvidia.com/gpu=2'}
        run_for: 2m
      - misses: a quota on CPU
        given: [*over-cpu]
        run_for: 2m

  - <<: [*refusal, *unstated]
    name: admission.quota-cpu/unstated
    text: 'ailed quota: (?<quota>[^:]+): must specify (?<unstated>[\w.,]*cpu[\w.,]*)'
    cases:
      - fires: a StatefulSet has no requests
        seen: hmcts/cnp-flux-config#13765
        given:
          - {on: StatefulSet/shop/db, event: FailedCreate, text: 'create Pod db-0 in StatefulSet db failed error: pods "db-0" is forbidden: failed quota: team: must specify requests.cpu,requests.memory'}
        run_for: 2m
      - misses: only memory is unstated
        given:
          - &no-memory {<<: *create, text: 'Error creating: pods "web-5d8f7c9b6-x2x7k" is forbidden: failed quota: team: must specify limits.memory for: app'}
        run_for: 2m

  - <<: [*refusal, *unstated]
    name: admission.quota-memory/unstated
    text: 'ailed quota: (?<quota>[^:]+): must specify (?<unstated>[\w.,]*memory[\w.,]*)'
    cases:
      - fires: a container has no limit
        seen: m3o/backend#378
        given: [*no-memory]
        run_for: 2m
      - misses: a LimitRange supplies one
        given: [*no-memory, {at: 30s, state: ready}]
        run_for: 2m

  - <<: [*refusal, *webhook]
    name: admission.webhook-unreachable
    impact: "{who} cannot create pods"
    cases:
      - fires: its Service has no pods, which stops two namespaces
        seen: kubernetes-sigs/kubebuilder#3052
        given:
          - *configuration
          - {on: Service/policy/guard, set: {}}
          - *no-endpoints
          - {<<: *no-endpoints, on: Job/mail/digest}
        run_for: 2m
        expect: {object: Service/policy/guard, affected: [shop/web, mail/digest]}
      - fires: its configuration is deleted, which ends it
        given: [*configuration, *no-endpoints, {at: 170s, on: ValidatingWebhookConfiguration/guard, state: deleted}, *created]
        run_for: 3m
        expect: {object: Service/policy/guard, resolution: recovered}
      - fires: its server is killed for its memory
        given:
          - *configuration
          - {on: Service/policy/guard, set: {}}
          - {on: Pod/policy/guard-1, crash: "", reason: OOMKilled, repeat: 6}
          - *no-endpoints
        run_for: 1m
        expect: {cause: workload.oom-killed, object: Deployment/policy/guard, chain: [workload.oom-killed, admission.webhook-unreachable]}
      - misses: its server is back in half a minute
        given: [*no-endpoints, {at: 30s, state: ready}]
        run_for: 2m
        expect: {incidents: 0}

  - <<: *webhook
    name: admission.webhook-unreachable/other
    family: admission
    vague: true
    when:
      - {from: event, type: Warning}
    settle: 3m
    cases:
      - fires: an operator cannot update its resource
        seen: kubernetes-sigs/jobset#67
        given:
          - &update {<<: *no-endpoints, on: Database/shop/orders, event: UpdateFailed}
          - {<<: *update, at: 1m, repeat: 4, every: 1m}
        run_for: 1m
      - misses: it happens once
        given: [*update]
        run_for: 4m

  - <<: *refusal
    name: admission.webhook-denied
    text:
      - 'admission webhook "(?<policy>[^"]+)" denied the request(: \[(?<constraint>[^\]]+)\])?'
      - "ValidatingAdmissionPolicy '(?<policy>[^']+)'.* denied request"
    defaults: {constraint: any}
    same_cause: "{policy} {constraint}"
    title: "Admission policy {policy} denies the pods of {who}"
    summary: "{policy} denies the pods"
    advice: |
      Change the pod template of {workload} as the message asks, or exempt it from the policy.
      $ kubectl -n {namespace} describe {kind} {name}
    cases:
      - fires: a webhook says no
        seen: aws/amazon-vpc-resource-controller-k8s#38
        given:
          - {<<: *create, text: 'Error creating: admission webhook "pods.guard.example.com" denied the request: an owner label is required'}
        run_for: 2m
        expect: {object: Deployment/shop/web}
      - fires: a ValidatingAdmissionPolicy says no
        given:
          - {<<: *create, text: "Error creating: pods \"web-5d8f7c9b6-x2x7k\" is forbidden: ValidatingAdmissionPolicy 'owners' with binding 'all' denied request: an owner label is required"}
        run_for: 2m
        expect: {says: policy owners denies}
      - misses: the webhook gives no answer
        given: [*no-endpoints]
        run_for: 2m

  - <<: *refusal
    name: admission.pod-security
    text:
      - 'violates PodSecurity "(?<level>[^"]+)"'
      - 'unable to validate against any (security context constraint|pod security policy)'
      - 'PodSecurityPolicy: |no providers available to validate pod request'
    same_cause: "{namespace}"
    title: "The pods of {who} break the namespace's security policy"
    summary: "the security policy forbids the pods"
    advice: |
      Change the securityContext of {workload} as the message asks, or relax the policy if it needs the privileges.
      The namespace enforces {level}.
      $ kubectl get namespace {namespace} --show-labels
    cases:
      - fires: Pod Security admission
        seen: CrowdStrike/falcon-helm#281
        given:
          - {<<: *create, text: 'Error creating: pods "web-5d8f7c9b6-x2x7k" is forbidden: violates PodSecurity "baseline:latest": non-default capabilities (container "app" must not include "SYS_PTRACE" in securityContext.capabilities.add)'}
        run_for: 2m
        expect: {says: "enforces baseline:latest"}
      - fires: OpenShift's constraints
        seen: openshift/openshift-azure#265
        given:
          - {on: DaemonSet/shop/agent, event: FailedCreate, text: 'Error creating: pods "agent-" is forbidden: unable to validate against any security context constraint: [provider restricted: .spec.securityContext.hostNetwork: Invalid value: true: Host network is not allowed to be used]'}
        run_for: 2m
      - fires: no PodSecurityPolicy exists
        seen: kubernetes/minikube#6686
        given:
          - {<<: *create, text: 'Error creating: pods "web-5d8f7c9b6-" is forbidden: no providers available to validate pod request'}
        run_for: 2m
      - misses: the warning is old, and the pods exist
        given:
          - {state: ready}
          - {<<: *create, text: 'Error creating: pods "web-5d8f7c9b6-x2x7k" is forbidden: violates PodSecurity "baseline:latest": host namespaces (hostPID=true)', count: 12, over: 50m}
        run_for: 2m
        expect: {incidents: 0}

  - <<: *refusal
    name: admission.limit-range
    text: '(maximum|minimum) (?<resource>\S+) usage per (Container|Pod|PersistentVolumeClaim) is|max limit to request ratio per'
    same_cause: "{namespace} {resource}"
    title: "A LimitRange in {namespace} refuses the pods of {who}"
    summary: "its {resource|resources} setting is outside the LimitRange"
    advice: |
      Bring the requests and limits of {workload} within the range, or widen it.
      $ kubectl -n {namespace} describe limitrange
    cases:
      - fires: the limit is too high
        seen: harn3ss/open-infra#9
        given:
          - {<<: *create, text: 'Error creating: pods "web-5d8f7c9b6-x2x7k" is forbidden: maximum memory usage per Container is 4Gi, but limit is 8Gi'}
        run_for: 2m
      - misses: a quota is the limit
        given: [*over-cpu]
        run_for: 2m

  - <<: *refusal
    name: admission.refused
    vague: true
    except:
      - '[Ss]ervice ?account'
      - &passing 'is being terminated|already exists|object has been modified'
    title: "{workload_kind} {namespace}/{workload} cannot create its pods"
    summary: "the API server refuses its pods"
    advice: |
      Correct what the message names, in the pod template or in the cluster.
      $ kubectl -n {namespace} describe {kind} {name}
    cases:
      - fires: the request times out
        seen: kubernetes/kubernetes#71508
        given:
          - {<<: *create, text: "Error creating: Timeout: request did not complete within allowed duration"}
        run_for: 2m
      - misses: its namespace is being deleted
        given:
          - &terminating {<<: *create, text: 'Error creating: pods "web-5d8f7c9b6-" is forbidden: unable to create new content in namespace shop because it is being terminated', repeat: 9}
        run_for: 1m

  - name: admission.routine
    role: context
    when:
      - {from: event, reason: FailedCreate, text: *passing}
    title: "{kind} {object} lost a race to create a pod"
    cases:
      - fires: its namespace is being deleted
        seen: antrea-io/antrea#488
        given: [*terminating]
        run_for: 1m
      - misses: a quota is used up
        given: [*over-cpu]
        run_for: 1m

  - <<: *full
    name: admission.quota-cpu/full
    when:
      - {from: analysis, analysis: full-quota, reason: cpu}
    title: "Quota {object} has no CPU left"
    cases:
      - fires: a workload is short of pods, with no event
        given: [{on: ResourceQuota/shop/team, set: {status: {hard: {requests.cpu: "2"}, used: {requests.cpu: "2000m"}}}}, *short]
        run_for: 4m
        expect: {object: ResourceQuota/shop/team}
      - misses: there is room
        given: [{on: ResourceQuota/shop/team, set: {status: {hard: {requests.cpu: "2"}, used: {requests.cpu: "1900m"}}}}, *short]
        run_for: 4m

  - <<: *full
    name: admission.quota-memory/full
    when:
      - {from: analysis, analysis: full-quota, reason: memory}
    title: "Quota {object} has no memory left"
    cases:
      - fires: a workload is short of pods, with no event
        given: [{on: ResourceQuota/shop/team, set: {status: {hard: {limits.memory: "1Gi"}, used: {limits.memory: "1024Mi"}}}}, *short]
        run_for: 4m
        expect: {object: ResourceQuota/shop/team}
      - misses: nothing is short of pods
        given: [{on: ResourceQuota/shop/team, set: {status: {hard: {limits.memory: "1Gi"}, used: {limits.memory: "1Gi"}}}}, {state: ready}]
        run_for: 4m

  - <<: *full
    name: admission.quota-pods/full
    when:
      - {from: analysis, analysis: full-quota, reason: pods}
    title: "Quota {object} allows no more pods"
    cases:
      - fires: a workload is short of pods, with no event
        given: [{on: ResourceQuota/shop/team, set: {status: {hard: {count/pods: "5"}, used: {count/pods: "5"}}}}, *short]
        run_for: 4m
        expect: {object: ResourceQuota/shop/team}
      - misses: there is room
        given: [{on: ResourceQuota/shop/team, set: {status: {hard: {count/pods: "5"}, used: {count/pods: "4"}}}}, *short]
        run_for: 4m

  - <<: *full
    name: admission.quota-storage/full
    when:
      - {from: analysis, analysis: full-quota, reason: storage}
    explains:
      - {signature: storage.claim-missing, except: storage.claim-missing/unusable, via: quotas}
    title: "Quota {object} has too little storage left"
    cases:
      - fires: a claim is missing, and could not take any free volume
        given: [{on: ResourceQuota/shop/team, set: {status: {hard: {requests.storage: "1Gi"}, used: {requests.storage: "0"}}}}, {on: PersistentVolume/disk, set: {spec: {capacity: {storage: 5Gi}}, status: {phase: Available}}}, *no-claim]
        run_for: 4m
        expect: {object: ResourceQuota/shop/team}
      - misses: a free volume would fit
        given: [{on: ResourceQuota/shop/team, set: {status: {hard: {requests.storage: "1Gi"}, used: {requests.storage: "0"}}}}, {on: PersistentVolume/disk, set: {spec: {capacity: {storage: 1Gi}}, status: {phase: Available}}}, *no-claim]
        run_for: 4m

  - <<: *full
    name: admission.quota-services/full
    when:
      - {from: analysis, analysis: full-quota, reason: services}
    explains:
      - {signature: network.address-mismatch/no-service, via: quotas}
    title: "Quota {object} allows no more Services"
    cases:
      - fires: a workload that others call has no Service
        given: [{on: ResourceQuota/shop/team, set: {status: {hard: {services: "1"}, used: {services: "1"}}}}, {on: Service/shop/web}, {on: Pod/shop/ledger-1, state: ready}, *calls-ledger]
        run_for: 4m
        expect: {object: ResourceQuota/shop/team}
      - misses: nothing lacks a Service
        given: [{on: ResourceQuota/shop/team, set: {status: {hard: {services: "1"}, used: {services: "1"}}}}, {state: ready}]
        run_for: 4m

  - <<: *request
    name: admission.webhook-denied/request
    text: ['admission webhook "(?<policy>[^"]+)" denied the request', "ValidatingAdmissionPolicy '(?<policy>[^']+)'.* denied request"]
    title: "Admission policy {policy} denies what {name} sends"
    advice: |
      Change the object as the message asks, or have the owner of {policy} exempt it.
    cases:
      - fires: a webhook says why
        given: [{on: Command/shop/kubectl, event: RequestFailed, text: 'Error from server: admission webhook "hosts.example.com" denied the request: the host is taken'}]
        run_for: 10s
        snapshot: true
      - misses: the object is invalid
        given: [{on: Command/shop/kubectl, event: RequestFailed, text: 'The Deployment "web" is invalid: spec.selector: field is immutable'}]
        run_for: 10s
        snapshot: true

  - <<: *request
    name: controller.crd-missing/request
    text: 'no matches for kind "(?<missing>\w+)" in version "(?<api>[^"]+)'
    title: "The cluster does not serve {missing} in {api}"
    advice: |
      Install the CRD first, or move the manifest to an API version that `kubectl api-resources` lists.
    cases:
      - fires: the manifest is for an older cluster
        given: [{on: Command/shop/kubectl, event: RequestFailed, text: 'error: unable to recognize "web.yaml": no matches for kind "Ingress" in version "extensions/v1beta1"'}]
        run_for: 10s
        snapshot: true
      - misses: the kind is served
        given: [{on: Command/shop/kubectl, event: RequestFailed, text: 'The Deployment "web" is invalid: spec.selector: field is immutable'}]
        run_for: 10s
        snapshot: true

  - <<: *request
    name: controller.rbac-denied/request
    text: 'User "(?<account>[^"]+)" cannot (?<verb>\w+) (?:resource ")?(?<resource>[\w./]+)'
    title: "{account} may not {verb} {resource}"
    advice: |
      Bind a role that allows it to {account}, or use a context with more rights.
    cases:
      - fires: the account lacks a role
        given: [{on: Command/shop/kubectl, event: RequestFailed, text: 'Error from server (Forbidden): jobs.batch is forbidden: User "ci" cannot create resource "jobs" in API group "batch"'}]
        run_for: 10s
        snapshot: true
      - misses: something else forbids it
        given: [{on: Command/shop/kubectl, event: RequestFailed, text: 'Error from server (Forbidden): pods "web" is forbidden: no PriorityClass with name high was found'}]
        run_for: 10s
        snapshot: true

  - <<: *request
    name: node.drain-blocked/request
    text: 'would violate the pod.s disruption budget'
    title: "A disruption budget refuses the eviction"
    advice: |
      Find the budget with `kubectl get pdb -A`, and add a ready replica or loosen it.
    cases:
      - fires: a drain retries
        given: [{on: Command/shop/kubectl, event: RequestFailed, text: 'error when evicting pods/"web-0" -n "shop" (will retry after 5s): Cannot evict pod as it would violate the pod''s disruption budget.'}]
        run_for: 10s
        snapshot: true
      - misses: the eviction fails otherwise
        given: [{on: Command/shop/kubectl, event: RequestFailed, text: 'error when evicting pods/"web-0" -n "shop": global timeout reached: 2m0s'}]
        run_for: 10s
        snapshot: true

  - <<: *request
    name: dependency.tls/request
    text: '^(?:Unable to connect to the server|Error: [^"]*cluster unreachable).*x509: '
    title: "{name} does not accept the certificate of the API server"
    advice: |
      Renew the certificate if it has expired (`kubeadm certs check-expiration`), or fetch the cluster's current kubeconfig.
    cases:
      - fires: the certificate has expired
        given: [{on: Command/shop/kubectl, event: RequestFailed, text: 'Unable to connect to the server: x509: certificate has expired or is not yet valid'}]
        run_for: 10s
        snapshot: true
      - misses: nothing answers
        given: [{on: Command/shop/kubectl, event: RequestFailed, text: 'Unable to connect to the server: dial tcp 10.0.0.1:6443: i/o timeout'}]
        run_for: 10s
        snapshot: true

  - <<: *request
    name: dependency.unreachable/request
    text: '^(?:Unable to connect|The connection) to the server|cluster unreachable'
    title: "{name} cannot reach the API server"
    advice: |
      Check the server's address in the current context. If it is right, the kubelet's journal on a control plane node says why the API server is down.
    cases:
      - fires: the connection is refused
        given: [{on: Command/shop/kubectl, event: RequestFailed, text: 'The connection to the server 10.0.0.1:6443 was refused - did you specify the right host or port?'}]
        run_for: 10s
        snapshot: true
      - misses: the server answers
        given: [{on: Command/shop/kubectl, event: RequestFailed, text: 'The Deployment "web" is invalid: spec.selector: field is immutable'}]
        run_for: 10s
        snapshot: true

  - <<: *request
    name: admission.refused/request
    vague: true
    title: "A request by {name} fails"
    advice: |
      Correct what the message names. If it tells only of a wait, the events and logs of the release's pods say why.
    cases:
      - fires: the object is invalid
        given: [{on: Command/shop/kubectl, event: RequestFailed, text: 'The Deployment "web" is invalid: spec.selector: field is immutable'}]
        run_for: 10s
        snapshot: true
      - misses: a rule knows the reason
        given: [{on: Command/shop/kubectl, event: RequestFailed, text: 'error: unable to recognize "web.yaml": no matches for kind "Issuer" in version "example.com/v1"'}]
        run_for: 10s
        snapshot: true
