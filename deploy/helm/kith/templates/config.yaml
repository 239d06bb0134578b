{{- $name := include "kith.name" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  {{- include "kith.metadata" . | nindent 2 }}
data:
  kith.toml: {{ include "kith.config" . | toJson }}
---
{{- $kept := dig "data" "token" "" (lookup "v1" "Secret" .Release.Namespace $name | default dict) | b64dec }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  {{- include "kith.metadata" . | nindent 2 }}
data:
  {{- if not .Values.http.existingSecret }}
  token: {{ .Values.http.token | default $kept | default (randAlphaNum 40) | b64enc | quote }}
  {{- end }}
  options: {{ include "kith.kafkaOptions" .Values.kafka.secretOptions | b64enc | quote }}
