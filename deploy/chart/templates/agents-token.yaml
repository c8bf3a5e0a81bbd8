{{- if and (include "keelwatch.hasEndpoint" .) (not .Values.existingSecrets.agents) }}
{{- $name := printf "%s-agents" (include "keelwatch.name" .) }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "keelwatch.metadata" (list . $name) | nindent 2 }}
data:
  {{- /* An upgrade keeps the token. */}}
  token: {{ lookup "v1" "Secret" .Release.Namespace $name | dig "data" "token" (randAlphaNum 48 | b64enc) | quote }}
{{- end }}
