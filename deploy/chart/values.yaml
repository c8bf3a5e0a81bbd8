# docs/install.md is the manual. With no values: one pod, which watches this cluster and prints alerts in its log.

# What alerts call this cluster. Required with Kafka, where every cluster needs a name of its own.
cluster: ""

image:
  # No image is published: build one from the Dockerfile, and push it to your registry.
  repository: keelwatch
  tag: ""                  # by default the chart's appVersion
  digest: ""               # wins over the tag
  pullPolicy: IfNotPresent
  pullSecrets: []          # names of Secrets

# The sections `ingest`, `rules`, `notify` and `agents` of keelwatch's configuration file, as they are written there.
config: {}

# Rule files of your own, as `NAME.yaml: text`.
ruleFiles: {}

# Names of Secrets in the release's namespace. Each is mounted at /etc/keelwatch/<its key here>/ in the pods that need it.
existingSecrets:
  notify: ""               # for receivers: token: {file: /etc/keelwatch/notify/slack-token}
  kafka: ""                # for the brokers: password: {file: /etc/keelwatch/kafka/password}
  console: ""              # with the key `token`. Without it the console is on loopback, for `kubectl port-forward`.
  agents: ""               # with the key `token`, for agents without Kafka. Without it the chart makes one.

# The section `bus.kafka` of the configuration file. With brokers, ingest, correlate and notify replace the one pod.
kafka:
  brokers: []

console:
  enabled: true
  url: ""                  # its public address, for links in alerts
  hosts: []                # further names that it is reached by

# Without Kafka: keeps incidents, silences and unsent messages when the pod is replaced. Off, so that keelwatch
# starts even when the cluster's storage is what has failed.
persistence:
  enabled: false
  size: 2Gi
  storageClass: ""         # by default the cluster's
  existingClaim: ""
  fsGroup: 65532           # null where the platform assigns one, as OpenShift does

# For every pod. Each workload below may have any of these keys too, in place of the value here.
pods:
  labels: {}
  annotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}             # by default, replicas prefer different nodes
  priorityClassName: ""
  securityContext: {}      # the pod's, laid over the chart's
  env: []
  volumes: []
  volumeMounts: []

embedded:
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 2Gi}

ingest:
  enabled: true
  replicas: 2
  disruptionBudget: true
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1Gi}

correlate:
  enabled: true
  replicas: 2
  disruptionBudget: true
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}

notify:
  enabled: true
  replicas: 2
  disruptionBudget: true
  resources:
    requests: {cpu: 20m, memory: 64Mi}
    limits: {memory: 512Mi}

# Reads each node's log files and journal. It mounts host paths, so its namespace must allow privileged pods.
agent:
  enabled: false
  journalDirectory: /var/log/journal   # /run/log/journal where the journal is volatile, or "" for none
  stateDirectory: /var/lib/keelwatch   # on the node
  hostNetwork: false                   # true reports from a node whose pod network is broken
  tolerations:
    - operator: Exists
  nodeSelector:
    kubernetes.io/os: linux
  resources:
    requests: {cpu: 20m, memory: 32Mi}
    limits: {memory: 512Mi}

rbac:
  create: true

# For the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

listenAddress: 0.0.0.0     # "[::]" in an IPv6 cluster
logFormat: text            # or json
