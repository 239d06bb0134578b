{{- $name := include "kith.name" . }}
{{- if and .Values.monitoring.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  {{- include "kith.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "kith.replicaLabels" . | nindent 6 }}
  podMetricsEndpoints: [{ port: http }]
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  {{- include "kith.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- /* A PodMonitor's job is its namespace and its name. */}}
  {{- regexReplaceAll "(kith_[a-z_]+)\\{" (.Files.Get "files/alerts.yaml") (printf "${1}{job=\"%s/%s\"," .Release.Namespace $name) | trim | nindent 2 }}
    {{- if .Values.backup.enabled }}
    {{- $job := printf "{namespace=%q,cronjob=\"%s-backup\"}" .Release.Namespace $name }}
    - name: kith-backups # from kube-state-metrics
      rules:
        - alert: KithBackupTooOld
          expr: >-
            time() - max(kube_cronjob_status_last_successful_time{{ $job }} or kube_cronjob_created{{ $job }})
            > {{ mul .Values.kafka.inputRetentionHours 1800 }} or absent(kube_cronjob_created{{ $job }})
          for: 10m
          labels: { severity: critical }
          annotations: { summary: "The newest backup is older than half the input's retention. A lost disk may soon be beyond repair." }
    {{- end }}
{{- end }}
{{- if .Values.monitoring.grafana }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-grafana
  {{- include "kith.metadata" . | nindent 2 }}
    grafana_dashboard: "1"
data:
  kith.json: {{ .Files.Get "files/grafana.json" | toJson }}
{{- end }}
