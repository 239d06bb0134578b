{{- define "kith.name" -}}
{{ ternary .Release.Name (printf "%s-kith" .Release.Name) (contains "kith" .Release.Name) | trunc 44 | trimSuffix "-" }}
{{- end }}

{{- define "kith.labels" -}}
app.kubernetes.io/name: kith
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "kith.replicaLabels" -}}
{{ include "kith.labels" . }}
app.kubernetes.io/component: replica
{{- end }}

{{- define "kith.metadata" -}}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "kith.labels" . | nindent 2 }}
{{- end }}

{{/* What the restricted pod security level asks of every pod, and of every container. */}}
{{- define "kith.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false # a Service called kith would set KITH_ variables
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{- define "kith.container" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* Helm reads every number as a float, which it would write as 1e+06 or 10.0. JSON does not, and its
strings, numbers and arrays are TOML's too. */}}
{{- define "kith.toml" -}}
{{- if kindIs "map" . -}}
{{- $items := list }}
{{- range $name, $value := . }}{{ $items = append $items (printf "%s = %s" (toJson $name) (include "kith.toml" $value)) }}{{ end -}}
{ {{ join ", " $items }} }
{{- else -}}
{{ toJson . }}
{{- end }}
{{- end }}

{{- define "kith.config" -}}
{{- range $name, $value := merge (dict "brokers" .Values.kafka.brokers) .Values.config (dict "log-format" "json") }}
{{ $name }} = {{ include "kith.toml" $value }}
{{- end }}
{{- end }}

{{- define "kith.kafkaOptions" -}}
{{- range $name, $value := . }}
{{ $name }}={{ ternary $value (toJson $value) (kindIs "string" $value) }}
{{- end }}
{{- end }}

{{/* Shard 0's claim can be mounted only on its node. */}}
{{- define "kith.besideShardZero" -}}
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector: { matchLabels: { statefulset.kubernetes.io/pod-name: {{ include "kith.name" . }}-0 } }
{{- end }}
