{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "weft.name" . }}
  labels:
    {{- include "weft.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "weft.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  ingress:
    - ports: [{port: http}]
      from: {{ .Values.networkPolicy.from | default (list (dict "podSelector" dict)) | toJson }}
  {{- with .Values.networkPolicy.egress }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
