{{- if .Values.test.enabled }}
{{- $name := include "steadyhand.name" . }}
{{- $container := dict "root" . "resources" (dict "requests" (dict "cpu" "10m" "memory" "64Mi") "limits" (dict "memory" "256Mi")) }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "steadyhand.metadata" (list . "test" "test") | nindent 2 }}
data:
  {{- (.Files.Glob "files/test-*").AsConfig | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "steadyhand.metadata" (list . "stand-in" "test") | nindent 2 }}
spec:
  publishNotReadyAddresses: true
  selector:
    {{- include "steadyhand.selector" (list . "test") | nindent 4 }}
  ports:
    - {name: http, port: 8089}
---
apiVersion: v1
kind: Pod
metadata:
  {{- include "steadyhand.metadata" (list . "test" "test") | nindent 2 }}
  annotations: {helm.sh/hook: test}
spec:
  {{- include "steadyhand.podBasics" (dict "root" . "user" 10001) | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: session
      {{- include "steadyhand.container" $container | nindent 6 }}
      args: {{ include "steadyhand.desktopPools" . | fromYaml | keys | sortAlpha | concat (list "bash" "/test/test-pools.sh") | toJson }}
      env:
        - {name: STEADYHAND_PLANNER, value: "{{ include "steadyhand.host" (list . "planner") }}:7410"}
        - {name: STEADYHAND_RECORDER, value: "{{ include "steadyhand.host" (list . "recorder") }}:7402"}
        - {name: STEADYHAND_CA, value: /authority/ca.crt}
        - {name: STEADYHAND_API_KEY, valueFrom: {secretKeyRef: {name: {{ $name }}-admin-key, key: key}}}
      volumeMounts:
        - {name: test, mountPath: /test}
        - {name: authority, mountPath: /authority}
  volumes:
    - name: test
      configMap: {name: {{ $name }}-test}
    - name: authority
      secret:
        secretName: {{ $name }}-tls-public
        items: [{key: ca.crt, path: ca.crt}]
{{- end }}
