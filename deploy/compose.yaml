# A broker, Kith and a simulated town, to try things on one machine:
#   docker compose -f deploy/compose.yaml up --build
# The dashboard is then at http://127.0.0.1:8080, and its token is `demo`.
name: kith

x-kith: &kith
  build: { context: .., dockerfile: deploy/Dockerfile }
  depends_on: { broker: { condition: service_healthy } }
  read_only: true
  cap_drop: [ALL]

services:
  broker:
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://broker:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server broker:9092 --list
      interval: 5s
      timeout: 20s
      retries: 20

  kith:
    <<: *kith
    command: [serve, --state, /var/lib/kith/state, --http, "0.0.0.0:8080"]
    environment:
      KITH_BROKERS: broker:9092
      KITH_HTTP_TOKEN: ${KITH_HTTP_TOKEN:-demo}
    ports: ["127.0.0.1:8080:8080"]
    volumes: [/var/lib/kith] # unnamed, so that it is forgotten together with the broker's log
    restart: on-failure

  town:
    <<: *kith
    entrypoint: [sh, /feed-town]
    environment:
      KITH_BROKERS: broker:9092
    volumes: ["./feed-town:/feed-town:ro"]
    tmpfs: [/tmp]
    init: true
