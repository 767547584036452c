{{- range $name, $service := include "assay.services" . | fromJson }}
{{- $this := dict "root" $ "name" $name }}
{{- if include "assay.autoscaled" $this }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "assay.metadata" $this | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "assay.name" $ }}-{{ $name }}
  minReplicas: {{ $service.replicas }}
  maxReplicas: {{ $service.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ $.Values.autoscaling.targetCpuPercent }} }
{{- end }}
{{- end }}
