{{/* (dict root component pod user [pool] [checksum] [token] [spread]): a pod template, up to its containers. */}}
{{- define "steadyhand.podStart" -}}
{{- $selector := include "steadyhand.selector" (list .root .component .pool | compact) | fromYaml -}}
metadata:
  labels:
    {{- merge (dict) $selector (.pod.labels | default dict) | toYaml | nindent 4 }}
  {{- $annotations := deepCopy (.pod.annotations | default dict) }}
  {{- with .checksum }}{{ $_ := set $annotations "checksum/config" . }}{{ end }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- include "steadyhand.podBasics" . | nindent 2 }}
  {{- range $key, $value := omit .pod "labels" "annotations" }}
  {{- if $value }}
  {{- dict $key $value | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
  {{- if .spread }}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- toYaml $selector | nindent 10 }}
  {{- end }}
{{- end }}

{{/* (dict root user [token]) */}}
{{- define "steadyhand.podBasics" -}}
automountServiceAccountToken: {{ not (empty .token) }}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ .user }}
  runAsGroup: {{ .user }}
  fsGroup: {{ .user }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with .root.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{/* (dict root resources [image] [user]): the services' image, unless another is given. */}}
{{- define "steadyhand.container" -}}
image: {{ .image | default (include "steadyhand.image" (list .root "services")) | quote }}
imagePullPolicy: {{ .root.Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
  {{- with .user }}
  runAsUser: {{ . }}
  runAsGroup: {{ . }}
  {{- end }}
resources:
  {{- toYaml .resources | nindent 2 }}
{{- end }}

{{/* TEXT, quoted for an argument or a variable, in which Kubernetes would expand $(NAME) and $$. */}}
{{- define "steadyhand.literal" -}}
{{ default "" . | replace "$" "$$" | toJson }}
{{- end }}

{{- define "steadyhand.serviceFlags" -}}
- --tls-dir=/secrets/tls
- --health-listen=0.0.0.0:7490
- --metrics-listen=0.0.0.0:7491
{{- end }}

{{/* (list ROOT FLAGS): an executor's arguments, ports and probes. */}}
{{- define "steadyhand.executor" -}}
{{- $ := first . -}}
args:
  - steadyhand-executor
  - --listen=0.0.0.0:7420
  {{- toYaml (last .) | nindent 2 }}
  - --max-lease={{ add $.Values.maxSessionMinutes 5 }}m
  {{- include "steadyhand.serviceFlags" $ | nindent 2 }}
ports:
  - {name: executor, containerPort: 7420}
  - {name: metrics, containerPort: 7491}
{{ include "steadyhand.probes" $ }}
{{- end }}

{{/* A minute beyond the longest lease. */}}
{{- define "steadyhand.executorGraceSeconds" -}}
{{ add .Values.maxSessionMinutes 6 | mul 60 }}
{{- end }}

{{/* A restart loses an executor's desktop, so liveness is patient. */}}
{{- define "steadyhand.probes" -}}
readinessProbe:
  grpc: {port: 7490}
  periodSeconds: 2
  timeoutSeconds: 5
livenessProbe:
  grpc: {port: 7490, service: liveness}
  periodSeconds: 10
  timeoutSeconds: 10
  failureThreshold: 6
{{- end }}

{{/*
For a pod behind a Service's address. Proxies learn late that it stops, and a connection that they
send to a pod that is gone hangs until it times out.
*/}}
{{- define "steadyhand.stopLate" -}}
lifecycle:
  preStop:
    exec: {command: [sleep, "5"]}
{{- end }}

{{/* (list ROOT VOLUME SUFFIX) */}}
{{- define "steadyhand.secretVolume" -}}
- name: {{ index . 1 }}
  secret: {secretName: {{ include "steadyhand.name" (first .) }}-{{ last . }}, defaultMode: 288}
{{- end }}

{{/* (list URL NO_PROXY): programs disagree on the case of these names. */}}
{{- define "steadyhand.proxyVariables" -}}
{{- range $name, $value := dict "http_proxy" (first .) "https_proxy" (first .) "no_proxy" (last .) }}
- {name: {{ $name }}, value: {{ include "steadyhand.literal" $value }}}
- {name: {{ upper $name }}, value: {{ include "steadyhand.literal" $value }}}
{{- end }}
{{- end }}

{{/* (list ROOT SUFFIX COMPONENT [POOL]) */}}
{{- define "steadyhand.disruptionBudget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "steadyhand.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 25%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "steadyhand.selector" (prepend (slice . 2) (first .)) | nindent 6 }}
{{- end }}

{{/* (list ROOT COMPONENT PORT), with the port as YAML. */}}
{{- define "steadyhand.publicService" -}}
{{- $ := first . -}}
{{- $component := index . 1 -}}
{{- $service := (get $.Values $component).service -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "steadyhand.metadata" (list $ $component $component) | nindent 2 }}
  {{- with $service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $service.type }}
  selector:
    {{- include "steadyhand.selector" (list $ $component) | nindent 4 }}
  ports:
    - {{ last . }}
{{- end }}
