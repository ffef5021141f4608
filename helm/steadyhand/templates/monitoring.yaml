{{- $monitoring := .Values.monitoring }}
{{- if $monitoring.serviceMonitor.enabled }}
---
# Apart from the public Services, which may be load balancers.
apiVersion: v1
kind: Service
metadata:
  {{- include "steadyhand.metadata" (list . "metrics" "metrics") | nindent 2 }}
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: {{ quote .Release.Name }}
  ports:
    - {name: metrics, port: 7491, targetPort: metrics}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "steadyhand.metadata" (list . "metrics" "metrics") | nindent 2 }}
    {{- with $monitoring.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "steadyhand.selector" (list . "metrics") | nindent 6 }}
  endpoints:
    - {port: metrics, interval: {{ $monitoring.serviceMonitor.interval }}}
{{- end }}
{{- if $monitoring.alerts.enabled }}
{{- $scope := printf "namespace=%q, job=\"%s-metrics\"" .Release.Namespace (include "steadyhand.name" .) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "steadyhand.metadata" (list . "alerts" "metrics") | nindent 2 }}
    {{- with $monitoring.alerts.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- .Files.Get "files/alerts.yaml" | replace "release=\"this\"" $scope | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "steadyhand.metadata" (list . "dashboard" "metrics") | nindent 2 }}
    {{- with $monitoring.dashboard.labels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  steadyhand.json: |
    {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
