# Needs four secrets in .env. See docs/deploy.md.
name: assay

x-nats: &nats
  NATS_URL: nats://nats:4222
  NATS_USER: assay
  NATS_PASSWORD: ${NATS_PASSWORD:?set it in .env, as docs/deploy.md shows}
  NATS_TOKEN:
  NATS_MAX_BYTES:

# A variable without a value is passed on when .env or the shell sets it.
x-environment: &environment
  <<: *nats
  LOG_LEVEL:
  OTEL_EXPORTER_OTLP_ENDPOINT:
  OTEL_EXPORTER_OTLP_HEADERS:
  OTEL_EXPORTER_OTLP_PROTOCOL:
  OTEL_RESOURCE_ATTRIBUTES:
  OTEL_TRACES_SAMPLER:
  OTEL_TRACES_SAMPLER_ARG:

# Only for the services that fetch feeds or sign people in. Webhooks never use a proxy.
x-proxy: &proxy
  HTTPS_PROXY:
  HTTP_PROXY:
  NO_PROXY:
  https_proxy:
  http_proxy:
  no_proxy:

x-database: &database
  DATABASE_URL: postgres://assay@postgres:5432/assay
  # Apart from the URL, so that it needs no escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env, as docs/deploy.md shows}

x-image: &image
  build:
    context: .
    dockerfile: deploy/Dockerfile
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-healthcheck: &healthcheck
  test: [CMD, node, -e, "fetch('http://127.0.0.1:9464/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
  interval: 10s
  timeout: 5s
  start_period: 60s

x-service: &service
  <<: *image
  restart: unless-stopped
  stop_grace_period: 30s
  healthcheck: *healthcheck
  depends_on:
    nats: { condition: service_healthy }
    postgres: { condition: service_healthy }

services:
  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: assay
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, as docs/deploy.md shows}
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, assay]
      interval: 5s
      start_period: 60s

  nats:
    image: nats:2.11-alpine
    restart: unless-stopped
    command: [nats-server, --config, /etc/nats/accounts.conf, --jetstream, --store_dir, /data, --http_port, '8222']
    environment:
      # The inner quotes keep the server from reading a password as a number.
      ASSAY_NATS_PASSWORD: "'${NATS_PASSWORD:?set it in .env, as docs/deploy.md shows}'"
      PIPELINE_NATS_PASSWORD: "'${PIPELINE_NATS_PASSWORD:?set it in .env, as docs/deploy.md shows}'"
    ports: ['127.0.0.1:${NATS_PORT:-4222}:4222']
    volumes: ['nats:/data', './deploy/nats/accounts.conf:/etc/nats/accounts.conf:ro']
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8222/healthz']
      interval: 5s
      start_period: 60s

  gateway:
    <<: *service
    command: [node, services/gateway/dist/main.js]
    mem_limit: 1g
    environment:
      <<: [*environment, *proxy]
      PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:${PORT:-8080}}
      OIDC_ISSUER:
      OIDC_CLIENT_ID:
      OIDC_CLIENT_SECRET:
      OIDC_CLIENT_AUTH_METHOD:
      OIDC_AUTO_CREATE_ACCOUNTS:
      WEBHOOK_TIERS:
    ports: ['127.0.0.1:${PORT:-8080}:8080']
    depends_on:
      nats: { condition: service_healthy }
      first-key: { condition: service_completed_successfully }

  risk-query:
    <<: *service
    command: [node, services/risk-query/dist/main.js]
    mem_limit: 2g
    environment:
      <<: [*environment, *database]
    healthcheck:
      <<: *healthcheck
      # Liveness, because readiness waits for the first import, which takes 20 minutes or more.
      test: [CMD, node, -e, "fetch('http://127.0.0.1:9464/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]

  metering:
    <<: *service
    command: [node, services/metering/dist/main.js]
    mem_limit: 384m
    environment:
      <<: [*environment, *database]
      OVERAGE_USD_PER_CALL:

  sbom:
    <<: *service
    command: [node, services/sbom/dist/main.js]
    mem_limit: 1g
    environment: *environment

  projects:
    <<: *service
    command: [node, services/projects/dist/main.js]
    mem_limit: 512m
    environment:
      <<: [*environment, *database]
      PROJECTS_PER_ACCOUNT:
      PROJECTS_RECONCILE_SECONDS:

  webhook-dispatcher:
    <<: *service
    command: [node, services/webhook-dispatcher/dist/main.js]
    mem_limit: 384m
    environment:
      <<: [*environment, *database]
      WEBHOOK_ENCRYPTION_KEY: ${WEBHOOK_ENCRYPTION_KEY:?set it in .env, as docs/deploy.md shows}
      WEBHOOK_PREVIOUS_KEYS:
      WEBHOOK_ALLOW_CIDRS:

  ingest:
    <<: *service
    command: [node, services/ingest/dist/main.js]
    mem_limit: 1g
    environment:
      <<: [*environment, *database, *proxy]
      FEEDS_LIVE: ${FEEDS_LIVE:-true}
      FEEDS_ECOSYSTEMS:
      NVD_API_KEY:
    # Downloads take about 1 GiB. A tmpfs would count against the memory limit.
    volumes: [/tmp]

  first-key:
    <<: *image
    entrypoint: [assay-first-key]
    environment: *nats
    volumes: ['first-key:/app/state']
    depends_on:
      metering: { condition: service_healthy }

volumes:
  postgres:
  nats:
  first-key:
