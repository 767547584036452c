{{- range $name, $service := include "assay.services" . | fromJson }}
{{- $this := dict "root" $ "name" $name }}
{{- $volumes := include "assay.volumes" $this | fromYaml }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "assay.metadata" $this | nindent 2 }}
spec:
  {{- if not (include "assay.autoscaled" $this) }}
  replicas: {{ $service.replicas }}
  {{- end }}
  {{- if eq $name "risk-query" }}
  # The first rollout waits for the first import.
  progressDeadlineSeconds: 7200
  {{- end }}
  strategy:
    {{- if and (eq $name "ingest") $.Values.feeds.existingClaim }}
    # A ReadWriteOnce volume attaches to one node, so the old Pod must not wait for the new one. The type is not
    # Recreate, because the API server can refuse that change to an existing Deployment.
    rollingUpdate: { maxUnavailable: 100%, maxSurge: 0 }
    {{- else }}
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
    {{- end }}
  selector:
    matchLabels:
      {{- include "assay.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "assay.selector" $this | nindent 8 }}
      {{- with $.Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # A service stops within 25 seconds.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- with $.Values.nodeSelector }}
      nodeSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $.Values.tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "assay.selector" $this | nindent 14 }}
        {{- end }}
      containers:
        - name: {{ $name }}
          image: {{ printf "%s:%s" $.Values.image.repository ($.Values.image.tag | default $.Chart.AppVersion) | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          command: [node, services/{{ $name }}/dist/main.js]
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          ports:
            - { name: metrics, containerPort: 9464 }
            {{- if eq $name "gateway" }}
            - { name: http, containerPort: 8080 }
            {{- end }}
          env:
            {{- include "assay.env" $this | trim | nindent 12 }}
          # /healthz answers while a service waits for NATS, PostgreSQL or data, so waiting never restarts it.
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 2
          resources:
            {{- get (include "assay.resources" $ | fromJson) $name | toYaml | nindent 12 }}
          volumeMounts:
            {{- range $volume, $mount := $volumes }}
            - { name: {{ $volume }}, mountPath: {{ $mount.path }}, readOnly: {{ ne $volume "tmp" }} }
            {{- end }}
      volumes:
        {{- range $volume, $mount := $volumes }}
        - name: {{ $volume }}
          {{- toYaml $mount.source | nindent 10 }}
        {{- end }}
{{- end }}
