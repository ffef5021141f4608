{{/* (list ROOT COMPONENT PORT): an ingress rule. */}}
{{- define "steadyhand.admit" -}}
- ports: [{port: {{ last . }}}]
  from:
    - podSelector:
        matchLabels:
          {{- include "steadyhand.selector" (initial .) | nindent 10 }}
{{- end }}

{{- define "steadyhand.admitScrapers" -}}
{{- with .Values.networkPolicy.scrapers -}}
- ports: [{port: 7491}]
  from: {{ toJson . }}
{{- end }}
{{- end }}

{{- define "steadyhand.allowDns" -}}
{{- with .Values.networkPolicy.dns -}}
- ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
  to: {{ toJson . }}
{{- end }}
{{- end }}

{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- range $component, $ports := dict "planner" (list 7410 7411) "recorder" (list 7402 7403) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "steadyhand.metadata" (list $ $component $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "steadyhand.selector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: {{ first $ports }}}]
      {{- with $policy.callers }}
      from: {{ toJson . }}
    {{- include "steadyhand.admit" (list $ "test" (first $ports)) | nindent 4 }}
    {{- include "steadyhand.admit" (list $ "gateway" (first $ports)) | nindent 4 }}
      {{- end }}
    {{- include "steadyhand.admit" (list $ "planner" (last $ports)) | nindent 4 }}
    {{- include "steadyhand.admitScrapers" $ | nindent 4 }}
{{- end }}
{{- if .Values.gateway.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "steadyhand.metadata" (list . "gateway" "gateway") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "steadyhand.selector" (list . "gateway") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7480}]
      {{- with $policy.callers }}
      from: {{ toJson . }}
      {{- end }}
    {{- include "steadyhand.admitScrapers" . | nindent 4 }}
{{- end }}
{{- range $poolName, $pool := include "steadyhand.pools" . | fromYaml }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "steadyhand.metadata" (list $ (print "pool-" $poolName) "executor" $poolName) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "steadyhand.selector" (list $ "executor" $poolName) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- include "steadyhand.admit" (list $ "planner" 7420) | nindent 4 }}
    {{- include "steadyhand.admitScrapers" $ | nindent 4 }}
  {{- with $pool.egress }}
  egress:
    {{- toYaml . | nindent 4 }}
    {{- include "steadyhand.allowDns" $ | nindent 4 }}
  {{- end }}
{{- end }}
{{- if not .Values.database.existingSecret }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "steadyhand.metadata" (list . "database" "database") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "steadyhand.selector" (list . "database") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- include "steadyhand.admit" (list . "recorder" 5432) | nindent 4 }}
{{- end }}
{{- end }}
