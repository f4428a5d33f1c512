{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "weft.name" . }}-dashboard
  labels:
    {{- include "weft.labels" . | nindent 4 }}
    {{- with .Values.dashboard.labels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  weft.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
