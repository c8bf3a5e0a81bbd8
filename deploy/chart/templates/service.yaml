{{- if or (include "keelwatch.sharesConsole" .) (include "keelwatch.hasEndpoint" .) }}
apiVersion: v1
kind: Service
metadata:
  {{- include "keelwatch.metadata" (list . (include "keelwatch.name" .)) | nindent 2 }}
spec:
  {{- if not .Values.kafka.brokers }}
  # There is no other replica, and agents and people need this one most when the API server is away.
  publishNotReadyAddresses: true
  {{- end }}
  selector:
    {{- include "keelwatch.selector" (list . (include "keelwatch.runnerOf" (list . "notify"))) | nindent 4 }}
  ports:
    {{- if include "keelwatch.sharesConsole" . }}
    - {name: console, port: 8440, targetPort: console}
    {{- end }}
    {{- if include "keelwatch.hasEndpoint" . }}
    - {name: agents, port: 7420, targetPort: agents}
    {{- end }}
{{- end }}
