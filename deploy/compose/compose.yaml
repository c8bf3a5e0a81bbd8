# keelwatch over Kafka, with a mailbox and a trace viewer, for trying it out. docs/install.md is the manual.
name: keelwatch

x-keelwatch: &keelwatch
  build: ../..
  read_only: true
  cap_drop: [ALL]
  depends_on: [kafka, mailpit, jaeger]
  environment: &environment
    KEELWATCH_CONFIG: /etc/keelwatch/keelwatch.yaml
    OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
  volumes:
    - &config ./keelwatch.yaml:/etc/keelwatch/keelwatch.yaml:ro

services:
  # Publishes a recorded outage, and exits.
  ingest:
    <<: *keelwatch
    command: [ingest, --capture, /capture.jsonl.gz]
    volumes:
      - *config
      - ${CAPTURE:-../../tests/captures/helper-pod-pull/input.jsonl.gz}:/capture.jsonl.gz:ro

  correlate:
    <<: *keelwatch
    command: [correlate]

  notify:
    <<: *keelwatch
    command: [notify]
    environment:
      <<: *environment
      KEELWATCH_CONSOLE_TOKEN: ${KEELWATCH_CONSOLE_TOKEN:?set it to 16 characters or more}
    ports: ["127.0.0.1:8440:8440"]

  kafka:
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # With one broker, groups and transactions never start without these.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  mailpit:
    image: axllent/mailpit:v1.30.1
    ports: ["127.0.0.1:8025:8025"]

  jaeger:
    image: jaegertracing/all-in-one:1.75.0
    environment:
      COLLECTOR_OTLP_HTTP_HOST_PORT: 0.0.0.0:4318
    ports: ["127.0.0.1:16686:16686"]
