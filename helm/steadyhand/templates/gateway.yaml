{{- $name := include "steadyhand.name" . }}
{{- $gateway := .Values.gateway }}
{{- $ingress := $gateway.ingress }}
{{- if and $ingress.enabled (not (and $gateway.enabled $ingress.host)) }}
{{- fail "gateway.ingress.enabled needs gateway.enabled and gateway.ingress.host" }}
{{- end }}
{{- if and $gateway.tls.existingSecret (not $gateway.tls.enabled) }}
{{- fail "gateway.tls.existingSecret needs gateway.tls.enabled" }}
{{- end }}
{{- if $gateway.enabled }}
{{- $scheme := include "steadyhand.gatewayScheme" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "steadyhand.metadata" (list . "gateway" "gateway") | nindent 2 }}
spec:
  replicas: {{ $gateway.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "steadyhand.selector" (list . "gateway") | nindent 6 }}
  template:
    {{- include "steadyhand.podStart" (dict "root" . "component" "gateway" "pod" $gateway.pod "user" 10001 "spread" true) | nindent 4 }}
      containers:
        - name: gateway
          {{- include "steadyhand.container" (dict "root" . "resources" $gateway.resources) | nindent 10 }}
          args:
            - steadyhand-gateway
            - --listen=0.0.0.0:7480
            - --planner={{ include "steadyhand.host" (list . "planner") }}:7410
            - --recorder={{ include "steadyhand.host" (list . "recorder") }}:7402
            - --tls-dir=/secrets/authority
            - {{ ternary "--public-tls-dir=/secrets/public-tls" "--allow-insecure" $gateway.tls.enabled }}
            - --max-streams={{ $gateway.maxStreams }}
            - --max-calls={{ $gateway.maxCalls }}
            - --metrics-listen=0.0.0.0:7491
          ports:
            - {name: {{ $scheme }}, containerPort: 7480}
            - {name: metrics, containerPort: 7491}
          readinessProbe:
            httpGet: {path: /healthz, port: 7480, scheme: {{ upper $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: 7480, scheme: {{ upper $scheme }}}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          {{- include "steadyhand.stopLate" . | nindent 10 }}
          volumeMounts:
            - {name: authority, mountPath: /secrets/authority}
            {{- if $gateway.tls.enabled }}
            - {name: public-tls, mountPath: /secrets/public-tls}
            {{- end }}
      volumes:
        - name: authority
          secret:
            secretName: {{ $name }}-tls-public
            items: [{key: ca.crt, path: ca.crt}]
        {{- if $gateway.tls.enabled }}
        - name: public-tls
          secret: {secretName: {{ $gateway.tls.existingSecret | default (print $name "-tls-public") | quote }}, defaultMode: 288}
        {{- end }}
---
{{ include "steadyhand.publicService" (list . "gateway" (printf "{name: %s, appProtocol: %s, port: 7480}" $scheme $scheme)) }}
---
{{ include "steadyhand.disruptionBudget" (list . "gateway" "gateway") }}
{{- if $ingress.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "steadyhand.metadata" (list . "gateway" "gateway") | nindent 2 }}
  annotations:
    {{- /* This controller does not read the Service's appProtocol. */}}
    {{- merge (dict) $ingress.annotations (dict "nginx.ingress.kubernetes.io/backend-protocol" (upper $scheme)) | toYaml | nindent 4 }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $ingress.host }}]
      {{- with $ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $ingress.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ $name }}-gateway, port: {name: {{ $scheme }}}}
{{- end }}
{{- end }}
