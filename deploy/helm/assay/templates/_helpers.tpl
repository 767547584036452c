{{/* Leaves room for the longest service's name within 63 characters. */}}
{{- define "assay.name" -}}
{{- ternary .Release.Name (printf "%s-assay" .Release.Name) (contains "assay" .Release.Name) | trunc 44 | trimSuffix "-" -}}
{{- end -}}

{{/* The helpers below take (dict "root" $ "name" SERVICE). */}}

{{- define "assay.selector" -}}
app.kubernetes.io/name: assay
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
{{- with .name }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end -}}

{{- define "assay.metadata" -}}
name: {{ include "assay.name" .root }}{{ with .name }}-{{ . }}{{ end }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "assay.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end -}}

{{- define "assay.usesDatabase" -}}
{{- if not (has .name (list "gateway" "sbom")) }}true{{ end -}}
{{- end -}}

{{- define "assay.autoscaled" -}}
{{- $service := get .root.Values.services .name -}}
{{- if and .root.Values.autoscaling.enabled (gt (int $service.maxReplicas) (int $service.replicas)) }}true{{ end -}}
{{- end -}}
