# Strix on Temporal and PostgreSQL. Copy env.example to .env, fill it in, then: docker compose up -d
# Only Strix has a login, so every port is published on loopback only. See docs/production.md.
name: strix

x-long-running: &long-running
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # rotates by itself

x-set-up: &set-up
  image: temporalio/admin-tools:1.31.0 # keep equal to the server: it brings that version's schema
  restart: on-failure:5
  entrypoint: ["/bin/sh"]
  volumes: ["./setup:/setup:ro"]

x-probe: &probe
  interval: 10s
  timeout: 5s
  retries: 6
  start_period: 120s

services:
  strix:
    <<: *long-running
    build:
      context: ..
      args:
        EXTRAS: ${EXTRAS:-}
    init: true
    cap_drop: [ALL]
    mem_limit: 2g
    stop_grace_period: 20s
    env_file:
      - path: .env
        required: false
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: default
      STRIX_TEMPORAL_HTTP_URL: http://temporal:7243 # Strix serves Temporal's UI, behind its own sign-in
      STRIX_TIME_ZONE: ${STRIX_TIME_ZONE:?set STRIX_TIME_ZONE in .env, such as Europe/Berlin}
      STRIX_PORT: "8787"
      DB_PASSWORD: "" # it is in .env too, and Strix has no use for it
    ports: ["127.0.0.1:${STRIX_PORT:-8787}:8787"]
    volumes: ["strix:/data"]
    depends_on:
      namespace:
        condition: service_completed_successfully

  postgres:
    <<: *long-running
    image: postgres:16.10-bookworm
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &db-password ${DB_PASSWORD:?copy env.example to .env and set DB_PASSWORD}
    networks: [database]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *probe
      # Over TCP: while it makes a new database, a passing server answers on the socket alone.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "temporal"]

  schema:
    <<: *set-up
    command: ["/setup/schema.sh"]
    environment:
      SQL_PASSWORD: *db-password
    networks: [database]
    depends_on:
      postgres:
        condition: service_healthy

  temporal:
    <<: *long-running
    image: temporalio/server:1.31.0
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *db-password
      FRONTEND_HTTP_PORT: "7243"
      BIND_ON_IP: 0.0.0.0
      TEMPORAL_BROADCAST_ADDRESS: 127.0.0.1 # all its services are in this one container
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/tuning.yaml
      LOG_LEVEL: warn
    networks: [default, database]
    ports: ["127.0.0.1:7233:7233"]
    volumes: ["./tuning.yaml:/etc/temporal/tuning.yaml:ro"]
    healthcheck:
      <<: *probe
      test: ["CMD", "nc", "-z", "127.0.0.1", "7233"]
    depends_on:
      schema:
        condition: service_completed_successfully

  namespace:
    <<: *set-up
    command: ["/setup/namespace.sh"]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: default
      RETENTION: ${RETENTION:-2160h}
    depends_on:
      temporal:
        condition: service_healthy

  letta:
    <<: *long-running
    profiles: [letta]
    image: letta/letta:0.16.8 # runs its own PostgreSQL
    ports: ["127.0.0.1:8283:8283"]
    volumes: ["letta:/var/lib/postgresql/data"]
    healthcheck:
      <<: *probe
      test: ["CMD", "curl", "--fail", "--silent", "http://127.0.0.1:8283/v1/health/"]

  jaeger:
    <<: *long-running
    profiles: [traces]
    image: cr.jaegertracing.io/jaegertracing/jaeger:2.15.0 # keeps traces in memory
    mem_limit: 512m
    ports: ["127.0.0.1:16686:16686"]
    healthcheck:
      <<: *probe
      test: ["CMD", "wget", "-q", "-O", "/dev/null", "http://localhost:13133/status"]

networks:
  database:
    internal: true

volumes:
  strix:
  postgres:
  letta:
