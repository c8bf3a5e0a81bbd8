# An example for `keelwatch run --config keelwatch.yaml`. As it stands, it watches the current cluster and prints
# alerts. Every key is optional; remove the # in front of those you want. docs/configuration.md is the reference.
# `keelwatch config check keelwatch.yaml` checks it, and a running keelwatch reloads it when it changes.
#
# A secret is {env: VARIABLE} or {file: PATH}. Relative paths start at this file's folder.

# What alerts call this cluster. By default, the kubeconfig's context.
#cluster: prod-eu

# How the stages talk to each other and keep state: inside one process, or through Kafka.
bus:
  # Without Kafka, this file keeps open incidents and unsent messages across restarts.
  #state_file: state.db
  #journal: false                    # true also keeps every signal and incident in that file, without bound

  # With brokers, `ingest`, `correlate` and `notify` can run as separate processes. Leave out state_file then.
  #kafka:
    #brokers: [kafka-0.kafka:9093, kafka-1.kafka:9093]
    #prefix: keelwatch               # of topics, consumer groups and transactional ids
    #create_topics: true             # false if they are made beforehand
    #partitions: {logs: 6, signals: 3}
    #replication: 3                  # by default, the brokers'
    #retention: {logs: 6h, signals: 3d, incidents: 7d, commands: 3d, dead_letters: 3d}
    #compression: zstd
    #tls:                            # `tls: true` trusts the system's authorities
      #ca_file: kafka/ca.crt
      #cert_file: kafka/client.crt   # this and key_file are for mutual TLS
      #key_file: kafka/client.key
    #sasl:
      #mechanism: SCRAM-SHA-512
      #username: keelwatch
      #password: {env: KAFKA_PASSWORD}
    #properties:                     # passed to librdkafka
      #client.rack: eu-west-1a

# What is read from the cluster.
ingest:
  #kubeconfig: ~/.kube/config        # by default $KUBECONFIG, this file, or the pod's service account
  #context: prod-eu
  #namespaces:
    #include: [kube-system, "team-*"]
    #exclude: [team-sandbox]
  #labels:                           # of pods
    #include: {app.kubernetes.io/part-of: "*"}
    #exclude: {purpose: load-test}
  #logs:
    #max_streams: 100                # containers whose logs are followed at once
  #node:                             # what `keelwatch ingest --node` reads
    #name: node-1                    # by default $NODE_NAME, then the host name
    #pod_logs: /var/log/pods
    #checkpoint_file: /var/lib/keelwatch/node.json
    #backlog: 5m                     # how far back containers are read at the first start
    #exclude_containers: [keelwatch, "keelwatch-*"]
    #budget: {lines_per_second: 5000, burst: 50000}   # of each container
    #journal:
      #enabled: true
      #command: journalctl
      #directory: /var/log/journal   # by default, this machine's journal
      #backlog: 2h
      #exclude_units: [sshd.service]
    #files:                          # a list replaces the default, which is these two
      #- {path: /var/log/cloud-init.log, unit: cloud-init.service}
      #- {path: /var/log/cloud-init-output.log, unit: cloud-final.service}
  #lease:                            # for several replicas, of which one ingests; needs deploy/chart/rbac/lease.yaml
    #enabled: true
    #name: keelwatch-ingest
    #namespace: keelwatch            # by default the pod's own
    #duration: 10s

  # Passwords, tokens and keys are always redacted. These patterns are redacted as well.
  #redact:
    #- 'customer=(?<secret>\S+)'

# How node agents (`keelwatch ingest --node`) reach `keelwatch run` when they have no Kafka. Both can share this file.
agents:
  #token: {env: KEELWATCH_AGENT_TOKEN}   # both ends need it; make one with `openssl rand -hex 32`
  #listen: 0.0.0.0:7420              # for `run`; without it, there is no endpoint
  #cert_file: agents/tls.crt         # this and key_file turn on TLS
  #key_file: agents/tls.key
  #url: https://keelwatch.example.com:7420   # for the agents
  #ca_file: agents/ca.crt            # by default, the system's authorities

# /healthz, /readyz and /metrics, in every service. They need no token, and show no incident's text.
monitoring:
  #enabled: true
  #listen: 0.0.0.0:8441              # by default 127.0.0.1:8441, if that is free

# The web page and the JSON API, which `run` and `notify` serve.
console:
  #enabled: true
  #listen: 127.0.0.1:8440            # any address but loopback needs a token
  #token: {env: KEELWATCH_CONSOLE_TOKEN}   # make one with `openssl rand -hex 32`
  #url: https://keelwatch.example.com      # where people reach it; alerts then link to their incident
  #hosts: [keelwatch.monitoring.svc]       # further names by which it is reached

# The built-in rules are always loaded.
rules:
  #paths: [my-rules/]                # rule files, or folders of them
  #overrides:
    #"image.*": {settle: 1m, severity: warning}
    #workload.crash-loop: {enabled: false}

notify:
  # Where messages can go. With none, they go to the terminal.
  receivers:
    screen:
      terminal: {}
    #oncall:
      #slack:                        # with a bot token, the first message is edited and follow-ups are threaded
        #token: {env: SLACK_TOKEN}
        #channel: "#alerts"
        #app_token: {env: SLACK_APP_TOKEN}   # adds Acknowledge and Silence buttons
        #silence_for: 1h
      #proxy: http://proxy.example.com:3128  # any receiver may have this and ca_file
      #ca_file: ca.pem
    #pager:
      #pagerduty:
        #routing_key: {env: PAGERDUTY_KEY}
    #prometheus:
      #alertmanager:
        #urls: ["http://alertmanager-0:9093", "http://alertmanager-1:9093"]
        #labels: {env: prod}
    #shop-chat:
      #slack:
        #webhook_url: {file: secrets/slack-webhook-url}
    #storage-mail:
      #email:
        #host: smtp.example.com
        #port: 587
        #tls: starttls               # or implicit, or none
        #username: keelwatch
        #password: {env: SMTP_PASSWORD}
        #from: keelwatch@example.com
        #to: [storage@example.com]
    #feed:
      #webhook:                      # gets every change to an incident, as JSON
        #url: https://hooks.example.com/keelwatch
        #headers:
          #Authorization: {env: FEED_AUTHORIZATION}
        #signing_secrets: [{env: FEED_SECRET}]
        #body: {text: "{{ title }}"} # in place of the incident
      #rate_limit: {messages: 5, per: 1s, burst: 10}
      #timeout: 30s

  # Who hears what. With none, every receiver hears everything. One subscription never hides alerts from another.
  #subscriptions:
    #- receivers: [screen, feed, prometheus]
    #- receivers: [oncall, pager]
      #min_severity: critical
      #clusters: ["prod-*"]
      #remind_every: 4h              # until it is acknowledged or over
    #- receivers: [storage-mail]
      #topics: ["storage.*"]         # any signature in the incident's chain
    #- receivers: [shop-chat]
      #namespaces: [team-shop]
      #namespace_labels: {env: production}
      #labels: {tier: frontend}

  # What teams may ask for in their own Subscription resources. Without this, those have no effect.
  #teams:
    #receivers: [oncall, storage-mail]
    #channels: ["#team-*"]
    #mail_domains: [example.com]

  # Links to your dashboards and runbooks, shown in alerts.
  #links:
    #- name: Runbook
      #url: "https://wiki.example.com/runbooks/{{ signature }}"
      #topics: ["storage.*"]

  # A dead man's switch, such as healthchecks.io, which raises the alarm when keelwatch stops working.
  #heartbeat:
    #url: {env: HEARTBEAT_URL}
    #every: 1m
    #clusters: [prod-eu]             # all must be heard from; by default, any one

  #shadow: true                      # send nothing; `keelwatch shadow` reports what would have gone out
  #first_day: false                  # by default, faults older than the first start come as one summary
