{{- include "plimsoll.validate" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "plimsoll.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "plimsoll.labels" . | nindent 4 }}
data:
  settings.yaml: |
    {{- mergeOverwrite (deepCopy .Values.settings) (dict "prometheus" (omit .Values.prometheus "secret")) | toYaml | nindent 4 }}
