{{- /* The rules are those of the plain manifests in rbac/, under names that no other release has. */ -}}
{{- $ingest := include "keelwatch.runnerOf" (list . "ingest") }}
{{- if and .Values.rbac.create $ingest }}
{{- $account := include "keelwatch.workloadName" (list . $ingest) }}
{{- $notify := .Values.config.notify | default dict }}
{{- $files := list "read" }}
{{- if .Values.kafka.brokers }}{{ $files = append $files "lease" }}{{ end }}
{{- /* An ingest that knows no receiver forwards subscriptions to its hub. */ -}}
{{- if or $notify.teams (and .Values.kafka.brokers (not $notify.receivers)) }}
  {{- $files = append $files "subscriptions" }}
{{- end }}
{{- range $files }}
{{- range $.Files.Get (printf "rbac/%s.yaml" .) | splitList "\n---\n" }}
{{- $role := fromYaml . }}
{{- if $role }}
{{- $name := printf "%s:%s:%s" (include "keelwatch.name" $) $.Release.Namespace (trimPrefix "keelwatch-" $role.metadata.name) }}
{{- $metadata := include "keelwatch.metadata" (list $ $name) | fromYaml }}
{{- if eq $role.kind "ClusterRole" }}{{ $_ := unset $metadata "namespace" }}{{ end }}
{{- range $role.rules }}{{ if .resourceNames }}{{ $_ := set . "resourceNames" (list $account) }}{{ end }}{{ end }}
---
{{ set $role "metadata" (mergeOverwrite (deepCopy $role.metadata) $metadata) | toYaml }}
{{- /* An aggregated role is for people: it joins the built-in `edit` or `view`. */ -}}
{{- if not (contains "aggregate-to" .) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role.kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $role.kind }}, name: {{ quote $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $account }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
