# Every pod, ready or not, so that a load shows in the metrics.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "weft.name" . }}-pods
  labels:
    {{- include "weft.labels" . | nindent 4 }}
    app.kubernetes.io/component: pods
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "weft.selector" . | nindent 4 }}
  ports:
    - {name: http, port: {{ int .Values.port }}, targetPort: http}
{{- if not .Values.job.enabled }}
---
# The pods that are ready, for lookups.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "weft.name" . }}
  labels:
    {{- include "weft.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "weft.selector" . | nindent 4 }}
  ports:
    - {name: http, port: {{ int .Values.port }}, targetPort: http}
{{- end }}
