{{- /* Mistakes that span several values, for which the schema could give no useful message. */ -}}
{{- $values := .Values }}
{{- if $values.kafka.brokers }}
  {{- if not (include "keelwatch.components" .) }}
    {{- fail "every workload is turned off; enable one of ingest, correlate, notify and agent" }}
  {{- end }}
  {{- if and (not $values.cluster) (or $values.ingest.enabled $values.agent.enabled) }}
    {{- fail "set `cluster`: with Kafka, every cluster needs a name of its own" }}
  {{- end }}
  {{- if $values.persistence.enabled }}
    {{- fail "`persistence` is for the embedded pod; with `kafka.brokers` the state is in Kafka" }}
  {{- end }}
{{- else }}
  {{- range list "ingest" "correlate" "notify" }}
    {{- if not (get $values .).enabled }}
      {{- fail (printf "`%s.enabled: false` needs `kafka.brokers`; without them one pod runs every stage" .) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- if and $values.persistence.existingClaim (not $values.persistence.enabled) }}
  {{- fail "`persistence.existingClaim` needs `persistence.enabled: true`" }}
{{- end }}
{{- if and (or $values.console.url $values.console.hosts) (include "keelwatch.runnerOf" (list . "notify")) (not (include "keelwatch.sharesConsole" .)) }}
  {{- fail "`console.url` and `console.hosts` need `console.enabled` and a token in `existingSecrets.console`; without one the console is only on loopback" }}
{{- end }}
