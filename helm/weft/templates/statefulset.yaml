{{- if not .Values.job.enabled }}
{{- include "weft.check" . }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "weft.name" . }}
  labels:
    {{- include "weft.labels" . | nindent 4 }}
spec:
  serviceName: {{ include "weft.name" . }}-pods
  {{- if not .Values.keda.enabled }}
  replicas: {{ int .Values.replicas }}
  {{- end }}
  # Pods load their references side by side. Updates still go one pod at a time.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "weft.selector" . | nindent 6 }}
  template:
    {{- include "weft.pod" . | nindent 4 }}
  {{- if .Values.persistence.enabled }}
  {{- with .Values.persistence }}
  persistentVolumeClaimRetentionPolicy: {whenScaled: {{ .whenScaled }}, whenDeleted: {{ .whenDeleted }}}
  # The volume holds the stores, and the pod's name in its consumer group.
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ .size }}}
  {{- end }}
  {{- end }}
{{- end }}
