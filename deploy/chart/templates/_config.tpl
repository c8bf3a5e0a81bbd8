{{/*
The configuration file that the stages share. It is written as JSON, which is YAML in which every text is quoted,
and it never passes through `tpl`: a value means to keelwatch what it meant in the values.
*/}}
{{- define "keelwatch.config" -}}
{{- $values := .Values -}}
{{- $name := include "keelwatch.name" . -}}
{{- $service := printf "%s.%s.svc" $name .Release.Namespace -}}
{{- $config := dict "monitoring" (dict "listen" (printf "%s:8441" $values.listenAddress)) -}}
{{- with $values.cluster }}{{ $_ := set $config "cluster" . }}{{ end -}}

{{- $ingest := dict -}}
{{- if $values.kafka.brokers -}}
  {{- $_ := set $config "bus" (dict "kafka" $values.kafka) -}}
  {{- /* Even for one replica, since a rollout overlaps two. */ -}}
  {{- $_ := set $ingest "lease" (dict "enabled" true "name" (include "keelwatch.workloadName" (list . "ingest"))) -}}
{{- else -}}
  {{- $_ := set $config "bus" (dict "state_file" "/var/lib/keelwatch/state.db") -}}
{{- end -}}
{{- if $values.agent.enabled -}}
  {{- $_ := set $ingest "logs" (dict "max_streams" 0) -}}
  {{- $journal := $values.agent.journalDirectory -}}
  {{- $_ := set $ingest "node" (dict "journal" (ternary (dict "directory" $journal) (dict "enabled" false) (not (empty $journal)))) -}}
{{- end -}}
{{- $_ := set $config "ingest" $ingest -}}

{{- if include "keelwatch.hasEndpoint" . -}}
  {{- $_ := set $config "agents" (dict
    "token" (dict "file" "/etc/keelwatch/agents/token")
    "listen" (printf "%s:7420" $values.listenAddress)
    "url" (printf "%s://%s:7420" (ternary "https" "http" (hasKey ($values.config.agents | default dict) "cert_file")) $service)) -}}
{{- end -}}

{{- $console := dict "enabled" $values.console.enabled "listen" "127.0.0.1:8440" -}}
{{- if include "keelwatch.sharesConsole" . -}}
  {{- $_ := set $console "listen" (printf "%s:8440" $values.listenAddress) -}}
  {{- $_ := set $console "token" (dict "file" "/etc/keelwatch/console/token") -}}
  {{- $own := list $name (trimSuffix ".svc" $service) $service (printf "%s.cluster.local" $service) -}}
  {{- $_ := set $console "hosts" (concat $own $values.console.hosts) -}}
  {{- with $values.console.url }}{{ $_ := set $console "url" . }}{{ end -}}
{{- end -}}
{{- $_ := set $config "console" $console -}}

{{- $given := deepCopy $values.config -}}
{{- if $values.ruleFiles -}}
  {{- $rules := $given.rules | default dict -}}
  {{- $_ := set $given "rules" (set $rules "paths" (prepend ($rules.paths | default list) "/etc/keelwatch/rules")) -}}
{{- end -}}
{{- mergeOverwrite $config $given | toPrettyJson -}}
{{- end -}}

{{/* The agents' file, which has no receivers to leak from a node. */}}
{{- define "keelwatch.agentConfig" -}}
{{- pick (include "keelwatch.config" . | fromJson) "cluster" "bus" "ingest" "agents" "monitoring" | toPrettyJson -}}
{{- end -}}

{{/* A digest of what a workload takes only at its start. It reloads the rest, and keeps its state. */}}
{{- define "keelwatch.restartDigest" -}}
{{- if eq (last .) "agent" -}}
{{- include "keelwatch.agentConfig" (first .) | sha256sum -}}
{{- else -}}
{{- omit (include "keelwatch.config" (first .) | fromJson) "ingest" "rules" "notify" | toJson | sha256sum -}}
{{- end -}}
{{- end -}}
