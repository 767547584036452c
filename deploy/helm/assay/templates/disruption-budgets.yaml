{{- if .Values.disruptionBudget.enabled }}
{{- range $name, $_ := include "assay.services" . | fromJson }}
{{- $this := dict "root" $ "name" $name }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "assay.metadata" $this | nindent 2 }}
spec:
  maxUnavailable: {{ $.Values.disruptionBudget.maxUnavailable }}
  # Pods that wait for a dependency or for the first import must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "assay.selector" $this | nindent 6 }}
{{- end }}
{{- end }}
