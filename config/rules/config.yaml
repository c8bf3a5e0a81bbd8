# A pod that names something which is not there, or asks for what the kubelet will not allow.
shared:
  # The kubelet cannot put a container's configuration together.
  container: &container
    family: container-start
    when:
      - {from: event, kind: Pod, reason: Failed, text: 'Error: '}
      - {from: waiting, reason: CreateContainerConfigError}
    settle: 75s
    clears: {when: started}
  # These have no family, since one pod can lack several volumes at once.
  volume: &volume
    when:
      - {from: event, kind: Pod, reason: FailedMount}
    # Past the kubelet's retry at 64 s, for what an operator or a Job creates just after the pod.
    settle: 75s
    clears: {when: started}
    excused_by:
      - {signature: storage.mounted}
  secret: &secret
    text: '(?:^|[ \[])secrets? "(?<secret>[^"]+)" not found'
    same_cause: "{namespace}/{secret}"
    title: "Secret {namespace}/{secret} does not exist"
    summary: "Secret {secret} missing"
    advice: |
      Create it in {namespace}, or correct its name in {workload_kind} {workload}. If an operator should create it, see why that has not.
      $ kubectl -n {namespace} get secrets
  configmap: &configmap
    text: '(?:^|[ \[])configmaps? "(?<configmap>[^"]+)" not found'
    same_cause: "{namespace}/{configmap}"
    title: "ConfigMap {namespace}/{configmap} does not exist"
    summary: "ConfigMap {configmap} missing"
    advice: |
      Create it in {namespace}, or correct its name in {workload_kind} {workload}.
      $ kubectl -n {namespace} get configmaps

rules:
  - <<: [*container, *secret]
    name: config.secret-missing
    cases:
      - fires: two workloads read one Secret, which is then created
        seen: sentry-kubernetes/charts#1433
        given:
          - {event: Failed, text: 'Error: secret "db-login" not found'}
          - {on: Pod/shop/cart-1, waiting: CreateContainerConfigError, text: 'secret "db-login" not found'}
          - {at: 2m, state: ready}
          - {on: Pod/shop/cart-1, state: ready}
        run_for: 2m
        expect: {affected: [shop/cart, shop/web], says: Secret shop/db-login does not exist, opens_by: 90s, resolution: recovered}
      - fires: the plural of older kubelets
        seen: ibm-cloud-labs/iks-handson#7
        given:
          - {event: Failed, text: 'Error: secrets "db-login" not found'}
        run_for: 90s
      - fires: the same name in two namespaces is two Secrets
        given:
          - {event: Failed, text: 'Error: secret "db-login" not found'}
          - {on: Pod/ads/feed-1, event: Failed, text: 'Error: secret "db-login" not found'}
        run_for: 90s
        expect: {incidents: 2}
      - misses: an operator creates it in time
        given:
          - {event: Failed, text: 'Error: secret "db-login" not found', repeat: 3}
          - {at: 55s, state: ready}
        run_for: 1m
        expect: {incidents: 0}

  - <<: [*volume, *secret]
    name: config.secret-missing/volume
    caused_by:
      # The Job with which a chart makes its webhook's certificate.
      - {signature: ["image.*", "network.*", workload.crash-loop], via: [node, pods], named: ["*-admission-create-*", "*certgen*", "*cert-gen*"]}
    cases:
      - fires: the timeout that follows is its symptom
        seen: tmforum-oda/oda-canvas#24
        given:
          - {event: FailedMount, text: 'MountVolume.SetUp failed for volume "certs" : secret "web-tls" not found', repeat: 4}
          - at: 2m
            event: FailedMount
            text: 'Unable to attach or mount volumes: unmounted volumes=[certs], unattached volumes=[certs kube-api-access-pfqc5]: timed out waiting for the condition'
        run_for: 3m
        expect: {object: Deployment/shop/web, evidence: web-tls, severity: critical}
      - misses: the certificate is issued, and the image then takes long to pull
        given:
          - {event: FailedMount, text: 'MountVolume.SetUp failed for volume "certs" : secret "web-tls" not found', repeat: 2}
          - {at: 35s, event: Pulling, normal: true, text: 'Pulling image "registry.example.com/web:1.0"'}
          - {at: 3m, state: ready}
        run_for: 1m
        expect: {incidents: 0}

  - <<: [*container, *configmap]
    name: config.configmap-missing
    cases:
      - fires: for an environment variable
        seen: rustyrazorblade/easy-db-lab#733
        given:
          - {event: Failed, text: 'Error: configmap "settings" not found'}
        run_for: 90s
        expect: {object: Deployment/shop/web, says: ConfigMap shop/settings}
      - misses: it exists, and lacks a key
        given:
          - {event: Failed, text: "Error: couldn't find key mode in ConfigMap shop/settings"}
        run_for: 90s
        expect: {cause: config.key-missing}

  - <<: [*volume, *configmap]
    name: config.configmap-missing/volume
    cases:
      - fires: as a volume
        seen: RedHatOfficial/openemr-kube#8
        given:
          - {event: FailedMount, text: 'MountVolume.SetUp failed for volume "conf" : configmap "settings" not found'}
        run_for: 90s
      - misses: it is deleted under a pod that keeps running
        given:
          - {state: ready}
          - {event: FailedMount, text: 'MountVolume.SetUp failed for volume "conf" : configmap "settings" not found', repeat: 10}
        run_for: 1m
        expect: {incidents: 0}

  - <<: *container
    name: config.key-missing
    text: "[Cc]ouldn't find key (?<key>\\S+) in (?<holder_kind>Secret|ConfigMap) [^/ ]+/(?<holder>\\S+)"
    same_cause: "{holder_kind} {namespace}/{holder}"
    title: "{holder_kind} {namespace}/{holder} has no key {key}"
    summary: "key {key} missing from {holder}"
    advice: |
      Add the key, or correct its name in {workload_kind} {workload}. Keys are case-sensitive.
      $ kubectl -n {namespace} describe {holder_kind} {holder}
    cases:
      - fires: the missing Secret is created, with the wrong key
        seen: keptn/lifecycle-toolkit#588
        given:
          - {event: Failed, text: 'Error: secret "db-login" not found'}
          - {at: 2m, event: Failed, text: "Error: couldn't find key DB_USER in Secret shop/db-login"}
        run_for: 1m
        expect: {says: Secret shop/db-login has no key DB_USER}
      - misses: the whole Secret is missing
        given:
          - {event: Failed, text: 'Error: secret "db-login" not found'}
        run_for: 90s
        expect: {cause: config.secret-missing}

  - <<: *volume
    name: config.key-missing/volume
    text: '(?:for volume "(?<volume>[^"]+)".*)?references non-existent (?:config|secret) key(?:: (?<key>[\w.-]+))?'
    title: "{workload_kind} {namespace}/{workload} mounts a key that does not exist"
    summary: "key {key|of a volume} missing"
    advice: |
      Add {key|the key} to the Secret or ConfigMap behind {volume|the volume}, or correct the volume's items.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: an item of a ConfigMap volume
        seen: kubernetes/kubernetes#41574
        given:
          - {event: FailedMount, text: 'MountVolume.SetUp failed for volume "conf" : configmap references non-existent config key: app.ini'}
        run_for: 90s
        expect: {says: Add app.ini to the Secret or ConfigMap behind conf}
      - misses: the whole ConfigMap is missing
        given:
          - {event: FailedMount, text: 'MountVolume.SetUp failed for volume "conf" : configmap "settings" not found'}
        run_for: 90s
        expect: {cause: config.configmap-missing}

  - name: config.service-account-missing
    family: admission
    when:
      - {from: event, reason: FailedCreate}
      - {from: condition, kind: ReplicaSet, type: ReplicaFailure, status: "True"}
    text: ['serviceaccounts? "(?<account>[^"]+)" not found', 'service account [^/ ]+/(?<account>\S+) was not found']
    clears: {when: populated}
    same_cause: "{namespace}/{account}"
    title: "ServiceAccount {namespace}/{account} does not exist"
    summary: "ServiceAccount {account} missing"
    advice: |
      Create it, or correct serviceAccountName in {workload_kind} {workload}. The controller may then take minutes to retry; a rollout restart retries at once.
      $ kubectl -n {namespace} get serviceaccounts
    cases:
      - fires: a ReplicaSet cannot create its pods
        seen: rancherlabs/support-tools#262
        given:
          - on: ReplicaSet/shop/web-5d8f7c9b6
            event: FailedCreate
            text: 'Error creating: pods "web-5d8f7c9b6-" is forbidden: error looking up service account shop/runner: serviceaccount "runner" not found'
          - {at: 2m, state: ready}
        run_for: 2m
        expect: {object: Deployment/shop/web, says: ServiceAccount shop/runner, resolution: recovered}
      - fires: older API servers
        seen: fabric8io/fabric8#5972
        given:
          - on: ReplicaSet/shop/web-5d8f7c9b6
            event: FailedCreate
            text: 'Error creating: pods "web-" is forbidden: service account shop/runner was not found, retry after the service account is created'
        run_for: 90s
      - misses: the account is applied just after the Deployment
        given:
          - on: ReplicaSet/shop/web-5d8f7c9b6
            event: FailedCreate
            text: 'Error creating: pods "web-5d8f7c9b6-" is forbidden: error looking up service account shop/runner: serviceaccount "runner" not found'
          - {at: 5s, state: ready}
        run_for: 2m
        expect: {incidents: 0}

  - <<: *container
    name: config.security-context/named-user
    text: 'has runAsNonRoot and image has non-numeric user \((?<user>[^)]+)\)'
    title: "{workload_kind} {namespace}/{workload} must not run as root, and its user {user} has no number"
    summary: non-root user cannot be verified
    advice: |
      Set securityContext.runAsUser on {container|the container} to the UID of {user}, or give the image a numeric USER.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: the image says USER nobody
        seen: kubernetes-up-and-running/kuard#43
        given:
          - event: Failed
            text: 'Error: container has runAsNonRoot and image has non-numeric user (nobody), cannot verify user is non-root (pod: "web-1_shop(6e554b4c)", container: app)'
        run_for: 90s
        expect: {says: the UID of nobody}
      - misses: the image runs as root
        given:
          - {event: Failed, text: "Error: container has runAsNonRoot and image will run as root"}
        run_for: 90s

  - <<: *container
    name: config.security-context
    text: ['has runAsNonRoot and image will run as root', 'runAsUser breaks non-root policy']
    title: "{workload_kind} {namespace}/{workload} would run as root, which its securityContext forbids"
    summary: runAsNonRoot forbids the container's user
    advice: |
      Set securityContext.runAsUser on {container|the container} to a UID other than 0, or use an image with a non-root USER.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: the image has no USER
        seen: goharbor/harbor-operator#82
        given:
          - {waiting: CreateContainerConfigError, text: container has runAsNonRoot and image will run as root}
        run_for: 90s
        expect: {object: Deployment/shop/web, severity: critical}
      - misses: it is rolled back at once
        given:
          - {waiting: CreateContainerConfigError, text: container has runAsNonRoot and image will run as root}
          - {at: 30s, state: deleted}
          - {on: Pod/shop/web-2, state: ready}
        run_for: 2m
        expect: {incidents: 0}

  - name: config.security-context/sysctl
    when:
      - {from: event, kind: Pod, reason: SysctlForbidden}
      - {from: pod, reason: SysctlForbidden}
    text: 'forbidden sysctl: "(?<sysctl>[^"]+)"'
    # Each pod fails at once and is replaced, so none lasts long enough to carry the fact.
    about: workload
    clears: {when: healthy}
    title: "The kubelet rejects the sysctl {sysctl} of {workload_kind} {namespace}/{workload}"
    summary: "sysctl {sysctl} forbidden"
    advice: |
      Remove it from the pod's securityContext, or add it to allowedUnsafeSysctls in the kubelet's configuration.
      $ kubectl -n {namespace} get pods --field-selector status.phase=Failed
    cases:
      - fires: an unsafe sysctl
        seen: kubernetes/kubernetes pkg/kubelet/sysctl/allowlist.go
        given:
          - {state: starting}
          - {state: failed, event: SysctlForbidden, text: 'forbidden sysctl: "net.core.somaxconn" not allowlisted'}
        run_for: 90s
        expect: {object: Deployment/shop/web}
      - misses: the replacement lands on a node that allows it
        given:
          - {state: starting}
          - {state: failed, event: SysctlForbidden, text: 'forbidden sysctl: "net.core.somaxconn" not allowlisted'}
          - {at: 5s, on: Pod/shop/web-2, state: ready}
        run_for: 2m
        expect: {incidents: 0}

  - <<: *container
    name: config.invalid
    # kubectl may print the reason without its message, beside an event that has it.
    vague: true
    when:
      - {from: waiting, reason: CreateContainerConfigError}
      - {from: event, kind: Pod, reason: Failed, text: 'Error: (?:failed to sync \w+ cache|services have not yet been read)'}
    title: "The kubelet cannot configure container {container} of {workload_kind} {namespace}/{workload}"
    summary: container configuration fails
    advice: |
      Check the container's env, envFrom, volumeMounts and securityContext against the error.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: a reason that no other rule knows
        seen: Shopify/krane#886
        given:
          - &no-cache {waiting: CreateContainerConfigError, text: "failed to sync secret cache: timed out waiting for the condition"}
        run_for: 90s
      - misses: a slow cache on a busy node
        given:
          - *no-cache
          - {at: 15s, state: ready}
        run_for: 90s
        expect: {incidents: 0}
