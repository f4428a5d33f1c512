{{- if .Values.prometheusRule.enabled }}
{{- $own := printf "namespace=%q, service=\"%s-pods\"" .Release.Namespace (include "weft.name" .) }}
{{- $rules := .Files.Get "files/alerts.yaml" | replace "topology!=\"\"" $own | fromYaml }}
{{- if .Values.job.enabled }}
{{- range $group := $rules.groups }}
{{- /* A Job is meant to end. */}}
{{- range $group.rules }}{{ if eq .alert "WeftDown" }}{{ $_ := set $group "rules" (without $group.rules .) }}{{ end }}{{ end }}
{{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "weft.name" . }}
  labels:
    {{- include "weft.labels" . | nindent 4 }}
    {{- with .Values.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- toYaml $rules | nindent 2 }}
{{- end }}
