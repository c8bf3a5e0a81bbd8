{{- range $component := include "keelwatch.components" . | splitList " " | compact }}
{{- $it := list $ $component }}
{{- $own := get $.Values $component }}
{{- $metadata := include "keelwatch.metadata" (list $ (include "keelwatch.workloadName" $it)) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- $metadata | nindent 2 }}
---
apiVersion: apps/v1
kind: {{ ternary "DaemonSet" "Deployment" (eq $component "agent") }}
metadata:
  {{- $metadata | nindent 2 }}
spec:
  {{- if eq $component "agent" }}
  updateStrategy: {rollingUpdate: {maxUnavailable: 10%}}
  {{- else if eq $component "embedded" }}
  replicas: 1
  # Two at once would both send every alert.
  strategy: {type: Recreate}
  {{- else }}
  replicas: {{ int $own.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "keelwatch.selector" $it | nindent 6 }}
  template:
    {{- include "keelwatch.pod" $it | nindent 4 }}
{{- if and $own.disruptionBudget (gt (int $own.replicas) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- $metadata | nindent 2 }}
spec:
  maxUnavailable: 1
  {{- if semverCompare ">=1.27.0-0" $.Capabilities.KubeVersion.Version }}
  # Or an outage of the brokers would block every drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  {{- end }}
  selector:
    matchLabels:
      {{- include "keelwatch.selector" $it | nindent 6 }}
{{- end }}
{{- end }}
