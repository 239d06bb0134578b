image:
  # Build deploy/Dockerfile, and push it where the cluster can pull it.
  repository: kith
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

# One replica each. It may change in an upgrade. Never autoscale it.
shards: 1

kafka:
  brokers: kafka:9092
  # For librdkafka, such as security.protocol: SASL_SSL.
  options: {}
  # The same, kept in a Secret, such as sasl.password.
  secretOptions: {}
  # Or a Secret of your own, whose key `options` has one NAME=VALUE a line.
  existingSecret: ""
  # How long the input topics keep events. A backup must be newer than that to be of use.
  inputRetentionHours: 168

# Any other option of `kith serve`, as in its TOML file, such as prefix, input or columns.
config: {}

http:
  port: 8080
  # If both are empty, a token is made at the first install and kept.
  token: ""
  existingSecret: "" # with the key `token`

resources:
  requests: { cpu: "1", memory: 2Gi }
  limits: { cpu: "2", memory: 2Gi }

storage:
  size: 10Gi
  className: ""
  # What becomes of the claim of a shard that is scaled away. Nothing erases anyone from one that stays.
  whenScaled: Delete

backup:
  # Copies shard 0's state to a claim of its own, replacing the last copy.
  enabled: true
  schedule: "17 3 * * *"
  size: 10Gi
  className: ""
  # Fills each empty state folder from that copy. With several nodes it needs ReadWriteMany.
  restore: false
  accessMode: ReadWriteOnce

networkPolicy:
  enabled: true
  # Who may reach the HTTP port.
  from:
    - podSelector: {}
    - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } }
  # Kith may reach DNS, the ports in kafka.brokers, and these, such as any others that brokers advertise.
  kafkaPorts: []

monitoring:
  # A PodMonitor and alert rules, if the cluster has the Prometheus Operator.
  enabled: true
  labels: {}
  # A ConfigMap for Grafana's sidecar.
  grafana: true

# For a model folder or TLS files.
volumes: []
volumeMounts: []

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
