# Probes that keep a pod out of service, or have its container killed.
shared:
  # One failed probe is routine, so these only explain the kills that probe.killed counts.
  why-it-is-killed: &why-it-is-killed
    role: explanation
    family: liveness
    caused_by:
      - {signature: workload.oom-killed, same: [container]}
    clears: {when: stable, for: 5m}
  too-early: &too-early
    <<: *why-it-is-killed
    title: "{workload_kind} {namespace}/{workload} is killed by a probe while it is still starting"
    summary: "a probe fails during the start of {who}"
    advice: |
      Give {container} a startupProbe whose failureThreshold times periodSeconds covers its slowest start.
      $ kubectl -n {namespace} describe pod {pod}
  misaimed: &misaimed
    role: explanation
    clears: {when: stable, for: 1m}
    explains:
      - {signature: probe.failing, same: [container]}
    caused_by:
      - {signature: [workload.oom-killed, workload.port-conflict, "dependency.*", "controller.*", probe.too-early]}
  wrong-port: &wrong-port
    family: probe-port
    when:
      - from: event
        reason: Unhealthy
        text: &not-listening
          - '^(?<probe>\w+) probe failed: .*dial tcp \S+:(?<port>\d+): (?:connect|getsockopt): connection refused'
          - '^(?<probe>\w+) probe failed: timeout: failed to connect service "\S*:(?<port>\d+)"'
        # Istio points every probe at its sidecar, which does not declare these.
        except: ':1502[01]: '
    title: "{probe} probe of {workload_kind} {namespace}/{workload} asks port {port}, which the pod does not declare"
    summary: "a probe of {who} is refused on the undeclared port {port}"
    advice: |
      The pod declares {pod_ports|no port}. Aim the probe there, unless {container} is meant to listen on {port} as well.
      $ kubectl -n {namespace} describe pod {pod}
  wrong-protocol: &wrong-protocol
    family: probe-protocol
    title: "{probe} probe of {workload_kind} {namespace}/{workload} speaks another protocol than the port"
    summary: "a probe of {who} speaks the wrong protocol"
    advice: |
      Match the probe to what {container} serves there: scheme HTTP or HTTPS, or a grpc or tcpSocket probe.
      $ kubectl -n {namespace} describe pod {pod}
  # Events expire after an hour, and a pasted spec has none.
  by-spec: &by-spec
    role: hint
    family: probe-spec
    settle: 5m
    explains:
      - {signature: workload.not-ready}
      - {signature: workload.crash-loop, same: [container]}
  kills: &kills {at: 30s, event: Killing, normal: true, text: "Container app failed liveness probe, will be restarted", repeat: 3, every: 40s}
  refused: &refused
    event: Unhealthy
    text: 'Liveness probe failed: Get "http://10.244.0.7:8080/healthz": dial tcp 10.244.0.7:8080: connect: connection refused'
    repeat: 11
    every: 10s
  unavailable: &unavailable {event: Unhealthy, text: "Readiness probe failed: HTTP probe failed with statuscode: 503", every: 10s}

rules:
  - <<: [*wrong-port, *misaimed]
    name: probe.wrong-port/disagrees
    where: [port_declared == "false", probe_disagrees == "true"]
    caused_by:
      - {signature: workload.oom-killed}
    cases:
      - fires: the other probe asks the declared port, whatever the log complains of
        seen: Kubernetes 1.31, in Cloud-OpsBench
        given:
          - state: unready
            set: {spec: {containers: [{name: app, ports: [{containerPort: 7000}], livenessProbe: {grpc: {port: 7000}}, readinessProbe: {grpc: {port: 7001}}}]}}
          - &no-grpc {<<: *refused, text: 'Readiness probe failed: timeout: failed to connect service "10.244.0.7:7001" within 1s: context deadline exceeded'}
          - {log: "cannot export traces: dial tcp 10.96.0.9:4317: connect: connection refused", repeat: 9}
        run_for: 1m
      - misses: both probes ask a port of their own
        given:
          - state: unready
            set: {spec: {containers: [{name: app, ports: [{containerPort: 7000}], livenessProbe: {grpc: {port: 7001}}, readinessProbe: {grpc: {port: 7001}}}]}}
          - *no-grpc
        run_for: 2m

  - <<: [*wrong-port, *misaimed]
    name: probe.wrong-port
    where: [port_declared == "false"]
    cases:
      - fires: the container declares another port
        seen: tests/captures/lab-probe
        given:
          - &declares {state: unready, set: {spec: {containers: [{name: app, ports: [{containerPort: 9090}]}]}}}
          - &not-ready
            <<: *refused
            text: 'Readiness probe failed: Get "http://10.244.0.7:8080/healthz": dial tcp 10.244.0.7:8080: connect: connection refused'
        run_for: 2m
        expect: {says: The pod declares 9090}
      - fires: it explains the kills
        given: [*declares, *refused, *kills]
        run_for: 10s
        expect: {chain: [probe.wrong-port, probe.killed]}
      - misses: the port is declared
        given:
          - {state: unready, set: {spec: {containers: [{name: app, ports: [{containerPort: 8080}]}]}}}
          - *not-ready
        run_for: 2m
        expect: {cause: probe.failing}
      - misses: the pod declares no ports
        given: [{state: unready}, *not-ready]
        run_for: 2m
        expect: {cause: probe.failing}
      - fires: a crash, after which nothing listens anywhere, stays the cause
        given: [*declares, {crash: "panic: assignment to entry in nil map", repeat: 5}, *not-ready]
        run_for: 2m
        expect: {cause: workload.crash-loop}

  - <<: [*wrong-protocol, *misaimed]
    name: probe.wrong-protocol
    # The port has answered, so the probe does not merely come too soon.
    caused_by:
      - {signature: [workload.oom-killed, workload.port-conflict]}
    explains:
      - {signature: [probe.failing, probe.too-early], same: [container]}
    when:
      - from: event
        reason: Unhealthy
        text: '^(?<probe>\w+) probe failed: .*(?:first record does not look like a TLS handshake|server gave HTTP response to HTTPS client|malformed HTTP (?:response|status code|version)|server preface|frame too large)'
    cases:
      - fires: HTTPS to a plain port
        seen: tests/captures/lab-probe
        given:
          - <<: *refused
            state: unready
            text: 'Readiness probe failed: Get "https://10.244.0.7:8080/": tls: first record does not look like a TLS handshake'
        run_for: 2m
      - fires: the probe is also refused while the program starts
        given:
          - state: unready
            set: {spec: {containers: [{name: app, livenessProbe: {httpGet: {port: 8080, scheme: HTTPS}}, readinessProbe: {tcpSocket: {port: 8080}, initialDelaySeconds: 60}}]}}
          - *refused
          - {<<: *refused, text: 'Liveness probe failed: Get "https://10.244.0.7:8080/": http: server gave HTTP response to HTTPS client'}
          - *kills
        run_for: 10s
        snapshot: true
      - misses: the server answers, with an error
        given: [{<<: *unavailable, state: unready, repeat: 11}]
        run_for: 2m
        expect: {cause: probe.failing}

  - <<: [*wrong-protocol, *misaimed]
    name: probe.wrong-protocol/disagrees
    vague: true
    when:
      - {from: event, reason: Unhealthy, text: '^(?<probe>\w+) probe failed', except: 'connection refused|statuscode: [345]0[1-9]|NOT_SERVING'}
    where: [port_speaks != ""]
    count: {times: 3, within: 15m}
    cases:
      - fires: gRPC to a port that the other probe asks over HTTP
        given:
          - state: unready
            set: {spec: {containers: [{name: app, livenessProbe: {httpGet: {port: 7001}}, readinessProbe: {grpc: {port: 7001}}}]}}
          - *no-grpc
        run_for: 2m
      - misses: both probes agree
        given:
          - state: unready
            set: {spec: {containers: [{name: app, livenessProbe: {grpc: {port: 7001}}, readinessProbe: {grpc: {port: 7001}}}]}}
          - *no-grpc
        run_for: 2m
        expect: {cause: probe.failing}

  - <<: [*wrong-protocol, *misaimed]
    name: probe.wrong-protocol/hangs-up
    vague: true
    when:
      - {from: event, reason: Unhealthy, text: '^(?<probe>\w+) probe failed: Get \S+ (?:EOF|read tcp .*reset by peer)'}
    where: [probe_sibling == "TCP"]
    count: {times: 3, within: 15m}
    cases:
      - fires: HTTP to a port that the other probe only connects to
        given:
          - state: unready
            set: {spec: {containers: [{name: app, livenessProbe: {tcpSocket: {port: 5000}}, readinessProbe: {httpGet: {port: 5000}}}]}}
          - &hangs-up {<<: *refused, text: 'Readiness probe failed: Get "http://10.244.0.7:5000/": EOF'}
        run_for: 2m
      - misses: nothing says that the port is not HTTP
        given: [{state: unready}, *hangs-up]
        run_for: 2m
        expect: {cause: probe.failing}

  - <<: [*by-spec, *wrong-port]
    name: probe.wrong-port/spec
    when:
      - {from: analysis, analysis: misaimed-probe, reason: port}
    summary: "a probe of {who} asks the undeclared port {port}"
    cases:
      - fires: the pod stays unready, with no event
        given:
          - &stray {state: unready, set: {spec: {containers: [{name: app, ports: [{containerPort: 7000}], readinessProbe: {httpGet: {port: web}}}]}}}
          - &never-ready {set: {status: {containerStatuses: [{name: app, ready: false, state: {running: {}}}]}}}
        run_for: 6m
      - misses: the pod is ready
        given: [{<<: *stray, state: ready}]
        snapshot: true
        expect: {incidents: 0}

  - <<: [*by-spec, *wrong-protocol]
    name: probe.wrong-protocol/spec
    when:
      - {from: analysis, analysis: misaimed-probe, reason: protocol}
    cases:
      - fires: HTTP to a port that is named for gRPC
        given:
          - {state: unready, set: {spec: {containers: [{name: app, ports: [{name: grpc, containerPort: 7000}], readinessProbe: {httpGet: {port: 7000}}}]}}}
          - *never-ready
        snapshot: true
        expect: {evidence: speaks gRPC}
      - misses: HTTPS to a port that is named http
        given:
          - {state: unready, set: {spec: {containers: [{name: app, ports: [{name: http, containerPort: 7000}], readinessProbe: {httpGet: {port: 7000, scheme: HTTPS}}}]}}}
          - *never-ready
        snapshot: true
        expect: {cause: workload.not-ready}

  - <<: *too-early
    name: probe.too-early/hasty
    when:
      - {from: event, reason: Unhealthy, text: *not-listening}
    where: [hasty_patience != "", port_declared != "false", port_speaks == ""]
    title: "{probe} probe of {workload_kind} {namespace}/{workload} gives it only {hasty_patience} s to start"
    cases:
      - fires: liveness gives up before readiness is first asked
        given:
          - state: unready
            set: {spec: {containers: [{name: app, livenessProbe: {httpGet: {port: 8080}}, readinessProbe: {httpGet: {port: 8080}, initialDelaySeconds: 60}}]}}
          - *refused
          - *kills
        run_for: 10s
        expect: {says: only 20 s}
      - misses: a startup probe holds it back
        given:
          - state: unready
            set: {spec: {containers: [{name: app, livenessProbe: {httpGet: {port: 8080}, failureThreshold: 1}, startupProbe: {httpGet: {port: 8080}}}]}}
          - *refused
          - *kills
        run_for: 10s
        expect: {cause: probe.failing}

  - <<: *too-early
    name: probe.too-early
    when:
      - from: event
        reason: Unhealthy
        text: '(?is)^(?:Liveness|Startup) probe failed: .*(?:is starting up|is loading|still (?:starting|loading|initiali[sz]ing)|warming up|not (?:yet started|started yet))'
    cases:
      - fires: the probe's own output says so
        seen: bitnami/charts#6685
        given:
          - {state: unready, event: Unhealthy, text: "Liveness probe failed: LOADING Redis is loading the dataset in memory", repeat: 11, every: 10s}
          - *kills
        run_for: 10s
        expect: {chain: [probe.too-early, probe.killed], evidence: is loading}
      - misses: the start is slow, and ends well
        given:
          - {state: unready, event: Unhealthy, text: "Startup probe failed: FATAL: the database system is starting up", repeat: 24, every: 10s}
          - {at: 4m, state: ready}
        run_for: 2m
        expect: {incidents: 0}

  - <<: *too-early
    name: probe.too-early/log
    when:
      - from: log
        text:
          - '[Ss]till (?:starting|loading|initiali[sz]ing|warming)'
          - '[Ww]arming (?:up|(?:the )?cache)'
          - '(?:[Ll]oading|[Ii]nitiali[sz]ing|[Rr]eplaying|[Ss]tarting)[^\n]{0,80}(?:may take|[0-9]%)'
          - 'WAL segment loaded|Loading RDB produced by|automatic recovery in progress'
    then:
      when:
        - {from: event, reason: Unhealthy, text: '^(?:Liveness|Startup) probe failed', except: 'statuscode: 4'}
      within: 20s
    cases:
      - fires: it reports progress until it is killed
        seen: prometheus/prometheus#10631
        given:
          - {state: unready, log: 'level=info component=tsdb msg="WAL segment loaded" segment=3629 maxSegment=3640', repeat: 22, every: 5s}
          - *refused
          - *kills
        run_for: 10s
        expect: {evidence: Liveness probe failed, says: startupProbe}
      - misses: it finished warming up long before
        given: [{log: warming up the cache}, {<<: *refused, at: 25s}, *kills]
        run_for: 10s
        expect: {cause: probe.failing}

  - <<: *too-early
    name: probe.too-early/unopened
    vague: true
    when:
      - {from: event, reason: Unhealthy, text: *not-listening}
    except: '^Readiness'
    # What SIGKILL and SIGTERM leave: the program was still at work.
    where: [port_declared == "true", port_speaks == "", exit_code >= 137, exit_code <= 143, exit_code != 139]
    count: {times: 2, within: 15m}
    caused_by: &it-cannot-serve
      - {signature: ["dependency.*", "controller.*", workload.oom-killed, workload.port-conflict], same: [container]}
    title: "{workload_kind} {namespace}/{workload} is killed by a probe before it opens port {port}"
    advice: |
      Give {container} a startupProbe whose failureThreshold times periodSeconds covers its slowest start.
      If its log says that it did start, check that it listens on {port}, and not only on localhost.
      $ kubectl -n {namespace} logs {pod} -c {container} --previous
    cases:
      - fires: every run is stopped with its declared port still shut
        given:
          - &opens-8080 {state: unready, set: {spec: {containers: [{name: app, ports: [{containerPort: 8080}]}]}}}
          - {crash: "INFO loading beans", exit_code: 143, repeat: 3, every: 40s}
          - *refused
          - *kills
        run_for: 10s
        snapshot: true
      - misses: the runs end by themselves
        given: [*opens-8080, {crash: "panic: assignment to entry in nil map", repeat: 5}, *refused]
        run_for: 10s
        snapshot: true
        expect: {cause: workload.crash-loop}

  - <<: *why-it-is-killed
    name: probe.failing/liveness
    vague: true
    when:
      - {from: event, reason: Unhealthy, text: '^(?<probe>Liveness|Startup) probe (?:failed|errored)'}
    count: {times: 2, within: 15m}
    caused_by: *it-cannot-serve
    title: "{probe} probe of {workload_kind} {namespace}/{workload} keeps failing"
    summary: "a probe of {who} keeps failing"
    advice: |
      Check the probe's port, path and timeout against what {container} serves. If the program is only slow to start, allow for that in a startupProbe.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: the probe explains the restarts
        seen: helm/charts#12409
        given:
          - {state: ready}
          - *refused
          - *kills
          - {at: 31s, crash: "level=error msg=\"terminated by signal\"", exit_code: 143, repeat: 3, every: 40s}
          - {at: 3m, state: ready}
        run_for: 6m
        expect: {chain: [probe.failing, probe.killed, workload.crash-loop], evidence: Liveness probe failed, opens_by: 2m, resolution: recovered}
      - fires: a startup probe never passes
        seen: prometheus-operator/kube-prometheus#1674
        given:
          - {state: unready, event: Unhealthy, text: "Startup probe failed: HTTP probe failed with statuscode: 503", repeat: 11, every: 10s}
          - {<<: *kills, text: "Container app failed startup probe, will be restarted"}
        run_for: 10s
        expect: {says: Startup probe of Deployment shop/web}
      - misses: the program crashes by itself, so the probe finds nobody
        given: [{crash: "panic: assignment to entry in nil map", repeat: 5}, *refused]
        run_for: 10s
        expect: {cause: workload.crash-loop}

  # Counted from events, because a program that stops cleanly when asked leaves no failed run.
  - name: probe.killed
    when:
      - {from: event, reason: Killing, text: 'failed (?<probe>liveness|startup) probe'}
    count: {times: 2, within: 15m}
    settle: 45s
    clears: {when: stable, for: 5m}
    caused_by:
      - {signature: "probe.*", except: probe.failing/readiness, same: [container]}
    explains:
      - {signature: workload.crash-loop, via: replicas, same: [container]}
    title: "{workload_kind} {namespace}/{workload} keeps being restarted for failing its {probe} probe"
    summary: "the kubelet keeps killing {who}"
    advice: |
      Check the {probe} probe's port, path and timing against what {container} does.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: the container exits with 0 each time
        seen: inspektor-gadget/inspektor-gadget#187
        given:
          - {state: ready}
          - *refused
          - *kills
          - {at: 31s, crash: shutting down, reason: Completed, exit_code: 0, repeat: 3, every: 40s}
          - {at: 33s, state: ready, repeat: 2, every: 40s}
          - {at: 112s, waiting: CrashLoopBackOff}
        run_for: 90s
        expect: {cause: probe.failing, chain: [probe.failing, probe.killed, workload.crash-loop], opens_by: 2m}
      - fires: the wording of old kubelets
        seen: kubernetes/kubernetes#66159
        given:
          - {state: unready}
          - {<<: *kills, text: "Killing container with id docker://app:Container failed liveness probe.. Container will be killed and recreated."}
        run_for: 10s
      - misses: one restart cures it
        given: [{state: ready}, {<<: *refused, repeat: 3}, {<<: *kills, repeat: 1}]
        run_for: 3m
        expect: {incidents: 0}

  - name: probe.failing/readiness
    implied: true
    when:
      - {from: event, reason: Unhealthy, text: '^Readiness probe failed'}
      - {from: event, reason: Unhealthy, text: '^Readiness probe errored'}
    settle: 200s
    clears: {when: healthy}
    caused_by:
      - {signature: "*", except: ["unknown.*", workload.not-ready]}
      - {signature: "*", except: "unknown.*", via: [address, backends], began_within: 10m}
      - {signature: node.not-ready, via: node, began_within: 2m}
    title: "Readiness probe of {workload_kind} {namespace}/{workload} keeps failing"
    summary: "the readiness probe of {who} fails"
    advice: |
      The pod gets no traffic until the probe passes. See what {container} is waiting for, and check the probe's port and path.
      $ kubectl -n {namespace} logs {pod} -c {container}
    cases:
      - fires: the pod stays unready
        seen: kubernetes/kubernetes#93994
        given: [{<<: *unavailable, state: unready, repeat: 24}, {at: 240s, state: ready}]
        run_for: 2m
        expect: {evidence: "statuscode: 503", severity: critical, opens_by: 210s, resolution: recovered}
      - misses: a slow start that ends well
        given: [{<<: *unavailable, state: unready, repeat: 12}, {at: 2m, state: ready}]
        run_for: 2m
      - misses: the pod stays ready between failures
        given: [{<<: *unavailable, state: ready, repeat: 8, every: 40s}]
        run_for: 10s
