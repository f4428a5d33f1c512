{{/* A size as Kubernetes spells it, in whole Mi. */}}
{{- define "weft.mebibytes" -}}
{{- $units := dict "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 -}}
{{- divf (mulf (regexFind "^[0-9.]+" .) (get $units (regexFind "[A-Za-z]+$" .))) 1048576 | floor | int64 -}}
{{- end }}

{{- define "weft.heap" -}}
{{- if .Values.heap -}}
{{- include "weft.mebibytes" .Values.heap -}}
{{- else -}}
{{- div (include "weft.mebibytes" .Values.resources.limits.memory) 2 -}}
{{- end -}}
{{- end }}

{{/* The RocksDB budget in Mi. In a topology, MB and GB are powers of two. */}}
{{- define "weft.budget" -}}
{{- $own := dig "memory" "256MB" (fromYaml .Values.topology) | toString | upper | nospace -}}
{{- if .Values.memory -}}
{{- include "weft.mebibytes" .Values.memory -}}
{{- else if regexMatch "^[0-9]+(\\.[0-9]+)?[KMG]I?B?$" $own -}}
{{- include "weft.mebibytes" (printf "%si" (regexFind "^[0-9.]+[KMG]" $own)) -}}
{{- else -}}
{{- fail (printf "The chart cannot tell how much the topology's 'memory: %s' is. Set the value 'memory', as in --set memory=512Mi." $own) -}}
{{- end -}}
{{- end }}
