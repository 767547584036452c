{{/* Leaves room for the longest service's name within 63 characters. */}}
{{- define "assay.name" -}}
{{- ternary .Release.Name (printf "%s-assay" .Release.Name) (contains "assay" .Release.Name) | trunc 44 | trimSuffix "-" -}}
{{- end -}}

{{/*
Templates read .Values.services and .Values.resources through these two. `helm upgrade --reuse-values` puts the installed
chart's defaults in the place of values.yaml, so those of projects are repeated here. deploy/verify.sh compares them.
*/}}

{{- define "assay.services" -}}
{{- $defaults := dict "projects" (dict "replicas" 2 "env" (dict) "extraEnv" (list)) -}}
{{- mergeOverwrite $defaults (deepCopy .Values.services) | toJson -}}
{{- end -}}

{{- define "assay.resources" -}}
{{- $resources := deepCopy .Values.resources -}}
{{- /* Values that name a request for projects are taken as they are, so that null can remove a default. */ -}}
{{- if not (dig "projects" "requests" nil $resources) -}}
{{- $defaults := dict "requests" (dict "cpu" "100m" "memory" "256Mi") "limits" (dict "memory" "512Mi") -}}
{{- $_ := set $resources "projects" (mergeOverwrite $defaults ($resources.projects | default dict)) -}}
{{- end -}}
{{- toJson $resources -}}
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
{{- $service := get (include "assay.services" .root | fromJson) .name -}}
{{- if and .root.Values.autoscaling.enabled (gt (int $service.maxReplicas) (int $service.replicas)) }}true{{ end -}}
{{- end -}}
