# A claim that nothing will provision and no volume suits, and what the scheduler says about claims.
shared:
  claim: &claim
    family: binding
    settle: 90s
    clears: {when: healthy}
    blame: itself
  unshown: &unshown
    advice: |
      kubectl describe does not show what a Pending claim asks for. Compare its size, access modes and selector with {volume}.
      $ kubectl -n {namespace} get pvc {name} -o yaml
  # Volumes that a provisioner made for other claims were never on offer.
  provisioned: &provisioned '^Volume pvc-[0-9a-f-]{36} '
  scheduler: &scheduler
    family: scheduling
    when:
      - {from: event, reason: FailedScheduling}
      - {from: condition, type: PodScheduled, status: "False"}
    settle: 90s
    clears: {when: scheduled}
    explains:
      - {signature: scheduling.pending}
  # Where some nodes are merely full, they may be the ones with a suitable volume.
  full: &full 'Insufficient |Too many pods'

  # For the cases.
  data: &data
    on: PersistentVolumeClaim/shop/data
    set: {spec: {storageClassName: manual, accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}}
  disk: &disk
    on: PersistentVolume/disk-a
    set: {spec: {storageClassName: manual, accessModes: [ReadWriteOnce], capacity: {storage: 5Gi}}, status: {phase: Available}}
  user: &user
    state: unscheduled
    set: {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}
  no-class: &no-class
    on: PersistentVolumeClaim/shop/data
    event: ProvisioningFailed
    text: storageclass.storage.k8s.io "manual" not found
  no-default: &no-default
    on: PersistentVolumeClaim/shop/data
    set: {spec: {storageClassName: null}}
    event: FailedBinding
    normal: true
    text: no persistent volumes available for this claim and no storage class is set
  bound: &bound {at: 15s, on: PersistentVolumeClaim/shop/data, state: ready}

rules:
  - <<: *claim
    name: storage.no-volume-capacity
    when:
      - {from: analysis, analysis: no-fitting-volume, reason: capacity, except: *provisioned}
      - {from: event, reason: VolumeMismatch, text: 'requested volume "(?<volume>[^"]+)": requested PV is too small'}
    title: "No volume is large enough for claim {object}"
    summary: "volume {volume} is too small"
    advice: |
      Provide a larger volume, or recreate the claim with a smaller request. 1G is less than 1Gi.
      $ kubectl get pv {volume}
    cases:
      - fires: a class that is only a label on volumes made by hand
        given:
          - *data
          - *disk
          - {on: PersistentVolume/disk-a, set: {spec: {capacity: {storage: 5G}}}}
          - {<<: *no-class, repeat: 6}
          - *user
        run_for: 1m
        expect: {evidence: "holds 5G, and claim shop/data asks for 5Gi", affected: [shop/data, shop/web], severity: critical}
      - fires: the claim names its volume
        seen: longhorn/longhorn#473
        given:
          - {<<: *data, event: VolumeMismatch, text: 'Cannot bind to requested volume "disk-a": requested PV is too small'}
        run_for: 2m
      - misses: a volume that fits
        given: [*data, *user, *disk]
        run_for: 2m
        expect: {incidents: 0}

  - <<: *claim
    name: storage.no-volume-access-mode
    when:
      - {from: analysis, analysis: no-fitting-volume, reason: access-mode, except: *provisioned}
      - {from: event, reason: VolumeMismatch, text: 'requested volume "(?<volume>[^"]+)": incompatible accessMode'}
    title: "No volume offers the access mode that claim {object} asks for"
    summary: "volume {volume} lacks the access mode"
    advice: |
      Recreate the claim with a mode that {volume} offers, or add the mode to the volume if its storage supports it.
      $ kubectl get pv {volume}
    cases:
      - fires: ReadWriteMany of a ReadWriteOnce volume
        given:
          - *data
          - *user
          - *disk
          - {on: PersistentVolumeClaim/shop/data, set: {spec: {accessModes: [ReadWriteMany]}}}
        run_for: 2m
        expect: {evidence: asks for ReadWriteMany}
      - fires: the claim names its volume
        seen: kubernetes/kubernetes pkg/controller/volume/persistentvolume/pv_controller.go
        given:
          - {<<: *data, event: VolumeMismatch, text: 'Cannot bind to requested volume "disk-a": incompatible accessMode'}
        run_for: 2m
      - misses: the only such volume is of another class
        given:
          - *data
          - *user
          - *disk
          - {on: PersistentVolume/disk-a, set: {spec: {storageClassName: other, accessModes: [ReadOnlyMany]}}}
          - *no-class
        run_for: 2m
        expect: {cause: storage.class-missing}

  - <<: [*unshown, *claim]
    name: storage.no-volume-capacity/likely
    when:
      - {from: analysis, analysis: no-fitting-volume, reason: likely-capacity, except: *provisioned}
    title: "Volume {volume} is probably too small for claim {object}"
    summary: "volume {volume} is free, and does not fit"
    cases:
      - fires: the claim's request is not shown
        given: [&undescribed {<<: *data, set: {metadata: {uid: null}, spec: {storageClassName: manual}}}, *disk]
        snapshot: true
        expect: {says: probably}
      - misses: the request is shown, and fits
        given: [*data, *disk, *user]
        snapshot: true
        expect: {cause: storage.claim-pending}

  - <<: [*unshown, *claim]
    name: storage.no-volume-access-mode/likely
    when:
      - {from: analysis, analysis: no-fitting-volume, reason: likely-access-mode, except: *provisioned}
    title: "Volume {volume} is read-only, and claim {object} probably asks to write"
    summary: "volume {volume} is free, and read-only"
    cases:
      - fires: the only free volume is read-only
        given: [*undescribed, *disk, {on: PersistentVolume/disk-a, set: {spec: {accessModes: [ReadOnlyMany]}}}]
        snapshot: true
      - misses: it can be written
        given: [*undescribed, *disk]
        snapshot: true

  - <<: *claim
    name: storage.no-volume-selector
    when:
      - {from: analysis, analysis: no-fitting-volume, reason: selector, except: *provisioned}
    title: "No volume has the labels that claim {object} selects"
    summary: "volume {volume} lacks the labels"
    advice: |
      Label {volume} to match, or recreate the claim with the right selector.
      $ kubectl get pv --show-labels
    cases:
      - fires: the controller says only that there is no volume
        seen: kubernetes/kubernetes#67907
        given:
          - *disk
          - {on: PersistentVolume/disk-a, set: {metadata: {labels: {tier: cold}}, spec: {storageClassName: null}}}
          - {on: PersistentVolumeClaim/shop/data, set: {spec: {selector: {matchLabels: {tier: hot}}}}}
          - {<<: *no-default, repeat: 6}
        run_for: 1m
        expect: {evidence: tier=hot}
      - misses: the labels match
        given:
          - *disk
          - {on: PersistentVolume/disk-a, set: {metadata: {labels: {tier: hot}}}}
          - *data
          - {on: PersistentVolumeClaim/shop/data, set: {spec: {selector: {matchLabels: {tier: hot}}}}}
          - *user
        run_for: 2m
        expect: {incidents: 0}

  - <<: *claim
    name: storage.volume-taken
    when:
      - {from: analysis, analysis: no-fitting-volume, reason: taken, except: *provisioned}
      - {from: event, reason: FailedBinding, text: 'volume "(?<volume>[^"]+)" already bound to a different claim'}
    title: "Volume {volume}, which claim {object} needs, belongs to another claim"
    summary: "volume {volume} is taken"
    advice: |
      Provide another volume. If {volume} is Released and its data may be reused, remove its spec.claimRef.
      $ kubectl get pv {volume}
    cases:
      - fires: the volume is still reserved for a deleted claim
        given:
          - *data
          - *user
          - *disk
          - {on: PersistentVolume/disk-a, set: {spec: {claimRef: {namespace: shop, name: old}}, status: {phase: Released}}}
        run_for: 2m
        expect: {evidence: deleted claim shop/old}
      - fires: the claim names its volume
        seen: kubernetes/kubernetes pkg/controller/volume/persistentvolume/pv_controller.go
        given:
          - {<<: *data, event: FailedBinding, text: 'volume "disk-a" already bound to a different claim.'}
        run_for: 2m
      - misses: the class was deleted, and left the volumes that it had made
        given:
          - *data
          - *user
          - on: PersistentVolume/pvc-6f1c2a9e-3b7d-4c58-9e02-5a4d8b7c1f30
            set: {spec: {storageClassName: manual, accessModes: [ReadWriteOnce], claimRef: {namespace: shop, name: other}}, status: {phase: Bound}}
          - *no-class
        run_for: 2m
        expect: {cause: storage.class-missing}

  - <<: *claim
    name: storage.claim-pending/mismatch
    when:
      - {from: event, reason: VolumeMismatch, except: 'too small|incompatible accessMode'}
    title: "Claim {object} does not match the volume that it names"
    summary: named volume does not match
    advice: |
      The two must agree on storageClassName and volumeMode. A claim with no class gets the default one; write "" for none.
      $ kubectl -n {namespace} describe pvc {name}
    cases:
      - fires: the classes differ
        seen: trustyai-explainability/trustyai-service-operator#26
        given:
          - {<<: *data, event: VolumeMismatch, text: 'Cannot bind to requested volume "disk-a": storageClassName does not match'}
          - *user
        run_for: 4m
        expect: {evidence: storageClassName does not match, affected: [shop/data, shop/web]}
      - misses: the volume is too small
        given:
          - {<<: *data, event: VolumeMismatch, text: 'Cannot bind to requested volume "disk-a": requested PV is too small'}
        run_for: 2m
        expect: {cause: storage.no-volume-capacity}

  # Vague, because volumes made by hand need no StorageClass, and the controller says this whenever none of them suits.
  - <<: *claim
    name: storage.class-missing
    vague: true
    when:
      - {from: event, reason: ProvisioningFailed, text: 'storageclass\.storage\.k8s\.io "(?<class>[^"]+)" not found'}
    same_cause: "{class}"
    title: "StorageClass {class} does not exist"
    summary: "StorageClass {class} missing"
    advice: |
      Create it, or recreate claim {object} with a class that exists. A claim's class cannot be edited.
      $ kubectl get storageclasses
    cases:
      - fires: the pod's other claim waits too
        seen: ethersphere/helm#143
        given:
          - {on: StorageClass/standard, set: {provisioner: rancher.io/local-path, volumeBindingMode: WaitForFirstConsumer}}
          - *data
          - *no-class
          - {on: PersistentVolumeClaim/shop/logs, state: starting}
          - state: unscheduled
            set: {spec: {volumes: [{name: a, persistentVolumeClaim: {claimName: data}}, {name: b, persistentVolumeClaim: {claimName: logs}}]}}
            event: FailedScheduling
            text: "0/3 nodes are available: 3 pod has unbound immediate PersistentVolumeClaims."
        run_for: 4m
        expect: {chain: [storage.class-missing, storage.claim-pending, scheduling.pending], severity: critical, opens_by: 2m}
      - misses: the class is applied just after the claim
        given: [*data, *no-class, *bound]
        run_for: 2m
        expect: {incidents: 0}

  - <<: *claim
    name: storage.class-missing/no-default
    vague: true
    when:
      - {from: event, reason: FailedBinding, text: 'no storage class is set'}
    same_cause: no default class
    title: "Claim {object} has no storage class, and no volume suits it"
    summary: no storage class and no free volume
    advice: |
      Mark a StorageClass as the default, name one in the claim, or create a volume for it by hand.
      $ kubectl get storageclasses
    cases:
      - fires: the cluster has no default class
        seen: kubevious/helm#6
        given: [*no-default]
        run_for: 2m
      - misses: the volume is applied just after the claim
        given: [*no-default, *bound]
        run_for: 2m
        expect: {incidents: 0}

  - <<: *claim
    name: storage.volume-lost
    when:
      - {from: event, reason: [ClaimLost, ClaimMisbound]}
    explains:
      - {signature: [storage.claim-missing, storage.mount-failed], via: claims}
    title: "Claim {object} has lost its volume"
    summary: claim lost its volume
    advice: |
      Its PersistentVolume was deleted or rebound. If the disk still exists, recreate the volume under the same name; otherwise restore into a new claim.
      $ kubectl -n {namespace} describe pvc {name}
    cases:
      - fires: the volume is deleted under it
        seen: velero-io/velero#34
        given:
          - on: PersistentVolumeClaim/shop/data
            set: {status: {phase: Lost}}
            event: ClaimLost
            text: Bound claim has lost its PersistentVolume. Data on the volume is lost!
          - {<<: *user, event: FailedScheduling, text: '0/4 nodes are available: persistentvolumeclaim "data" bound to non-existent persistentvolume "disk-a".'}
        run_for: 2m
        expect: {affected: [shop/data, shop/web]}
      - misses: a restore creates the volume a moment later
        given:
          - {on: PersistentVolumeClaim/shop/data, set: {status: {phase: Lost}}, event: ClaimLost, text: Bound claim has lost its PersistentVolume.}
          - *bound
        run_for: 2m
        expect: {incidents: 0}

  - <<: *scheduler
    name: storage.claim-missing/unusable
    text: 'persistentvolumeclaim "(?<claim>[^"]+)" (?<fault>is being deleted|bound to non-existent persistentvolume)'
    same_cause: "{namespace}/{claim}"
    title: "Claim {namespace}/{claim} cannot be used by {workload_kind} {workload}"
    summary: "claim {claim} {fault}"
    advice: |
      The claim is being deleted or has lost its volume. Once no pod uses it, it can be removed and created again.
      $ kubectl -n {namespace} describe pvc {claim}
    cases:
      - fires: its volume is gone
        seen: mariadb-operator/mariadb-operator#374
        given:
          - {<<: *user, event: FailedScheduling, text: '0/4 nodes are available: persistentvolumeclaim "data" bound to non-existent persistentvolume "disk-a". preemption: 0/4 nodes are available: 4 Preemption is not helpful for scheduling.'}
        run_for: 2m
      - misses: a StatefulSet replaces the claim and the pod
        given:
          - {<<: *user, event: FailedScheduling, text: '0/4 nodes are available: persistentvolumeclaim "data" is being deleted.'}
          - {at: 30s, state: ready}
        run_for: 2m
        expect: {incidents: 0}

  - <<: *scheduler
    name: storage.claim-missing
    text: 'persistentvolumeclaims? "(?<claim>[^"]+)" not found'
    same_cause: "{namespace}/{claim}"
    title: "Claim {namespace}/{claim} does not exist"
    summary: "claim {claim} missing"
    advice: |
      Create it in {namespace}, or correct claimName in {workload_kind} {workload}.
      $ kubectl -n {namespace} get pvc
    cases:
      - fires: until it is created
        seen: kubeflow/community-distribution#1956
        given:
          - {<<: *user, event: FailedScheduling, text: '0/3 nodes are available: 3 persistentvolumeclaim "data" not found.'}
          - {at: 3m, state: ready}
        run_for: 2m
        expect: {object: Deployment/shop/web, chain: [storage.claim-missing, scheduling.pending], opens_by: 2m, resolution: recovered}
      - misses: it is created at once, and is slow to bind
        given:
          - {<<: *user, event: FailedScheduling, text: '0/3 nodes are available: persistentvolumeclaim "data" not found.'}
          - {at: 2s, event: FailedScheduling, text: "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims."}
          - {at: 150s, state: ready}
        run_for: 1m
        expect: {incidents: 0}

  - <<: *scheduler
    name: storage.claim-pending/no-volume
    text: "didn't find available persistent volumes to bind"
    except: *full
    settle: 150s
    caused_by:
      - {signature: ["storage.no-volume-*", storage.volume-taken, storage.class-missing], via: claims}
    title: "No node has a free volume for {workload_kind} {namespace}/{workload}"
    summary: no node has a suitable volume
    advice: |
      Create a volume of the claim's class on a node that the pod may use, or check the class's allowedTopologies.
      $ kubectl get pv
    cases:
      - fires: local volumes, of which there are none
        seen: kubernetes-sigs/sig-storage-local-static-provisioner#424
        given:
          - &local {on: StorageClass/manual, set: {provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}}
          - *data
          - &none
            <<: *user
            event: FailedScheduling
            text: "0/3 nodes are available: 1 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }, 2 node(s) didn't find available persistent volumes to bind."
        run_for: 4m
        expect: {object: Deployment/shop/web}
      - fires: the one there is is too small
        given: [*local, *data, *disk, {on: PersistentVolume/disk-a, set: {spec: {capacity: {storage: 1Gi}}}}, *none]
        run_for: 4m
        expect: {cause: storage.no-volume-capacity}
      - misses: the node with the volume is full
        given:
          - {<<: *user, event: FailedScheduling, text: "0/3 nodes are available: 1 Insufficient cpu, 2 node(s) didn't find available persistent volumes to bind."}
        run_for: 3m

  - <<: *scheduler
    name: storage.no-volume-capacity/pool
    text: 'did not have enough free storage'
    except: *full
    settle: 150s
    title: "No node has enough free storage for {workload_kind} {namespace}/{workload}"
    summary: no node has enough free storage
    advice: |
      Ask for less, or add to the driver's pool. If there is room, the driver is not reporting it.
      $ kubectl get csistoragecapacities --all-namespaces
    cases:
      - fires: a driver that reports its capacity
        seen: openebs/zfs-localpv#400
        given:
          - &no-room {<<: *user, event: FailedScheduling, text: "0/3 nodes are available: 3 node(s) did not have enough free storage."}
        run_for: 3m
      - misses: a new node reports its capacity late
        given: [*no-room, {at: 1m, state: ready}]
        run_for: 2m
        expect: {incidents: 0}

  - <<: *scheduler
    name: storage.volume-taken/single-pod
    text: 'ReadWriteOncePod access mode'
    settle: 150s
    title: "Another pod holds the ReadWriteOncePod claim of {workload_kind} {namespace}/{workload}"
    summary: claim in use by another pod
    advice: |
      Only one pod can use the claim. Run one replica with the Recreate strategy, or give each pod its own claim.
      $ kubectl -n {namespace} describe pvc
    cases:
      - fires: a second replica
        given:
          - &held
            <<: *user
            event: FailedScheduling
            text: "0/1 nodes are available: 1 node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode."
        run_for: 3m
      - misses: the other pod was terminating
        given: [*held, {at: 40s, state: ready}]
        run_for: 2m
        expect: {incidents: 0}

  # It takes the place of the scheduler's earlier reasons. The claim's own facts say why it is not bound.
  - <<: *scheduler
    name: storage.claim-awaited
    role: context
    text: 'unbound (?:immediate )?PersistentVolumeClaims|PersistentVolumeClaim is not bound|"VolumeBinding"|waiting for ephemeral volume controller'
    except: 'persistentvolumeclaims? "[^"]+" not found'
    explains: []
    title: "Pod {object} is waiting for a claim"
    cases:
      - fires: the usual wait for a volume
        seen: kubernetes/kubernetes#80147
        given:
          - *data
          - {<<: *user, event: FailedScheduling, text: pod has unbound immediate PersistentVolumeClaims, repeat: 3}
          - {<<: *bound, at: 1m}
          - {state: ready}
        run_for: 1m
      - misses: the claim does not exist
        given:
          - {<<: *user, event: FailedScheduling, text: 'error while running "VolumeBinding" prefilter plugin: persistentvolumeclaim "data" not found'}
        run_for: 2m
        expect: {cause: storage.claim-missing}
