{{/*
Begins every object's name. It always holds "keelwatch", by which the rules know an agent's pod, and is short
enough that a pod's name still ends with its component.
*/}}
{{- define "keelwatch.name" -}}
{{- $name := printf "%s%s" (ternary "" "keelwatch-" (hasPrefix "keelwatch" .Release.Name)) .Release.Name -}}
{{- if regexMatch "^[a-z0-9-]{1,45}$" $name -}}
{{- $name -}}
{{- else -}}
{{- printf "%s-%s" ($name | replace "." "-" | trunc 36) (sha256sum $name | trunc 8) -}}
{{- end -}}
{{- end -}}

{{/* Takes (list $ COMPONENT), as do the other templates that are about one workload. */}}
{{- define "keelwatch.workloadName" -}}
{{- include "keelwatch.name" (first .) -}}{{- if ne (last .) "embedded" -}}-{{ last . }}{{- end -}}
{{- end -}}

{{- define "keelwatch.releaseSelector" -}}
app.kubernetes.io/name: keelwatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "keelwatch.selector" -}}
{{ include "keelwatch.releaseSelector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "keelwatch.labels" -}}
{{ include "keelwatch.releaseSelector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service | quote }}
{{- end -}}

{{/* Takes (list $ NAME). It ends with the labels, so that more can follow. */}}
{{- define "keelwatch.metadata" -}}
name: {{ last . | quote }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "keelwatch.labels" (first .) | nindent 2 }}
{{- end -}}
