{{/* Short enough for the suffixes of a StatefulSet's revisions and a Job's pods. A cut name keeps a hash of the whole. */}}
{{- define "weft.name" -}}
{{- $name := ternary .Release.Name (printf "%s-weft" .Release.Name) (contains "weft" .Release.Name) | replace "." "-" -}}
{{- if regexMatch "^[0-9]" $name }}{{ $name = printf "weft-%s" $name }}{{ end -}}
{{- if gt (len $name) 46 }}{{ $name = printf "%s-%s" (trunc 39 $name) (sha256sum $name | trunc 6) }}{{ end -}}
{{- $name -}}
{{- end }}

{{- define "weft.selector" -}}
app.kubernetes.io/name: weft
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "weft.labels" -}}
{{ include "weft.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "weft.fileName" -}}
{{ . }}{{ if not (contains "." .) }}.avsc{{ end }}
{{- end }}
