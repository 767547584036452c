{{/* A service's plain settings, as a map. */}}
{{- define "assay.settings" -}}
{{- $values := .root.Values -}}
NATS_URL: {{ $values.nats.url | quote }}
NATS_STREAM_REPLICAS: {{ $values.nats.streamReplicas }}
{{- if eq $values.nats.auth.method "password" }}
NATS_USER: {{ $values.nats.auth.user | quote }}
{{- else if eq $values.nats.auth.method "creds" }}
NATS_CREDS_FILE: /etc/assay/nats-creds/{{ $values.nats.auth.credsKey }}
{{- end }}
{{- if $values.nats.tls.existingSecret }}
{{- range $setting, $key := dict "CA" $values.nats.tls.caKey "CERT" $values.nats.tls.certKey "KEY" $values.nats.tls.keyKey }}
{{- if $key }}
NATS_TLS_{{ $setting }}_FILE: /etc/assay/nats-tls/{{ $key }}
{{- end }}
{{- end }}
{{- end }}

{{- if eq .name "gateway" }}
{{- if $values.portal.publicUrl }}
PUBLIC_URL: {{ $values.portal.publicUrl | quote }}
{{- else if $values.ingress.enabled }}
PUBLIC_URL: {{ if $values.ingress.tlsSecret }}https{{ else }}http{{ end }}://{{ $values.ingress.host }}
{{- end }}
{{- if $values.portal.oidc.issuer }}
OIDC_ISSUER: {{ $values.portal.oidc.issuer | quote }}
OIDC_CLIENT_ID: {{ required "portal.oidc.clientId is required with an issuer" $values.portal.oidc.clientId | quote }}
{{- with $values.portal.oidc.clientAuthMethod }}
OIDC_CLIENT_AUTH_METHOD: {{ . }}
{{- end }}
OIDC_AUTO_CREATE_ACCOUNTS: {{ $values.portal.oidc.autoCreateAccounts }}
{{- end }}

{{- else if eq .name "webhook-dispatcher" }}
{{- with $values.webhooks.allowCidrs }}
WEBHOOK_ALLOW_CIDRS: {{ join "," . | quote }}
{{- end }}

{{- else if eq .name "ingest" }}
FEEDS_LIVE: {{ $values.feeds.live }}
{{- with $values.feeds.ecosystems }}
FEEDS_ECOSYSTEMS: {{ join "," . | quote }}
{{- end }}
{{- if $values.feeds.existingClaim }}
FEEDS_DIR: /feeds
{{- end }}
{{- end }}
{{- end -}}

{{/* A service's secret settings, as a map of secretKeyRefs. */}}
{{- define "assay.secrets" -}}
{{- $values := .root.Values -}}
{{- if eq $values.nats.auth.method "password" }}
NATS_PASSWORD: {{ dict "name" $values.nats.auth.existingSecret "key" $values.nats.auth.passwordKey | toJson }}
{{- else if eq $values.nats.auth.method "token" }}
NATS_TOKEN: {{ dict "name" $values.nats.auth.existingSecret "key" ($values.nats.auth.tokenKey | default "NATS_TOKEN") | toJson }}
{{- end }}
{{- if include "assay.usesDatabase" . }}
DATABASE_URL: {{ dict "name" $values.database.existingSecret "key" $values.database.urlKey | toJson }}
{{- end }}
{{- if and (eq .name "gateway") $values.portal.oidc.issuer }}
{{- $method := $values.portal.oidc.clientAuthMethod | default "" }}
{{- if ne $method "none" }}
OIDC_CLIENT_SECRET: {{ dict "name" $values.portal.oidc.existingSecret "key" $values.portal.oidc.clientSecretKey "optional" (not $method) | toJson }}
{{- end }}
{{- end }}
{{- if eq .name "webhook-dispatcher" }}
WEBHOOK_ENCRYPTION_KEY: {{ dict "name" $values.webhooks.existingSecret "key" $values.webhooks.encryptionKeyKey | toJson }}
WEBHOOK_PREVIOUS_KEYS: {{ dict "name" $values.webhooks.existingSecret "key" $values.webhooks.previousKeysKey "optional" true | toJson }}
{{- end }}
{{- if and (eq .name "ingest") $values.feeds.nvdApiKey.existingSecret }}
NVD_API_KEY: {{ dict "name" $values.feeds.nvdApiKey.existingSecret "key" $values.feeds.nvdApiKey.key | toJson }}
{{- end }}
{{- end -}}

{{- define "assay.env" -}}
{{- $service := get (include "assay.services" .root | fromJson) .name -}}
{{- range $name, $value := mergeOverwrite (include "assay.settings" . | fromYaml) .root.Values.env $service.env }}
- name: {{ $name }}
  {{- /* toJson, because Helm would print a large number with an exponent. */}}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- range $name, $reference := include "assay.secrets" . | fromYaml }}
- name: {{ $name }}
  valueFrom:
    secretKeyRef: {{ toJson $reference }}
{{- end }}
{{- with concat .root.Values.extraEnv $service.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end -}}

{{/* A service's volumes, as a map. Of a NATS Secret, only the named keys are mounted. */}}
{{- define "assay.volumes" -}}
{{- $values := .root.Values -}}
tmp:
  path: /tmp
  source:
    emptyDir: { sizeLimit: {{ eq .name "ingest" | ternary $values.feeds.tempSize "64Mi" }} }
{{- if eq $values.nats.auth.method "creds" }}
nats-creds:
  path: /etc/assay/nats-creds
  source:
    secret:
      secretName: {{ $values.nats.auth.existingSecret | quote }}
      items:
        - {{ dict "key" $values.nats.auth.credsKey "path" $values.nats.auth.credsKey | toJson }}
{{- end }}
{{- with $values.nats.tls }}
{{- if .existingSecret }}
nats-tls:
  path: /etc/assay/nats-tls
  source:
    secret:
      secretName: {{ .existingSecret | quote }}
      items:
        {{- range list .caKey .certKey .keyKey | compact | uniq }}
        - {{ dict "key" . "path" . | toJson }}
        {{- end }}
{{- end }}
{{- end }}
{{- if and (include "assay.usesDatabase" .) $values.database.tls.existingSecret }}
database-tls:
  path: /etc/assay/database-tls
  source:
    secret: { secretName: {{ $values.database.tls.existingSecret | quote }} }
{{- end }}
{{- if and (eq .name "ingest") $values.feeds.existingClaim }}
feeds:
  path: /feeds
  source:
    persistentVolumeClaim: { claimName: {{ $values.feeds.existingClaim | quote }}, readOnly: true }
{{- end }}
{{- end -}}
