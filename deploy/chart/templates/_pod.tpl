{{/* The pod template of a workload. */}}
{{- define "keelwatch.pod" -}}
{{- $root := first . -}}
{{- $component := last . -}}
{{- $values := $root.Values -}}
{{- $own := deepCopy $values.pods -}}
{{- range $key, $value := get $values $component }}{{ $_ := set $own $key $value }}{{ end -}}
{{- $commands := dict "embedded" (list "run") "agent" (list "ingest" "--node") -}}
{{- $storage := include "keelwatch.storage" . | fromYaml -}}
metadata:
  labels: {{ merge (include "keelwatch.selector" . | fromYaml) $own.labels | toJson }}
  annotations: {{ merge (dict "checksum/config" (include "keelwatch.restartDigest" .)) $own.annotations | toJson }}
spec:
  serviceAccountName: {{ include "keelwatch.workloadName" . }}
  automountServiceAccountToken: {{ has $component (list "embedded" "ingest") }}
  # Their variables would begin with KEELWATCH_, as keelwatch's own do.
  enableServiceLinks: false
  {{- if $own.hostNetwork }}
  hostNetwork: true
  dnsPolicy: ClusterFirstWithHostNet
  {{- end }}
  securityContext:
    {{- mergeOverwrite (include "keelwatch.podSecurity" . | fromYaml) $own.securityContext | toYaml | nindent 4 }}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- range $key, $value := pick $own "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- with $value }}
  {{ $key }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  {{- if and (not $own.affinity) (hasKey $own "replicas") }}
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 100
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels:
                {{- include "keelwatch.selector" . | nindent 16 }}
  {{- end }}
  containers:
    # Agents leave containers of this name unread.
    - name: keelwatch
      {{- with $values.image }}
      image: {{ ternary (printf "%s@%s" .repository .digest) (printf "%s:%s" .repository (.tag | default $root.Chart.AppVersion)) (not (empty .digest)) | quote }}
      imagePullPolicy: {{ .pullPolicy }}
      {{- end }}
      args: {{ get $commands $component | default (list $component) | toJson }}
      env:
        - {name: KEELWATCH_CONFIG, value: /etc/keelwatch/config/keelwatch.yaml}
        {{- if eq $values.logFormat "json" }}
        - {name: KEELWATCH_LOG_FORMAT, value: json}
        {{- end }}
        - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
        {{- if eq $component "agent" }}
        # Otherwise one thread for each of the node's cores.
        - {name: TOKIO_WORKER_THREADS, value: "2"}
        {{- end }}
        {{- range $own.env }}
        - {{ toJson . }}
        {{- end }}
      ports:
        - {name: monitoring, containerPort: 8441}
        {{- if and (has $component (list "embedded" "notify")) (include "keelwatch.sharesConsole" $root) }}
        - {name: console, containerPort: 8440}
        {{- end }}
        {{- if and (eq $component "embedded") (include "keelwatch.hasEndpoint" $root) }}
        - {name: agents, containerPort: 7420}
        {{- end }}
      startupProbe:
        httpGet: {path: /healthz, port: monitoring}
        periodSeconds: 2
        timeoutSeconds: 2
        failureThreshold: 150
      # Patient, because keelwatch is needed most when its node is overloaded.
      livenessProbe:
        httpGet: {path: /healthz, port: monitoring}
        periodSeconds: 15
        timeoutSeconds: 10
        failureThreshold: 6
      readinessProbe:
        httpGet: {path: /readyz, port: monitoring}
        periodSeconds: 5
        timeoutSeconds: 5
      resources: {{ $own.resources | default dict | toJson }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
        {{- concat $storage.mounts $own.volumeMounts | toYaml | nindent 8 }}
  volumes:
    {{- concat $storage.volumes $own.volumes | toYaml | nindent 4 }}
{{- end -}}

{{- define "keelwatch.podSecurity" -}}
{{- $persistence := (first .).Values.persistence -}}
seccompProfile: {type: RuntimeDefault}
{{- if eq (last .) "agent" }}
{{- /* A node's logs belong to root, and Ubuntu's cloud-init.log to the group adm. Neither takes a capability. */}}
runAsUser: 0
supplementalGroups: [4]
{{- else }}
runAsNonRoot: true
{{- if and $persistence.enabled $persistence.fsGroup }}
fsGroup: {{ int64 $persistence.fsGroup }}
{{- end }}
{{- end }}
{{- end -}}
