{{- if .Values.keda.enabled }}
{{- $group := .Values.keda.consumerGroup | default (fromYaml .Values.topology).name | default "" | toString }}
{{- if or (not $group) (contains "${" $group) }}
{{- fail "The chart cannot tell the topology's name, which is its consumer group. Set keda.consumerGroup." }}
{{- end }}
{{- /* Routed records wait under a group of their own. */}}
{{- $groups := list $group }}
{{- range (fromYaml .Values.topology).references }}
{{- if eq (toString .distribution) "partitioned" }}{{ $groups = list $group (print $group ".weft.merge") }}{{ end }}
{{- end }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ include "weft.name" . }}
  labels:
    {{- include "weft.labels" . | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: {{ include "weft.name" . }}}
  minReplicaCount: {{ int .Values.keda.minReplicas }}
  maxReplicaCount: {{ int .Values.keda.maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      # A new pod helps only once it has loaded the references, so steps are small and far apart.
      behavior:
        scaleUp:
          stabilizationWindowSeconds: 120
          policies: [{type: Pods, value: 1, periodSeconds: 120}]
        scaleDown:
          stabilizationWindowSeconds: 900
          policies: [{type: Pods, value: 1, periodSeconds: 300}]
  triggers:
    {{- range $groups }}
    - type: kafka
      metadata:
        bootstrapServers: {{ quote $.Values.bootstrapServer }}
        consumerGroup: {{ quote . }}
        lagThreshold: {{ int64 $.Values.keda.lagThreshold | quote }}
        offsetResetPolicy: earliest
      {{- with $.Values.keda.authenticationRef }}
      authenticationRef: {name: {{ quote . }}}
      {{- end }}
    {{- end }}
{{- end }}
