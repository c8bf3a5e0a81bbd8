# The life of an incident, mostly with the built-in rules. `life.any` only carries the cases: it never fires.
shared:
  refused: &refused {crash: "FATAL dial tcp db:5432: connect: connection refused"}
  db: &db {on: Service/shop/db, set: {spec: {clusterIP: 10.96.0.9, ports: [{port: 5432}]}}}
  no-tag: &no-tag {event: Failed, text: 'Failed to pull image "r.example/a:1": r.example/a:1: not found'}
  no-mount: &no-mount {event: FailedMount, text: 'MountVolume.SetUp failed for volume "data" : mount failed: exit status 32'}

rules:
  - name: life.any
    when: [{from: event, reason: Never}]
    title: Never
    cases:
      - misses: a deeper cause found later updates the incident and pages nobody again
        given:
          - *db
          - {on: Pod/shop/db-1, state: ready}
          - {<<: *refused, repeat: 12}
          - {at: 2m, on: Pod/shop/db-1, crash: "", reason: OOMKilled, repeat: 5}
        expect: {incidents: 1, cause: workload.oom-killed, object: Deployment/shop/db, affected: [shop/db, shop/web], escalation: 0}

      - misses: two incidents that turn out to be one merge into the older
        given:
          - {on: Pod/shop/db-1, <<: *no-tag}
          - {at: 10s, <<: *refused, repeat: 12}
          - {at: 3m, <<: *db}
        expect: {incidents: 2, cause: image.not-found, affected: [shop/db, shop/web], changes: {merged: 1, resolved: 0}}

      - misses: a chain four workloads deep, whose cause shows last
        given:
          - *db
          - {on: Service/shop/api}
          - {on: Service/edge/gateway}
          - {on: Pod/edge/site-1, crash: "FATAL dial tcp gateway:80: connect: connection refused", repeat: 9}
          - {on: Pod/edge/gateway-1, crash: "FATAL dial tcp api.shop:80: connect: connection refused", repeat: 9}
          - {on: Pod/shop/api-1, <<: *refused, repeat: 9}
          - {at: 30s, on: Pod/shop/db-1, <<: *no-tag}
        expect:
          incidents: 1
          cause: image.not-found
          affected: [shop/db, shop/api, edge/gateway, edge/site]
          chain: [image.not-found, dependency.unreachable, workload.crash-loop, dependency.unreachable, workload.crash-loop, dependency.unreachable, workload.crash-loop]

      - misses: two workloads that need each other are one incident, blamed on the first to fail
        given:
          - *db
          - {on: Service/shop/web}
          - {<<: *refused, repeat: 12}
          - {at: 10s, on: Pod/shop/db-1, crash: "FATAL dial tcp web:80: connect: connection refused", repeat: 12}
        expect: {incidents: 1, object: Deployment/shop/web, affected: [shop/db, shop/web]}

      - misses: a Service that still has a good pod explains nothing
        given:
          - *db
          - {on: Pod/shop/db-2, state: ready}
          - {on: Pod/shop/db-1, <<: *no-tag}
          - {<<: *refused, repeat: 12}
        expect: {incidents: 2, affected: [shop/db], severity: warning}

      - misses: a symptom that waits out its back-off after the repair is no new incident
        given:
          - *db
          - {on: Pod/shop/db-1, <<: *no-tag}
          - {<<: *refused, repeat: 9}
          - {at: 170s, waiting: CrashLoopBackOff}
          - {at: 3m, on: Pod/shop/db-1, state: ready}
          - {at: 8m, state: ready}
        expect: {incidents: 1, cause: image.not-found, resolution: recovered}

      - misses: a symptom that goes on failing after the repair settles again as a new incident
        given:
          - *db
          - {on: Pod/shop/db-1, <<: *no-tag}
          - {<<: *refused, repeat: 40}
          - {at: 3m, on: Pod/shop/db-1, state: ready}
        expect: {incidents: 2, cause: image.not-found, resolution: recovered, changes: {resolved: 1}}

      - misses: a recurrence within 30 minutes reopens the incident
        given:
          - *no-tag
          - {at: 2m, state: ready}
          - {at: 30m, on: Pod/shop/web-2, <<: *no-tag}
        expect: {incidents: 1, changes: {resolved: 1, reopened: 1}, escalation: 1}

      - misses: a later recurrence is a new incident
        given:
          - *no-tag
          - {at: 2m, state: ready}
          - {at: 35m, on: Pod/shop/web-2, <<: *no-tag}
        expect: {incidents: 2, changes: {reopened: 0}}

      - misses: deleting the failing pod is not recovery
        given:
          - *no-tag
          - {at: 2m, state: deleted}
          - {on: Pod/shop/web-2, state: starting}
        run_for: 8m
        expect: {incidents: 1, cause: image.not-found, changes: {resolved: 0}}

      - misses: deleting the workload resolves it, and says so
        given: [*no-tag, {at: 2m, on: Deployment/shop/web, state: deleted}]
        expect: {incidents: 1, resolution: removed}

      - misses: so does scaling it to nothing
        given:
          - *no-tag
          - {at: 2m, on: Deployment/shop/web, set: {spec: {replicas: 0}}}
          - {state: deleted}
        expect: {incidents: 1, resolution: removed}

      - misses: a crash loop that runs for five minutes between crashes is one incident
        given:
          - {crash: "panic: lease table is corrupt", repeat: 12, every: 310s}
          - {at: 10s, state: ready, repeat: 12, every: 310s}
        expect: {incidents: 1, evidence: lease table is corrupt, opens_by: 6m, changes: {resolved: 1, reopened: 0}}

      - misses: a mount that fails on most replacement pods is one incident
        given:
          - {<<: *no-mount, repeat: 4}
          - {at: 3m, state: deleted}
          - {on: Pod/shop/web-2, state: ready}
          - {at: 5m, on: Pod/shop/web-2, state: deleted}
          - {on: Pod/shop/web-3, <<: *no-mount, repeat: 4}
          - {at: 8m, on: Pod/shop/web-3, state: deleted}
          - {on: Pod/shop/web-4, state: ready}
          - {at: 13m, on: Pod/shop/web-4, state: deleted}
          - {on: Pod/shop/web-5, <<: *no-mount, repeat: 4}
        expect: {incidents: 1, cause: storage.mount-failed, changes: {resolved: 0}}

      - misses: an old warning on a healthy pod is history
        given: [{state: ready, <<: *no-mount, count: 900, over: 3d}]
        expect: {incidents: 0}

      - misses: one bad replica of three is a warning, and losing the rest tells people again
        given:
          - {on: Pod/shop/web-2, state: ready}
          - {on: Pod/shop/web-3, state: ready}
          - {crash: "panic: boom", repeat: 20}
          - {at: 3m, on: Pod/shop/web-2, crash: "panic: boom", repeat: 9}
          - {on: Pod/shop/web-3, crash: "panic: boom", repeat: 9}
        expect: {incidents: 1, severity: critical, escalation: 1, changes: {updated: 1}}

      - misses: a namespace label caps severity
        given:
          - {on: Namespace/shop, set: {metadata: {labels: {keelwatch.io/max-severity: info}}}}
          - *no-tag
        expect: {incidents: 1, severity: info}

      - misses: an annotation mutes a workload
        given:
          - *no-tag
          - &mute {on: Deployment/shop/web, set: {metadata: {annotations: {keelwatch.io/mute: "true"}}}}
        expect: {incidents: 0}

      - misses: muting it later ends its incident
        given: [*no-tag, {at: 3m, <<: *mute}]
        expect: {incidents: 1, resolution: muted, changes: {reopened: 0}}

      - misses: a rollout shortly before the fault is named, with both images
        given:
          - {state: ready}
          - {at: 1h, on: Deployment/shop/web, set: {spec: {template: {spec: {containers: [{name: app, image: "registry.example.com/web:2.0"}]}}}}}
          - {at: 62m, on: Pod/shop/web-2, crash: "panic: boom", repeat: 5}
        expect: {incidents: 1, says: "registry.example.com/web:1.0 -> registry.example.com/web:2.0"}

      - misses: one Service that is down is one incident, however its address is spelled
        given:
          - *db
          - {on: Pod/shop/db-1, state: ready}
          - {<<: *refused, repeat: 5}
          - {on: Pod/shop/cart-1, crash: "FATAL dial tcp 10.96.0.9:5432: connect: connection refused", repeat: 5}
          - {on: Pod/mail/out-1, crash: "FATAL dial tcp db.shop.svc.cluster.local:5432: connect: connection refused", repeat: 5}
        run_for: 1m
        expect: {incidents: 1, affected: [shop/web, shop/cart, mail/out]}

      - misses: one bare name in two namespaces is two
        given: [{<<: *refused, repeat: 5}, {on: Pod/mail/out-1, <<: *refused, repeat: 5}]
        run_for: 1m
        expect: {incidents: 2}

      - misses: last words that no rule knows still lead to the Service they name
        given: [*db, {on: Pod/shop/db-1, <<: *no-tag}, {crash: "fatal: ping db:5432 failed", repeat: 5}]
        run_for: 1m
        expect: {incidents: 1, cause: image.not-found, affected: [shop/db, shop/web]}

      - misses: a like fault hours after an old one pages again
        given:
          - &lost {on: Node/node-1, condition: Ready, status: Unknown, reason: NodeStatusUnknown}
          - {<<: *lost, on: Node/node-2, at: 1m}
          - {<<: *lost, on: Node/node-3, at: 2h}
        run_for: 5m
        expect: {incidents: 2, affected: [node-1, node-2]}

      - misses: a few crashes at start, then a slow way to ready, are normal
        given:
          - {state: starting, crash: "panic: no config yet", repeat: 3, every: 7s}
          - {at: 40s, state: unready}
          - {at: 70s, state: ready}
        expect: {incidents: 0}

      - misses: replacing the backend's pod late in an outage pages nobody again
        given:
          - *db
          - {<<: *refused, repeat: 90}
          - {on: Pod/shop/db-1, crash: "FATAL bad config", repeat: 36}
          - {at: 12m, on: Pod/shop/db-1, state: deleted}
          - {on: Pod/shop/db-2, crash: "FATAL bad config", repeat: 54}
        expect: {incidents: 1}

      - misses: a client that is slow to become ready after the repair is no new incident
        given:
          - *db
          - {on: Pod/shop/db-1, <<: *no-tag}
          - {<<: *refused, repeat: 30}
          - {at: 590s, waiting: CrashLoopBackOff}
          - {at: 591s, on: Pod/shop/db-1, state: ready}
          - {at: 890s, state: unready}
          - {at: 1040s, state: ready}
        expect: {incidents: 1}

      - misses: three tiers recover one back-off after another
        given:
          - *db
          - {on: Service/shop/api}
          - {on: Pod/shop/db-1, <<: *no-tag}
          - {on: Pod/shop/api-1, <<: *refused, repeat: 30}
          - {crash: "FATAL dial tcp api:80: connect: connection refused", repeat: 28}
          - {at: 541s, waiting: CrashLoopBackOff}
          - {at: 581s, on: Pod/shop/api-1, waiting: CrashLoopBackOff}
          - {at: 590s, on: Pod/shop/db-1, state: ready}
          - {at: 845s, crash: "FATAL dial tcp api:80: connect: connection refused"}
          - {at: 846s, waiting: CrashLoopBackOff}
          - {at: 885s, on: Pod/shop/api-1, state: ready}
          - {at: 1150s, state: ready}
        expect: {incidents: 1}

      - misses: a client that crashes while its database restarts is normal
        given:
          - *db
          - {on: Pod/shop/db-1, state: ready}
          - {state: ready}
          - {at: 5m, on: Pod/shop/db-1, state: deleted}
          - {on: Pod/shop/db-2, state: starting}
          - {<<: *refused, repeat: 3, every: 15s}
          - {at: 345s, on: Pod/shop/db-2, state: ready}
          - {at: 331s, waiting: CrashLoopBackOff}
          - {at: 372s, state: ready}
        expect: {incidents: 0}

      - misses: a fresh outage leads over an old stuck rollout of the same workload
        given:
          - {on: Pod/shop/web-2, state: ready}
          - {<<: *no-tag}
          - {at: 3h, on: Pod/shop/web-2, crash: "", reason: OOMKilled, repeat: 30}
        expect: {cause: workload.oom-killed, escalation: 1, changes: {updated: 1}}

      - misses: a pod that warns of the database and crashes for its own reason is no bystander
        given:
          - *db
          - {on: Pod/shop/db-1, <<: *no-tag}
          - {crash: "WARN cache warmup skipped, dial tcp db:5432: connect: connection refused\nINFO loading templates\npanic: template: index.html:4: unexpected EOF", repeat: 20}
        expect: {incidents: 2, affected: [shop/db]}

      - misses: pods that are replaced faster than the settle time still open an incident
        given:
          - *no-tag
          - {at: 35s, state: deleted}
          - {at: 40s, on: Pod/shop/web-2, <<: *no-tag}
          - {at: 75s, on: Pod/shop/web-2, state: deleted}
        run_for: 1m
        expect: {incidents: 1, cause: image.not-found}

  - name: own.warning
    when: [{from: event, reason: BackupFailed}]
    count: {times: 3, within: 1m}
    title: Backups fail
    cases:
      - fires: a window that is met on a healthy object
        given: [{state: ready, event: BackupFailed, repeat: 3, every: 10s}]
      - fires: it is not swallowed by another incident of the workload
        given: [{on: Pod/shop/web-2, <<: *no-tag}, {at: 2m, state: ready, event: BackupFailed, repeat: 3, every: 10s}]
        expect: {incidents: 2, cause: image.not-found}

  - name: own.condition
    when: [{from: condition, type: Stale, status: "True"}]
    title: Stale
    cases:
      - fires: a status lasts until it changes
        given: [{state: ready, condition: Stale}]
        run_for: 1h
        expect: {changes: {resolved: 0}}

  - name: own.level
    when: [{from: log, text: 'depth (?<depth>\d+)'}]
    where: [depth > 100]
    held: 5m
    title: Deep
    cases:
      - fires: it stays high
        given: [{log: depth 5000, repeat: 20}]
      - misses: one spike
        given: [{log: depth 5000}, {at: 20s, log: depth 3, repeat: 20}]
