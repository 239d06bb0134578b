{{- $name := include "kith.name" . }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  {{- include "kith.metadata" . | nindent 2 }}
spec:
  sessionAffinity: ClientIP # so that one dashboard reads one replica's counters
  selector: {{- include "kith.replicaLabels" . | nindent 4 }}
  ports: [{ name: http, port: {{ .Values.http.port }}, targetPort: http }]
---
# Shard I is {{ $name }}-I.{{ $name }}-shards.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-shards
  {{- include "kith.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "kith.replicaLabels" . | nindent 4 }}
  ports: [{ name: http, port: {{ .Values.http.port }}, targetPort: http }]
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}
  {{- include "kith.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "kith.labels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: {{ toJson .Values.networkPolicy.from }}
      ports: [{ port: http }]
  egress:
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
        {{- range splitList "," .Values.kafka.brokers }}
        - { port: {{ splitList ":" . | last }} }
        {{- end }}
        {{- range .Values.networkPolicy.kafkaPorts }}
        - { port: {{ . }} }
        {{- end }}
{{- end }}
