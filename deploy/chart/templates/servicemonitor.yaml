{{- if .Values.serviceMonitor.enabled }}
{{- $metadata := include "keelwatch.metadata" (list . (printf "%s-metrics" (include "keelwatch.name" .))) }}
apiVersion: v1
kind: Service
metadata:
  {{- $metadata | nindent 2 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "keelwatch.releaseSelector" . | nindent 4 }}
  ports:
    - {name: monitoring, port: 8441, targetPort: monitoring}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- mergeOverwrite (fromYaml $metadata) (dict "labels" .Values.serviceMonitor.labels) | toYaml | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "keelwatch.selector" (list . "metrics") | nindent 6 }}
  endpoints:
    - port: monitoring
      path: /metrics
      interval: {{ quote .Values.serviceMonitor.interval }}
      relabelings:
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component], targetLabel: component}
{{- end }}
