{{- if .Values.backup.enabled }}
{{- $name := include "kith.name" . }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}-backups
  {{- include "kith.metadata" . | nindent 2 }}
  annotations: { helm.sh/resource-policy: keep }
spec:
  accessModes: [{{ .Values.backup.accessMode }}]
  resources: { requests: { storage: {{ .Values.backup.size }} } }
  {{- with .Values.backup.className }}
  storageClassName: {{ quote . }}
  {{- end }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ $name }}-backup
  {{- include "kith.metadata" . | nindent 2 }}
spec:
  schedule: {{ quote .Values.backup.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      activeDeadlineSeconds: 7200
      template:
        metadata:
          labels: {{- include "kith.labels" . | nindent 12 }}
        spec:
          {{- include "kith.pod" . | nindent 10 }}
          restartPolicy: OnFailure
          affinity: # shard 0's claim can be mounted only on its node
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector: { matchLabels: { statefulset.kubernetes.io/pod-name: {{ $name }}-0 } }
          containers:
            - name: backup
              {{- include "kith.container" . | nindent 14 }}
              command: [kith, backup]
              args: [--state=/var/lib/kith/state, --out=/backups/kith.backup]
              resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 1Gi } }
              volumeMounts:
                - { name: state, mountPath: /var/lib/kith, readOnly: true }
                - { name: backups, mountPath: /backups }
          volumes:
            - { name: state, persistentVolumeClaim: { claimName: state-{{ $name }}-0 } }
            - { name: backups, persistentVolumeClaim: { claimName: {{ $name }}-backups } }
{{- end }}
