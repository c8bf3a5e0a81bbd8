{{/* A workload's `volumes` and `mounts`. */}}
{{- define "keelwatch.storage" -}}
{{- $root := first . -}}
{{- $component := last . -}}
{{- $values := $root.Values -}}
{{- $name := include "keelwatch.name" $root -}}
{{- $isAgent := eq $component "agent" -}}
{{- $secrets := include "keelwatch.secrets" . | fromJson -}}
{{- $hasRules := and $values.ruleFiles (not $isAgent) -}}
{{- $journal := $values.agent.journalDirectory -}}
{{- /* Making /var/log/journal would turn a node's journal persistent, so it is never a volume of its own. */ -}}
{{- $hasJournal := and $isAgent $journal (not (hasPrefix "/var/log/" $journal)) -}}
volumes:
  - {name: config, configMap: {name: {{ $name }}{{ if $isAgent }}-agent{{ end }}}}
  - {name: tmp, emptyDir: {}}
  {{- if $hasRules }}
  - {name: rules, configMap: {name: {{ $name }}-rules}}
  {{- end }}
  {{- range $folder, $secret := $secrets }}
  - {name: secret-{{ $folder }}, secret: {secretName: {{ quote $secret }}}}
  {{- end }}
  {{- if $isAgent }}
  - {name: logs, hostPath: {path: /var/log}}
  - {name: state, hostPath: {path: {{ toJson $values.agent.stateDirectory }}, type: DirectoryOrCreate}}
  {{- else if $values.persistence.enabled }}
  - {name: state, persistentVolumeClaim: {claimName: {{ $values.persistence.existingClaim | default $name | quote }}}}
  {{- else if eq $component "embedded" }}
  - {name: state, emptyDir: {}}
  {{- end }}
  {{- if $hasJournal }}
  - {name: journal, hostPath: {path: {{ toJson $journal }}, type: DirectoryOrCreate}}
  {{- end }}
mounts:
  - {name: config, mountPath: /etc/keelwatch/config, readOnly: true}
  - {name: tmp, mountPath: /tmp}
  {{- if $hasRules }}
  - {name: rules, mountPath: /etc/keelwatch/rules, readOnly: true}
  {{- end }}
  {{- range $folder, $_ := $secrets }}
  - {name: secret-{{ $folder }}, mountPath: /etc/keelwatch/{{ $folder }}, readOnly: true}
  {{- end }}
  {{- if $isAgent }}
  - {name: logs, mountPath: /var/log, readOnly: true}
  {{- end }}
  {{- if or $isAgent (eq $component "embedded") }}
  - {name: state, mountPath: /var/lib/keelwatch}
  {{- end }}
  {{- if $hasJournal }}
  - {name: journal, mountPath: {{ toJson $journal }}, readOnly: true}
  {{- end }}
{{- end -}}
