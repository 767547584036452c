{{- define "assay.egressRule" -}}
- to: {{ toJson .to }}
  ports:
    {{- range .ports }}
    - { protocol: TCP, port: {{ . }} }
    {{- end }}
{{- end -}}

{{- define "assay.publicAddresses" -}}
- ipBlock:
    cidr: 0.0.0.0/0
    except: [0.0.0.0/8, 10.0.0.0/8, 100.64.0.0/10, 127.0.0.0/8, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16, 198.18.0.0/15, 224.0.0.0/3]
- ipBlock:
    cidr: 2000::/3
{{- end -}}

{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- range $name, $service := include "assay.services" . | fromJson }}
{{- $this := dict "root" $ "name" $name }}
{{- $env := merge (dict) $service.env $.Values.env }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "assay.metadata" $this | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "assay.selector" $this | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: {{ toJson $policy.metrics.from }}
      ports: [{ protocol: TCP, port: 9464 }]
    {{- if eq $name "gateway" }}
    - from: {{ toJson $policy.gateway.from }}
      ports: [{ protocol: TCP, port: 8080 }]
    {{- end }}
  egress:
    {{- include "assay.egressRule" $policy.dns | nindent 4 }}
        {{- range $policy.dns.ports }}
        - { protocol: UDP, port: {{ . }} }
        {{- end }}
    {{- include "assay.egressRule" $policy.nats | nindent 4 }}
    {{- if include "assay.usesDatabase" $this }}
    {{- include "assay.egressRule" $policy.database | nindent 4 }}
    {{- end }}
    {{- if or $env.OTEL_EXPORTER_OTLP_ENDPOINT $env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT }}
    {{- include "assay.egressRule" $policy.otlp | nindent 4 }}
    {{- end }}
    {{- if and (eq $name "gateway") $.Values.portal.oidc.issuer }}
    {{- include "assay.egressRule" $policy.oidc | nindent 4 }}
    {{- end }}
    {{- if and (eq $name "ingest") $.Values.feeds.live }}
    - to:
        {{- include "assay.publicAddresses" . | nindent 8 }}
      ports: [{ protocol: TCP, port: 443 }]
    {{- end }}
    {{- if eq $name "webhook-dispatcher" }}
    - to:
        {{- include "assay.publicAddresses" . | nindent 8 }}
        {{- range $.Values.webhooks.allowCidrs }}
        - ipBlock: { cidr: {{ quote . }} }
        {{- end }}
      # A subscriber's endpoint may be on any port.
      ports: [{ protocol: TCP }]
    {{- end }}
    {{- with get $policy.extraEgress $name }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
