{{- $name := include "keelwatch.name" . }}
{{- if ne (include "keelwatch.components" .) "agent" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "keelwatch.metadata" (list . $name) | nindent 2 }}
data:
  keelwatch.yaml: |
    {{- include "keelwatch.config" . | nindent 4 }}
{{- end }}
{{- if .Values.agent.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "keelwatch.metadata" (list . (printf "%s-agent" $name)) | nindent 2 }}
data:
  keelwatch.yaml: |
    {{- include "keelwatch.agentConfig" . | nindent 4 }}
{{- end }}
{{- with .Values.ruleFiles }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "keelwatch.metadata" (list $ (printf "%s-rules" $name)) | nindent 2 }}
data:
  {{- range $file, $text := . }}
  {{ toJson $file }}: {{ toJson $text }}
  {{- end }}
{{- end }}
