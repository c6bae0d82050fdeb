{{- $server := dict "root" . "component" "server" "isServer" true "args" (list "serve") "replicas" .Values.server.replicas "resources" .Values.server.resources }}
{{ include "playforms.deployment" $server }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-seed
  labels: {{- include "playforms.labels" $server | nindent 4 }}
data:
  seed.yaml: {{ .Values.seed | toJson }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "playforms.labels" $server | nindent 4 }}
spec:
  selector: {{- include "playforms.labels" $server | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}-server
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "playforms.labels" $server | nindent 6 }}
{{- with .Values.ingress }}
{{- if .host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $.Release.Name }}
  annotations: {{ toJson .annotations }}
spec:
  {{- if .className }}
  ingressClassName: {{ .className | quote }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - {hosts: [{{ .host | quote }}], secretName: {{ .tlsSecret | quote }}}
  {{- end }}
  rules:
    - host: {{ .host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ $.Release.Name }}, port: {name: http}}
{{- end }}
{{- end }}
