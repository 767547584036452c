# Values that switch on every part of the chart.
image: { tag: 0.1.0, pullSecrets: [registry] }
env: { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://collector:4318', LOG_LEVEL: debug }
extraEnv:
  - name: OTEL_EXPORTER_OTLP_HEADERS
    valueFrom: { secretKeyRef: { name: collector, key: headers } }
services:
  projects: { maxReplicas: 4, env: { PROJECTS_PER_ACCOUNT: 1000000, PROJECTS_RECONCILE_SECONDS: 3600 } }
  ingest: { replicas: 2, env: { FEEDS_RETRY_MS: 1000000, FEEDS_STARTER: false } }
database:
  tls: { existingSecret: database-tls }
nats:
  url: tls://nats-0.nats:4222,tls://nats-1.nats:4222,tls://nats-2.nats:4222
  streamReplicas: 3
  auth: { method: creds }
  tls: { existingSecret: nats-tls, certKey: tls.crt, keyKey: tls.key }
webhooks: { allowCidrs: [10.1.0.0/16, 'fd00:1::/64'] }
feeds:
  ecosystems: [npm, Rocky Linux]
  nvdApiKey: { existingSecret: assay }
  existingClaim: feeds
portal:
  oidc:
    {
      issuer: 'https://login.example.com',
      clientId: assay,
      clientAuthMethod: client_secret_basic,
      autoCreateAccounts: true,
    }
ingress: { enabled: true, className: nginx, host: assay.example.com, tlsSecret: assay-tls }
networkPolicy:
  gateway:
    from: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: ingress } } }]
  database:
    to: [{ ipBlock: { cidr: 10.2.0.0/24 } }]
  extraEgress:
    ingest: [{ to: [{ ipBlock: { cidr: 10.3.0.0/24 } }], ports: [{ port: 8443 }] }]
podMonitor: { enabled: true, labels: { release: prometheus } }
podAnnotations: { example.com/team: security }
nodeSelector: { kubernetes.io/os: linux }
tolerations: [{ key: dedicated, operator: Exists }]
