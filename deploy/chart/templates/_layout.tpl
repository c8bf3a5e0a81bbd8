{{/* The workloads that run, with spaces between them. */}}
{{- define "keelwatch.components" -}}
{{- $running := list "embedded" -}}
{{- if .Values.kafka.brokers -}}
  {{- $running = list -}}
  {{- range list "ingest" "correlate" "notify" -}}
    {{- if (get $.Values .).enabled }}{{ $running = append $running . }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- if .Values.agent.enabled }}{{ $running = append $running "agent" }}{{ end -}}
{{- join " " $running -}}
{{- end -}}

{{/* Takes (list $ STAGE), and gives the workload that runs it, if one does. */}}
{{- define "keelwatch.runnerOf" -}}
{{- $values := (first .).Values -}}
{{- if not $values.kafka.brokers }}embedded{{ else if (get $values (last .)).enabled }}{{ last . }}{{ end -}}
{{- end -}}

{{/* Not empty if agents send to the embedded pod. */}}
{{- define "keelwatch.hasEndpoint" -}}
{{- if and (not .Values.kafka.brokers) (or .Values.agent.enabled .Values.existingSecrets.agents) }}yes{{ end -}}
{{- end -}}

{{/* Not empty if the console listens beyond loopback. */}}
{{- define "keelwatch.sharesConsole" -}}
{{- if and .Values.console.enabled .Values.existingSecrets.console (include "keelwatch.runnerOf" (list . "notify")) }}yes{{ end -}}
{{- end -}}

{{/* The Secrets that a workload mounts, by folder, as JSON. */}}
{{- define "keelwatch.secrets" -}}
{{- $root := first . -}}
{{- $named := $root.Values.existingSecrets -}}
{{- $mounted := dict -}}
{{- if and $root.Values.kafka.brokers $named.kafka }}{{ $_ := set $mounted "kafka" $named.kafka }}{{ end -}}
{{- if has (last .) (list "embedded" "notify") -}}
  {{- if $named.notify }}{{ $_ := set $mounted "notify" $named.notify }}{{ end -}}
  {{- if include "keelwatch.sharesConsole" $root }}{{ $_ := set $mounted "console" $named.console }}{{ end -}}
{{- end -}}
{{- if include "keelwatch.hasEndpoint" $root -}}
  {{- $_ := set $mounted "agents" ($named.agents | default (printf "%s-agents" (include "keelwatch.name" $root))) -}}
{{- end -}}
{{- toJson $mounted -}}
{{- end -}}
