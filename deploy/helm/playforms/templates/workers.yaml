{{- $worker := dict "root" . "isServer" false "resources" .Values.worker.resources }}
{{- if gt (int .Values.worker.replicas) 0 }}
{{ include "playforms.deployment" (merge (dict "component" "worker" "args" (list "worker") "replicas" .Values.worker.replicas) $worker) }}
{{- end }}
{{- /* A Deployment for each runner, so that adding one restarts no other. */}}
{{- $seed := fromYaml .Values.seed }}
{{- if $seed.Error }}{{ fail "The seed is not valid YAML; run `playforms seed check` on it" }}{{ end }}
{{- range (default dict $seed.runners).items }}
{{- if eq (toString .type) "rte" }}
{{- $name := toString .name }}
{{- $component := printf "runner-%s-%s" (regexReplaceAll "[^a-z0-9]+" (lower $name) "" | trunc 20) (sha256sum $name | trunc 4) }}
---
{{ include "playforms.deployment" (merge (dict "component" $component "args" (list "worker" "--runner" $name) "replicas" $.Values.worker.replicasPerRunner) $worker) }}
{{- end }}
{{- end }}
