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
# A cloud disk is made only once a pod mounts its claim, and `helm install --wait` waits for that.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name | trunc 48 }}-claim-{{ list .Values .Chart.Version | toJson | sha256sum | trunc 8 }} # a Job cannot be changed
  {{- include "kith.metadata" . | nindent 2 }}
spec:
  template:
    metadata:
      labels: {{- include "kith.labels" . | nindent 8 }}
    spec:
      {{- include "kith.pod" . | nindent 6 }}
      restartPolicy: OnFailure
      {{- include "kith.besideShardZero" . | nindent 6 }}
      containers:
        - name: claim
          {{- include "kith.container" . | nindent 10 }}
          command: [kith, --version]
          resources: { requests: { cpu: 10m, memory: 64Mi }, limits: { memory: 256Mi } }
          volumeMounts: [{ name: backups, mountPath: /backups }]
      volumes:
        - { name: backups, persistentVolumeClaim: { claimName: {{ $name }}-backups } }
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
          {{- include "kith.besideShardZero" . | nindent 10 }}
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
