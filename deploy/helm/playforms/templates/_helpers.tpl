{{- define "playforms.labels" -}}
app.kubernetes.io/name: playforms
app.kubernetes.io/instance: {{ .root.Release.Name }}
app.kubernetes.io/component: {{ .component }}
{{- end }}

{{/* A Deployment. It takes root, component, replicas, resources, args and isServer. */}}
{{- define "playforms.deployment" -}}
{{- $values := .root.Values }}
{{- $drain := ternary 20 (int $values.drainSeconds) (and .isServer (gt (int $values.worker.replicas) 0)) }}
{{- $env := dict "DRAIN_SECONDS" $drain }}
{{- if .isServer }}
{{- $_ := set $env "CONFIG_SEED_PATH" "/etc/playforms/seed/seed.yaml" }}
{{- $_ := set $env "CONFIG_SEED_RELOAD_SECONDS" 10 }}
{{- if gt (int $values.worker.replicas) 0 }}{{ $_ := set $env "MAX_CONCURRENT_JOBS" 0 }}{{ end }}
{{- if not $values.backups.existingClaim }}{{ $_ := set $env "NIGHTLY_BACKUP_RETENTION" 0 }}{{ end }}
{{- if $values.ingress.host }}{{ $_ := set $env "TRUST_PROXY" 1 }}{{ end }}
{{- end }}
{{- range $name, $value := $values.env }}{{ $_ := set $env $name $value }}{{ end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .root.Release.Name }}-{{ .component }}
  labels: {{- include "playforms.labels" . | nindent 4 }}
spec:
  replicas: {{ .replicas }}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "playforms.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "playforms.labels" . | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add (get $env "DRAIN_SECONDS") 20 }}
      securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000}
      {{- with $values.image.pullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      containers:
        - name: playforms
          image: {{ printf "%s:%s" $values.image.repository (toString (default .root.Chart.AppVersion $values.image.tag)) | quote }}
          args: {{ toJson .args }}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          resources: {{ toJson .resources }}
          envFrom:
            - secretRef: {name: {{ $values.existingSecret | quote }}}
          env:
            {{- range $name, $value := $env }}
            - {name: {{ $name | quote }}, value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}}
            {{- end }}
          volumeMounts:
            - {name: data, mountPath: /data}
            {{- if .isServer }}
            # A folder: with subPath, changes would never arrive.
            - {name: seed, mountPath: /etc/playforms/seed, readOnly: true}
            {{- if $values.filesSecret }}
            - {name: secrets, mountPath: /etc/playforms/secrets, readOnly: true}
            {{- end }}
            {{- if $values.backups.existingClaim }}
            - {name: backups, mountPath: /data/backups}
            {{- end }}
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /api/v2/live, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /api/v2/live, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /api/v2/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Until the Service no longer sends requests here.
            preStop:
              exec: {command: [sleep, "5"]}
            {{- end }}
      volumes:
        - {name: data, emptyDir: {}}
        {{- if .isServer }}
        - name: seed
          configMap: {name: {{ .root.Release.Name }}-seed}
        {{- if $values.filesSecret }}
        - name: secrets
          secret: {secretName: {{ $values.filesSecret | quote }}}
        {{- end }}
        {{- if $values.backups.existingClaim }}
        - name: backups
          persistentVolumeClaim: {claimName: {{ $values.backups.existingClaim | quote }}}
        {{- end }}
        {{- end }}
{{- end }}
