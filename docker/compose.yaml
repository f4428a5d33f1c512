# A demonstration, with every port on loopback. From the project's root:
#   mvn -DskipTests package && docker compose -f docker/compose.yaml up --build
name: weft

services:
  kafka:
    image: &kafka apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 10s
      timeout: 20s
      retries: 12

  topics:
    image: *kafka
    entrypoint: [sh, -ec]
    command:
      - |
        create() { /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9092 --create --if-not-exists --partitions 4 "$$@"; }
        create --topic payments
        create --topic accounts --config cleanup.policy=compact
        sh /demo/records.sh accounts 100000 |
          /opt/kafka/bin/kafka-console-producer.sh --bootstrap-server kafka:9092 --topic accounts --property parse.key=true
    volumes: ["./demo:/demo:ro"]
    depends_on:
      kafka: {condition: service_healthy}

  traffic:
    image: *kafka
    init: true
    entrypoint: [sh, -ec]
    command:
      - |
        while sleep 1; do sh /demo/records.sh payments 500; done |
          /opt/kafka/bin/kafka-console-producer.sh --bootstrap-server kafka:9092 --topic payments --property parse.key=true --timeout 20
    volumes: ["./demo:/demo:ro"]
    depends_on:
      topics: {condition: service_completed_successfully}

  weft:
    build: {context: .., dockerfile: docker/Dockerfile}
    command: [run, /demo/topology.yaml, --http, "0.0.0.0:8080"]
    environment:
      WEFT_BOOTSTRAP_SERVER: kafka:9092
      # Set it in your shell to use the lookup box and see the rejects.
      WEFT_API_TOKEN: ${WEFT_API_TOKEN:-}
    mem_limit: 1536m
    stop_grace_period: 40s
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./demo:/demo:ro", "state:/var/lib/weft"]
    depends_on:
      topics: {condition: service_completed_successfully}

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../helm/weft/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/weft/dashboard.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/weft.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/weft.yaml:ro
      - ../helm/weft/files/dashboard.json:/etc/weft/dashboard.json:ro

volumes:
  state:
