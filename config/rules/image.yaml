# Why an image cannot be pulled. The first rule whose text matches names the reason.
#
# An error repeats the image's name, which may hold any word but never a space. So every pattern has a space in it.
shared:
  pull: &pull
    # With the config.* rules that read a waiting container: whatever stopped it last is what stops it now.
    family: container-start
    when:
      - from: event
        kind: Pod
        reason: Failed
        text: 'Failed to pull image "(?<image>[^"]+)"'
        # Any pod. A provisioner's helper pod gets one more line of advice.
        name: &helper '^(?<helper>helper-pod)-(?:create|delete)-pvc-|$'
      - {from: waiting, reason: [ErrImagePull, ImagePullBackOff, RegistryUnavailable, SignatureValidationFailed], name: *helper}
      - {from: event, reason: FailedCreatePodSandBox, text: '(?:sandbox|failed pulling) image "(?<image>[^"]+)"'}
    settle: 45s
    clears: {when: started}
  connection: &connection
    <<: *pull
    # CRI-O lists the errors of its mirrors first, and the registry's own answer last.
    except: '(?:manifest unknown|: not found|authentication required|resource is denied)\s*$'
    blame: "Registry/{registry}"

rules:
  - <<: *pull
    name: image.wrong-platform
    text:
      - 'no match for platform in manifest'
      - 'no matching manifest for (?<platform>\S+)'
      - 'no image found in (?:manifest list|image index) for architecture'
      - 'image operating system "\w+" cannot be used on this platform'
    same_cause: "{image}"
    title: "Image {image} has no build for {platform|the node's platform}"
    summary: image not built for the node's platform
    advice: |
      Publish a build for the platform of {node|the node}, or keep the pods on matching nodes with a kubernetes.io/arch selector.
      $ kubectl get nodes -L kubernetes.io/arch,kubernetes.io/os
    cases:
      - fires: containerd, whose error ends in "not found"
        seen: link-assistant/hive-mind#962
        given:
          - {event: Failed, text: 'Failed to pull image "acme/web:2": no match for platform in manifest: not found'}
        run_for: 1m
      - fires: Docker
        seen: moby/moby#39201
        given:
          - {event: Failed, text: 'Failed to pull image "acme/web:2": no matching manifest for linux/arm64/unknown in the manifest list entries'}
        run_for: 1m
        expect: {says: has no build for linux/arm64}
      - misses: the tag is missing for every platform
        given:
          - {event: Failed, text: 'Failed to pull image "acme/web:arm64": docker.io/acme/web:arm64: not found'}
        run_for: 1m
        expect: {cause: image.not-found}

  - name: image.wrong-platform/exec
    family: crash
    role: explanation
    when:
      - {from: crash, text: '(?:^exec \S+|exec user process caused):? "?exec format error'}
    clears: {when: stable}
    explains:
      - {signature: ["workload.crash-loop*", "workload.init-failed*"], via: replicas}
    same_cause: "{image}"
    title: "The program in image {image} cannot run on {node|its node}"
    summary: exec format error
    advice: |
      The image is probably built for another CPU architecture. If its entrypoint is a script, check that it starts with a #! line.
      $ kubectl get nodes -L kubernetes.io/arch
    cases:
      - fires: runc 1.1 and later
        seen: kubernetes/node-problem-detector#797
        given:
          - {crash: "exec /web: exec format error", repeat: 4}
        run_for: 1m
        expect: {chain: [image.wrong-platform, workload.crash-loop], object: Deployment/shop/web}
      - fires: older runc
        seen: canonical/microk8s#1118
        given:
          - {crash: 'standard_init_linux.go:207: exec user process caused "exec format error"', repeat: 4}
        run_for: 1m
      - misses: the program runs, and a plugin of its own does not
        given:
          - {crash: "fatal: fork/exec /plugins/audit: exec format error", repeat: 4}
        run_for: 1m

  - <<: *pull
    name: image.pull-failed/disk-full
    text: ['no space left on device', 'disk quota exceeded']
    blame: node
    caused_by:
      - {signature: "node.disk-pressure*", via: node}
    title: "Node {node|of a pod} has no room for image {image}"
    summary: no disk space for the image
    advice: |
      Free space on the disk that holds the images of {node|the node} (crictl rmi --prune), or enlarge it.
      $ kubectl describe node {node}
    cases:
      - fires: a layer does not fit
        seen: tableau/tableau-server-in-kubernetes#14
        given:
          - event: Failed
            text: 'Failed to pull image "acme/web:2": rpc error: code = Unknown desc = failed to register layer: Error processing tar file(exit status 1): write /web.rpm: no space left on device'
        run_for: 1m
        expect: {object: Node/node-1}
      - misses: image collection makes room in time
        given:
          - {event: Failed, text: 'Failed to pull image "acme/web:2": write /web.rpm: no space left on device'}
          - {at: 30s, state: ready}
        run_for: 1m
        expect: {incidents: 0}

  - <<: *pull
    name: image.rate-limited/kubelet
    text: 'pull QPS exceeded'
    # Usual on a node that has just joined.
    settle: 5m
    blame: node
    title: "The kubelet on {node|a node} is holding back image pulls"
    summary: kubelet's pull rate exceeded
    advice: |
      Raise registryPullQPS and registryBurst in the kubelet's configuration.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: it lasts
        seen: zalando-incubator/kubernetes-on-aws#8045
        given:
          - {waiting: ErrImagePull, text: pull QPS exceeded}
        run_for: 6m
      - misses: a new node catches up
        given:
          - {waiting: ErrImagePull, text: pull QPS exceeded}
          - {at: 2m, state: ready}
        run_for: 1m
        expect: {incidents: 0}

  - <<: *pull
    name: image.rate-limited
    text: ['(?:^| )toomanyrequests: ', 'Too Many Requests', '(?::|[Ss]tatus|code) 429(?: |$)', 'pull rate limit']
    blame: "Registry/{registry}"
    title: "Registry {registry} is rate-limiting pulls"
    summary: registry rate limit reached
    advice: |
      Pull with credentials (imagePullSecrets) for a higher limit, or through a mirror. Avoid imagePullPolicy: Always.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: containerd and Docker Hub
        seen: kata-containers/kata-containers#10109
        given:
          - event: Failed
            text: 'Failed to pull image "busybox": rpc error: code = Unknown desc = failed to pull and unpack image "docker.io/library/busybox:latest": failed to copy: httpReadSeeker: failed open: unexpected status code https://registry-1.docker.io/v2/library/busybox/manifests/sha256:50aa: 429 Too Many Requests - Server message: toomanyrequests: You have reached your pull rate limit.'
        run_for: 1m
        expect: {object: Registry/docker.io}
      - fires: CRI-O
        seen: red-hat-storage/ocs-ci#4494
        given:
          - event: Failed
            text: 'Failed to pull image "acme/web:latest": rpc error: code = Unknown desc = Error reading manifest latest in docker.io/acme/web: toomanyrequests: You have reached your pull rate limit.'
        run_for: 1m
      - fires: the token endpoint, where the error begins "failed to authorize"
        given:
          - event: Failed
            text: 'Failed to pull image "acme/web:2": failed to authorize: failed to fetch anonymous token: unexpected status from GET request to https://auth.example.com/token: 429 Too Many Requests'
        run_for: 1m
      - misses: build number 429
        given:
          - {event: Failed, text: 'Failed to pull image "acme/toomanyrequests:429": docker.io/acme/toomanyrequests:429: not found'}
        run_for: 1m
        expect: {cause: image.not-found}

  - <<: *connection
    name: image.registry-dns
    text: ['(?:^| )lookup (?<looked_up>[\w.-]+)(?: on \S+)?: ', 'no such host']
    title: "Registry {registry} cannot be found in DNS"
    summary: registry name does not resolve
    advice: |
      Check the spelling of {looked_up|the registry's name}, then whether {node|the node} resolves it. Pulls use the node's resolver, not the cluster's DNS.
      The {helper} image is set in the provisioner's ConfigMap, under helperPod.yaml, and can point at a mirror.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: the resolver fails
        seen: istio/community#25
        given:
          - event: Failed
            text: 'Failed to pull image "acme/web:2": rpc error: code = Unknown desc = Error response from daemon: Get https://registry-1.docker.io/v2/: dial tcp: lookup registry-1.docker.io on 192.0.2.1:53: server misbehaving'
        run_for: 1m
        expect: {object: Registry/docker.io, says: spelling of registry-1.docker.io}
      - fires: the lookup times out, not the registry
        seen: docker-archive-public/docker.kitematic#4315
        given:
          - event: Failed
            text: 'Failed to pull image "acme/web:2": Get https://registry-1.docker.io/v2/: dial tcp: lookup registry-1.docker.io on 192.0.2.3:53: read udp 192.0.2.15:49031->192.0.2.3:53: i/o timeout'
        run_for: 1m
      - misses: a host named lookup refuses the connection
        given:
          - {event: Failed, text: 'Failed to pull image "lookup:5000/web:2": Head "https://lookup:5000/v2/": dial tcp 192.0.2.7:5000: connect: connection refused'}
        run_for: 1m
        expect: {cause: image.registry-unreachable}

  - <<: *connection
    name: image.registry-tls/plain-http
    text: ['server gave HTTP response to HTTPS client', 'does not look like a TLS handshake']
    title: "Registry {registry} speaks plain HTTP, and the nodes expect TLS"
    summary: registry does not speak TLS
    advice: |
      Serve {registry} over TLS, or allow plain HTTP for it on every node (containerd's hosts.toml, CRI-O's registries.conf, Docker's insecure-registries).
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: containerd
        seen: enix/kube-image-keeper#60
        given:
          - event: Failed
            text: 'Failed to pull image "cache:7439/web:2": rpc error: code = Unknown desc = failed to pull and unpack image "cache:7439/web:2": failed to resolve reference "cache:7439/web:2": failed to do request: Head "https://cache:7439/v2/web/manifests/2": http: server gave HTTP response to HTTPS client'
        run_for: 1m
        expect: {object: "Registry/cache:7439"}
      - misses: TLS with a bad certificate
        given:
          - {event: Failed, text: 'Failed to pull image "cache:7439/web:2": x509: certificate signed by unknown authority'}
        run_for: 1m

  - <<: *connection
    name: image.registry-tls
    text: ['x509: (?:certificate|cannot|failed|invalid)', 'tls: failed to verify', 'remote error: tls: ']
    title: "TLS to registry {registry} fails"
    summary: registry's TLS not accepted
    advice: |
      If the certificate has expired or names another host, renew it. If its authority is unknown, add the CA to the container runtime on {node|the node} and its peers.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: an unknown authority
        seen: kubernetes/kubernetes#43924
        given:
          - event: Failed
            text: 'Failed to pull image "192.0.2.8:5000/web": Error response from daemon: {"message":"Get https://192.0.2.8:5000/v1/_ping: x509: certificate signed by unknown authority"}'
        run_for: 1m
        expect: {object: "Registry/192.0.2.8:5000"}
      - misses: a handshake that never ends
        given:
          - {event: Failed, text: 'Failed to pull image "tls.example.com/x509:2": net/http: TLS handshake timeout'}
        run_for: 1m
        expect: {cause: image.registry-unreachable}

  - <<: *connection
    name: image.registry-unreachable
    text:
      - 'TLS handshake timeout|i/o timeout|connection timed out|timeout awaiting response headers'
      - 'connection refused|connection reset by peer|no route to host|(?:network|host) is (?:unreachable|down)'
      - 'request canceled while waiting for connection|Client\.Timeout exceeded'
      - '(?:Get|Head|Post) "?https?://\S+: (?:(?:unexpected )?EOF|context deadline exceeded|dial tcp )'
      - '(?::|[Ss]tatus|code) 50[0234](?: |$)|Service Unavailable|Bad Gateway|Gateway Time-?out'
      - 'because the registry is unavailable'
    caused_by:
      # A registry that runs in the cluster.
      - {signature: "*", except: "unknown.*", via: [address, backends]}
    title: "Registry {registry} is unreachable"
    summary: registry unreachable
    advice: |
      Check that {node|the node} reaches {registry}: the registry's own health, then firewall and proxy settings.
      The {helper} image is set in the provisioner's ConfigMap, under helperPod.yaml, and can point at a mirror.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: containerd, when the registry accepts and never answers
        seen: tests/captures/helper-pod-pull
        given:
          - event: Failed
            text: 'Failed to pull image "registry.example.com:5000/web:2": failed to pull and unpack image "registry.example.com:5000/web:2": failed to resolve reference "registry.example.com:5000/web:2": failed to do request: Head "https://registry.example.com:5000/v2/web/manifests/2": net/http: TLS handshake timeout'
          - {at: 2m, state: ready}
        run_for: 2m
        expect: {object: "Registry/registry.example.com:5000", severity: critical, opens_by: 1m, resolution: recovered}
      - fires: one registry, two namespaces
        seen: tests/captures/registry-outage
        given:
          - {event: Failed, text: 'Failed to pull image "hub.example.com/web:2": dial tcp 192.0.2.7:443: connect: connection refused'}
          - {on: Pod/ads/feed-1, event: Failed, text: 'Failed to pull image "hub.example.com/feed:9": dial tcp 192.0.2.7:443: connect: connection refused'}
        run_for: 1m
        expect: {affected: [ads/feed, shop/web]}
      - fires: the registry's front end answers 503
        seen: kubernetes/registry.k8s.io#294
        given:
          - event: Failed
            text: 'Failed to pull image "hub.example.com/web:2": failed to pull and unpack image "hub.example.com/web:2": failed to copy: httpReadSeeker: failed open: unexpected status code https://hub.example.com/v2/web/manifests/sha256:1fa6: 503 Service Unavailable'
        run_for: 1m
      - fires: Docker, for the sandbox image
        seen: kubernetes/minikube#3142
        given:
          - event: FailedCreatePodSandBox
            text: 'Failed to create pod sandbox: rpc error: code = Unknown desc = failed pulling image "hub.example.com/pause:3.0": Error response from daemon: Get https://hub.example.com/v2/: net/http: request canceled while waiting for connection (Client.Timeout exceeded while awaiting headers)'
            repeat: 8
        run_for: 1m
        expect: {object: Registry/hub.example.com}
      - fires: the token endpoint is down, which is no refusal
        given:
          - event: Failed
            text: 'Failed to pull image "acme/web:2": failed to authorize: failed to fetch anonymous token: Get "https://auth.example.com/token": dial tcp 192.0.2.7:443: i/o timeout'
        run_for: 1m
      - misses: one failure, and the retry succeeds
        given:
          - {event: Failed, text: 'Failed to pull image "registry.example.com/web:1.0": net/http: TLS handshake timeout'}
          - {at: 15s, state: ready}
        run_for: 2m
        expect: {incidents: 0}
      - misses: a mirror is down, and the registry itself lacks the tag
        given:
          - event: Failed
            text: 'Failed to pull image "acme/web:2": (Mirrors also failed: [mirror:5000/web:2: connect: connection refused]): docker.io/acme/web:2: reading manifest 2 in docker.io/acme/web: manifest unknown'
        run_for: 1m
        expect: {cause: image.not-found}

  - <<: *pull
    name: image.unauthorized/or-missing
    # Docker Hub and others give one answer for a private repository and for one that does not exist.
    text: ['repository does not exist or may require', 'requested access to the resource is denied', '\(or it may not exist\)']
    except: 'no basic auth credentials'
    same_cause: "{image}"
    title: "Image {image} is private or does not exist"
    summary: repository private or missing
    advice: |
      The registry does not say which. Check the repository's name for a typo, then that the pod's imagePullSecrets exist in {namespace} and cover {registry}.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: containerd
        seen: dunglas/frankenphp-wordpress#2
        given:
          - event: Failed
            text: 'Failed to pull image "acme/wbe:2": pull access denied, repository does not exist or may require authorization: server message: insufficient_scope: authorization failed'
        run_for: 1m
        expect: {says: is private or does not exist, object: Deployment/shop/web}
      - fires: Docker
        seen: kubernetes/minikube#20613
        given:
          - event: Failed
            text: "Failed to pull image \"web\": Error response from daemon: pull access denied for web, repository does not exist or may require 'docker login': denied: requested access to the resource is denied"
        run_for: 1m
      - misses: the registry asked for credentials and got none
        given:
          - event: Failed
            text: 'Failed to pull image "hub.example.com/web:2": pull access denied, repository does not exist or may require authorization: authorization failed: no basic auth credentials'
        run_for: 1m
        expect: {says: refuses}

  - <<: *pull
    name: image.unauthorized
    text:
      - '(?::|[Ss]tatus|code) 40[13](?: |$)|401 Unauthorized|403 Forbidden'
      - '(?:^| )(?:unauthorized|denied|UNAUTHORIZED|DENIED): '
      - 'no basic auth credentials|authentication required|authorization failed|invalid username/password|pull access denied'
    same_cause: "{registry}"
    title: "The registry refuses the pull of {image}"
    summary: registry refuses the pull
    advice: |
      Check that the pod's imagePullSecrets exist in {namespace}, name {registry} and have not expired, or that the node's identity may pull. A mistyped repository can give the same answer.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: the token endpoint answers 403
        seen: kubernetes/node-problem-detector#1289
        given:
          - event: Failed
            text: 'Failed to pull image "hub.example.com/web:2": failed to pull and unpack image "hub.example.com/web:2": failed to resolve reference "hub.example.com/web:2": failed to authorize: failed to fetch anonymous token: unexpected status from GET request to https://hub.example.com/v2/token?scope=repository%3Aweb%3Apull&service=hub.example.com: 403 Forbidden'
        run_for: 1m
        expect: {object: Deployment/shop/web, severity: critical}
      - fires: the token endpoint answers a bare 401
        seen: jfrog/jfrog-credentials-provider#41
        given:
          - waiting: ErrImagePull
            text: 'failed to authorize: failed to fetch anonymous token: unexpected status from GET request to https://registry.example.com/v2/token?service=registry.example.com: 401 '
        run_for: 1m
      - fires: Docker
        seen: octarinesec/octarine-operator#15
        given:
          - {event: Failed, text: 'Failed to pull image "acme/web:2": rpc error: code = Unknown desc = Error response from daemon: unauthorized: authentication required'}
        run_for: 1m
      - misses: a tag that only sounds like it
        given:
          - {event: Failed, text: 'Failed to pull image "denied.example.com:401/web:unauthorized": denied.example.com:401/web:unauthorized: not found'}
        run_for: 1m
        expect: {cause: image.not-found}

  - <<: *pull
    name: image.not-found
    text:
      - ': not found|code = NotFound|404 Not Found'
      - 'manifest unknown|name unknown|repository name not known'
      - '(?:manifest for|[Tt]ag|image|repository) \S+ not found|was deleted or has expired'
    # A missing token endpoint says nothing of the image.
    except: 'failed to fetch \w+ token'
    same_cause: "{image}"
    title: "Image {image} does not exist"
    summary: image not found
    advice: |
      Check the name and tag for a typo, and that the build which should have pushed it finished.
      The {helper} image is set in the provisioner's ConfigMap, under helperPod.yaml, and can point at a mirror.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: containerd, and the bare back-off that follows
        seen: tests/captures/registry-outage
        given:
          - event: Failed
            text: 'Failed to pull image "hub.example.com/web:2.O": rpc error: code = NotFound desc = failed to pull and unpack image "hub.example.com/web:2.O": failed to resolve reference "hub.example.com/web:2.O": hub.example.com/web:2.O: not found'
          - {at: 10s, waiting: ImagePullBackOff, text: 'Back-off pulling image "hub.example.com/web:2.O"'}
          - {event: Failed, text: "Error: ImagePullBackOff", repeat: 4}
        run_for: 1m
        expect: {object: Deployment/shop/web, evidence: "2.O: not found", changes: {updated: 0}}
      - fires: Docker
        seen: kubevela/kubevela#981
        given:
          - event: Failed
            text: 'Failed to pull image "acme/web:0.3.1": rpc error: code = Unknown desc = Error response from daemon: manifest for acme/web:0.3.1 not found: manifest unknown: manifest unknown'
        run_for: 1m
      - fires: two missing images on one registry are two faults
        given:
          - {event: Failed, text: 'Failed to pull image "acme/web:2": manifest unknown'}
          - {on: Pod/shop/cart-1, event: Failed, text: 'Failed to pull image "acme/cart:7": manifest unknown'}
        run_for: 1m
        expect: {incidents: 2}
      - misses: the push finishes a moment after the rollout starts
        given:
          - {event: Failed, text: 'Failed to pull image "acme/web:2": manifest unknown'}
          - {at: 35s, state: ready}
        run_for: 1m
        expect: {incidents: 0}

  - <<: *pull
    name: image.not-found/never-pulled
    when:
      - {from: event, reason: ErrImageNeverPull}
      - {from: waiting, reason: ErrImageNeverPull}
    same_cause: "{image}"
    title: "Image {image} is not on {node|the node}, and its pull policy is Never"
    summary: image absent and never pulled
    advice: |
      Set imagePullPolicy to IfNotPresent on {container|the container}, or load the image onto every node that may run it.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: a local image that was never loaded
        seen: hystax/optscale#701
        given:
          - {event: ErrImageNeverPull, text: 'Container image "web:local" is not present with pull policy of Never'}
          - {event: Failed, text: "Error: ErrImageNeverPull"}
        run_for: 1m
      - misses: it is loaded right after the pod is created
        given:
          - {waiting: ErrImageNeverPull, text: 'Container image "web:local" is not present with pull policy of Never'}
          - {at: 25s, state: ready}
        run_for: 1m
        expect: {incidents: 0}

  - <<: *pull
    name: image.invalid-name
    when:
      - {from: event, reason: InspectFailed, text: 'Failed to apply default image tag "(?<image>[^"]*)"'}
      - {from: waiting, reason: InvalidImageName}
      - {from: event, kind: Pod, reason: Failed, text: 'Failed to pull image "(?<image>[^"]+)".*invalid reference format'}
      - {from: waiting, reason: [ErrImagePull, ImagePullBackOff], text: 'invalid reference format'}
    same_cause: "{image}"
    title: "{image|The image of a pod} is not a valid image name"
    summary: invalid image name
    advice: |
      Look for capitals, a URL scheme, a space, an empty tag or a template variable that was not filled in.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: a URL in place of a name
        seen: jupyterhub/zero-to-jupyterhub-k8s#472
        given:
          - event: InspectFailed
            text: 'Failed to apply default image tag "https://hub.example.com/web:1": couldn''t parse image reference "https://hub.example.com/web:1": invalid reference format'
          - {event: Failed, text: "Error: InvalidImageName"}
        run_for: 1m
        expect: {object: Deployment/shop/web, says: "https://hub.example.com/web:1 is not a valid"}
      - misses: the runtime fails to inspect a well-named image
        given:
          - {event: InspectFailed, text: 'Failed to inspect image "acme/web:2": rpc error: code = Unknown desc = layer not known'}
        run_for: 1m
        expect: {cause: image.pull-failed}

  - <<: *pull
    name: image.pull-failed
    when:
      - {from: event, kind: Pod, reason: [Failed, InspectFailed], text: 'Failed to (?:pull|inspect) image "(?<image>[^"]+)"'}
      - {from: waiting, reason: [ErrImagePull, ImagePullBackOff, ImageInspectError, RegistryUnavailable, SignatureValidationFailed]}
      - {from: event, reason: FailedCreatePodSandBox, text: '(?:sandbox|failed pulling) image "(?<image>[^"]+)"'}
    except: ['^Back-off pulling image "[^"]*"$', '^$']
    same_cause: "{image}"
    title: "Image {image} cannot be pulled"
    summary: image pull fails
    advice: |
      Try the pull by hand on {node|the node}, with crictl pull {image}.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: a layer arrives damaged
        seen: saveourtool/save-cloud#1986
        given:
          - event: Failed
            text: 'Failed to pull image "acme/web:2": rpc error: code = FailedPrecondition desc = failed to pull and unpack image "acme/web:2": failed commit on ref "layer-sha256:a6da": "layer-sha256:a6da" failed size validation: 6239744 != 17386982: failed precondition'
        run_for: 1m
      - misses: a reason that another rule knows
        given:
          - {event: Failed, text: 'Failed to pull image "acme/web:2": manifest unknown', repeat: 3}
        run_for: 1m
        expect: {cause: image.not-found}

  - <<: *pull
    name: image.pull-failed/back-off
    vague: true
    when:
      - {from: waiting, reason: [ErrImagePull, ImagePullBackOff]}
      - {from: event, reason: Failed, text: 'Error: (?:ErrImage\w+|ImagePullBackOff|InvalidImageName|ImageInspectError|RegistryUnavailable)$'}
    same_cause: "{image}"
    title: "Image {image|of a pod} cannot be pulled"
    summary: image pull in back-off
    advice: |
      The kubelet has not said why. The pod's events may, or the kubelet's log on {node|its node}.
      $ kubectl -n {namespace} describe pod {pod}
    cases:
      - fires: the event with the reason has expired
        seen: red-hat-storage/ocs-ci#4494
        given:
          - {waiting: ImagePullBackOff, text: 'Back-off pulling image "registry.example.com/web:1.0"'}
        run_for: 1m
      - misses: a newer kubelet, which repeats the reason
        given:
          - {waiting: ImagePullBackOff, text: 'Back-off pulling image "acme/web:2": ErrImagePull: docker.io/acme/web:2: not found'}
        run_for: 1m
        expect: {cause: image.not-found}

  # Charts often name a pull secret that a public image does not need. Where it is needed, image.unauthorized says so.
  - name: image.pull-secret-absent
    role: context
    when:
      - {from: event, reason: FailedToRetrieveImagePullSecret}
    clears: {when: started}
    title: "Pod {object} names a pull secret that does not exist"
    cases:
      - fires: the pod goes on without it
        seen: confluentinc/confluent-kubernetes-examples#276
        given:
          - event: FailedToRetrieveImagePullSecret
            text: Unable to retrieve some image pull secrets (hub-login); attempting to pull the image may not succeed.
            repeat: 12
        run_for: 1m
      - misses: a Secret that the container needs
        given:
          - {event: Failed, text: 'Error: secret "hub-login" not found'}
        run_for: 2m
        expect: {cause: config.secret-missing}
