{{- $this := dict "root" . "name" "gateway" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "assay.metadata" $this | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "assay.selector" $this | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http }
