{{- $name := include "kith.name" . }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  {{- include "kith.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.shards }}
  serviceName: {{ $name }}-shards
  podManagementPolicy: Parallel # or each would wait out the restore of the one before
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Retain, whenScaled: {{ .Values.storage.whenScaled }} }
  selector:
    matchLabels: {{- include "kith.replicaLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "kith.replicaLabels" . | nindent 8 }}
      annotations:
        checksum/config: {{ list (include "kith.config" .) .Values.kafka.secretOptions .Values.http.token | toJson | sha256sum }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      {{- include "kith.pod" . | nindent 6 }}
      affinity: {{ toJson .Values.affinity }}
      terminationGracePeriodSeconds: 60 # more than a transaction's timeout
      {{- if .Values.backup.restore }}
      initContainers:
        - name: restore
          {{- include "kith.container" . | nindent 10 }}
          command: [kith, restore, /backups/kith.backup, --state=/var/lib/kith/state, --if-empty]
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - { name: state, mountPath: /var/lib/kith }
            - { name: backups, mountPath: /backups, readOnly: true }
      {{- end }}
      containers:
        - name: kith
          {{- include "kith.container" . | nindent 10 }}
          command: [kith, serve]
          args:
            - --config=/etc/kith/kith.toml
            - --state=/var/lib/kith/state
            - --shard=$(POD_NAME)/{{ .Values.shards }}
            - "--http=[::]:{{ .Values.http.port }}"
          env:
            - name: POD_NAME
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: KITH_HTTP_TOKEN
              valueFrom: { secretKeyRef: { name: {{ .Values.http.existingSecret | default $name | quote }}, key: token } }
            - name: SECRET_OPTIONS
              valueFrom: { secretKeyRef: { name: {{ .Values.kafka.existingSecret | default $name | quote }}, key: options } }
            - name: KITH_KAFKA_OPTION
              value: {{ printf "%s\n$(SECRET_OPTIONS)" (include "kith.kafkaOptions" .Values.kafka.options) | toJson }}
          ports:
            - { name: http, containerPort: {{ .Values.http.port }} }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
            periodSeconds: 5
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - { name: state, mountPath: /var/lib/kith }
            - { name: config, mountPath: /etc/kith, readOnly: true }
            {{- with .Values.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - { name: config, configMap: { name: {{ $name }} } }
        {{- if .Values.backup.restore }}
        - { name: backups, persistentVolumeClaim: { claimName: {{ $name }}-backups, readOnly: true } }
        {{- end }}
        {{- with .Values.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
  volumeClaimTemplates:
    - metadata: { name: state }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: {{ .Values.storage.size }} } }
        {{- with .Values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  {{- include "kith.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "kith.replicaLabels" . | nindent 6 }}
