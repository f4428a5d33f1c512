{{- if .Values.job.enabled }}
{{- include "weft.check" . }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "weft.name" . }}-{{ .Release.Revision }}
  labels:
    {{- include "weft.labels" . | nindent 4 }}
spec:
  backoffLimit: {{ int .Values.job.backoffLimit }}
  # A mistake in the topology (2) and a run that is done with rejects (3) would only end the same way again.
  podFailurePolicy:
    rules:
      - action: FailJob
        onExitCodes: {containerName: weft, operator: In, values: [2, 3]}
  template:
    {{- include "weft.pod" . | nindent 4 }}
{{- end }}
