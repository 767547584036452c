{{- with .Values.ingress }}
{{- if .enabled }}
{{- $annotations := deepCopy .annotations }}
{{- /* Reused values hold the released chart's default, which is too small for a project's upload. */}}
{{- $bodySize := "nginx.ingress.kubernetes.io/proxy-body-size" }}
{{- if eq (get $annotations $bodySize) "4m" }}
{{- $_ := set $annotations $bodySize "16m" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "assay.metadata" (dict "root" $) | nindent 2 }}
  annotations:
    {{- toYaml $annotations | nindent 4 }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - hosts: [{{ quote .host }}]
      secretName: {{ quote .tlsSecret }}
  {{- end }}
  rules:
    - host: {{ required "ingress.host is required with an Ingress" .host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "assay.name" $ }}-gateway
                port: { name: http }
{{- end }}
{{- end }}
