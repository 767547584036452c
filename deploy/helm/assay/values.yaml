# The chart creates no Secret. Each `existingSecret` names one in the release's namespace.

image:
  # Build deploy/Dockerfile and push it to your own registry.
  repository: registry.invalid/assay
  # Defaults to the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

# Memory requests cover the peaks in docs/performance.md.
# The CPU requests carry about 3,000 single checks a second.
resources:
  gateway:
    requests: { cpu: 500m, memory: 256Mi }
    limits: { memory: 1Gi }
  risk-query:
    requests: { cpu: 250m, memory: 1152Mi }
    limits: { memory: 2Gi }
  metering:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 384Mi }
  sbom:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 1Gi }
  projects:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 512Mi }
  webhook-dispatcher:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 384Mi }
  ingest:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 1Gi }

# A service whose maxReplicas is above its replicas scales on CPU between the two.
# `env` takes any setting that is not a secret. `extraEnv` takes Kubernetes EnvVars, for those that are.
services:
  gateway: { replicas: 2, maxReplicas: 8, env: {}, extraEnv: [] }
  risk-query: { replicas: 2, maxReplicas: 6, env: {}, extraEnv: [] }
  metering: { replicas: 2, maxReplicas: 4, env: {}, extraEnv: [] }
  sbom: { replicas: 2, maxReplicas: 6, env: {}, extraEnv: [] }
  projects: { replicas: 2, env: {}, extraEnv: [] }
  webhook-dispatcher: { replicas: 2, env: {}, extraEnv: [] }
  # One replica imports at a time, so a second is only a standby.
  ingest: { replicas: 1, env: {}, extraEnv: [] }

# For every service, such as LOG_LEVEL, HTTPS_PROXY or OTEL_EXPORTER_OTLP_ENDPOINT.
env: {}
extraEnv: []

autoscaling:
  enabled: true
  targetCpuPercent: 70

disruptionBudget:
  enabled: true
  maxUnavailable: 1

database:
  # Holds the whole URL, with its sslmode.
  existingSecret: assay
  urlKey: DATABASE_URL
  # Mounted at /etc/assay/database-tls, for the URL's sslrootcert, sslcert and sslkey.
  tls:
    existingSecret: ''

nats:
  # Comma-separated. The scheme tls:// requires TLS.
  url: nats://nats:4222
  # Use 3 on a cluster. It applies when a stream is created.
  streamReplicas: 1
  auth:
    # password, token, creds (a credentials file) or none (for example with client certificates).
    method: password
    existingSecret: assay
    user: assay
    passwordKey: NATS_PASSWORD
    tokenKey: NATS_TOKEN
    credsKey: nats.creds
  tls:
    existingSecret: ''
    # Keys in that Secret. Leave out with '' what the server does not need.
    caKey: ca.crt
    certKey: ''
    keyKey: ''

webhooks:
  existingSecret: assay
  encryptionKeyKey: WEBHOOK_ENCRYPTION_KEY
  # Read if the Secret has it.
  previousKeysKey: WEBHOOK_PREVIOUS_KEYS
  # Private blocks that may receive webhooks. The network policy opens them too.
  allowCidrs: []

feeds:
  live: true
  # Such as [npm, maven, debian], or [all]. With none, all but Ubuntu are synced, and every folder is imported.
  ecosystems: []
  nvdApiKey:
    existingSecret: ''
    key: NVD_API_KEY
  # A PersistentVolumeClaim with feed files, which is mounted at /feeds and imported on a schedule.
  # With one, an upgrade stops ingest before it starts the new Pod.
  # More than one replica needs a volume that many nodes can mount.
  existingClaim: ''
  tempSize: 2Gi

portal:
  # Defaults to the Ingress's address.
  publicUrl: ''
  oidc:
    issuer: ''
    clientId: ''
    # client_secret_basic or client_secret_post, as the client is registered, or none for a public client.
    # With '', the secret is read if the Secret has it, and is posted if the provider offers that.
    clientAuthMethod: ''
    existingSecret: assay
    clientSecretKey: OIDC_CLIENT_SECRET
    autoCreateAccounts: false

service:
  type: ClusterIP
  port: 80

ingress:
  enabled: false
  className: ''
  host: ''
  tlsSecret: ''
  # A project's upload may be 16 MiB. Other controllers have their own setting for this.
  # The chart reads 4m, which reused values hold, as 16m. For a limit of 4 MiB, write 4096k.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 16m

# `from` and `to` are lists of NetworkPolicy peers. An empty list means anywhere, so narrow these to your own.
networkPolicy:
  enabled: true
  gateway: { from: [] }
  metrics:
    from:
      - namespaceSelector:
          matchLabels: { kubernetes.io/metadata.name: monitoring }
  dns: { to: [], ports: [53] }
  nats: { to: [], ports: [4222] }
  database: { to: [], ports: [5432] }
  # Opened for the gateway when portal.oidc.issuer is set.
  oidc: { to: [], ports: [443] }
  # Opened for a service whose `env` names an OTLP endpoint.
  otlp: { to: [], ports: [4317, 4318] }
  # More egress rules by service, such as a feed mirror for ingest, or a proxy for ingest and gateway.
  extraEgress: {}

podMonitor:
  enabled: false
  interval: 30s
  labels: {}

podAnnotations: {}
nodeSelector: {}
tolerations: []
