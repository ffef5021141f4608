{{/* What every object's name starts with. */}}
{{- define "steadyhand.name" -}}
{{- $name := .Release.Name -}}
{{- if not (regexMatch "^[a-z][-a-z0-9]*$" $name) -}}
  {{- fail (printf "The release name %q cannot start a Service's name. Begin with a letter, and use only a-z, 0-9 and \"-\"." $name) -}}
{{- end -}}
{{- if not (contains "steadyhand" $name) }}{{ $name = printf "%s-steadyhand" $name }}{{ end -}}
{{- if gt (len $name) 36 }}{{ $name = printf "%s-%s" (trunc 29 $name) (sha256sum $name | trunc 6) }}{{ end -}}
{{- $name -}}
{{- end }}

{{/* (list ROOT SERVICE): a Service's full DNS name. */}}
{{- define "steadyhand.host" -}}
{{- $ := first . -}}
{{ include "steadyhand.name" $ }}-{{ last . }}.{{ $.Release.Namespace }}.svc.{{ $.Values.clusterDomain }}
{{- end }}

{{/* (list ROOT services|desktop|postgres) */}}
{{- define "steadyhand.image" -}}
{{- $ := first . -}}
{{- $registry := required "Set image.registry to where you pushed the images. See docs/deploying.md." $.Values.image.registry -}}
{{ $registry }}/steadyhand-{{ last . }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}
{{- end }}

{{/* (list ROOT COMPONENT [POOL]) */}}
{{- define "steadyhand.selector" -}}
app.kubernetes.io/name: steadyhand
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ index . 1 }}
{{- if eq (len .) 3 }}
steadyhand/pool: {{ last . | quote }}
{{- end }}
{{- end }}

{{/* (list ROOT SUFFIX COMPONENT [POOL]): ends in labels, so that more can follow. */}}
{{- define "steadyhand.metadata" -}}
{{- $ := first . -}}
name: {{ include "steadyhand.name" $ }}-{{ index . 1 }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "steadyhand.selector" (prepend (slice . 2) $) | nindent 2 }}
{{- end }}

{{/* POOL: what is wrong with it that the schema cannot see, if anything. */}}
{{- define "steadyhand.poolFault" -}}
{{- $start := now -}}
{{- $delay := ((dateModify .scaling.scaleDownDelay $start).Sub $start).Seconds -}}
{{- $lasting := list -}}
{{- range .mounts -}}
  {{- if and (eq (toString .access) "wiped") (not (pick .volume "emptyDir" "ephemeral")) -}}
    {{- $lasting = append $lasting .path -}}
  {{- end -}}
{{- end -}}
{{- if gt (int .scaling.min) (int .scaling.max) -}}
  scaling.min is above scaling.max
{{- else if and .scaling.enabled (hasKey . "replicas") -}}
  replicas needs scaling.enabled=false
{{- else if or (eq $delay 0.0) (gt $delay 86400.0) -}}
  {{- /* A planner would take 0 for its default. */ -}}
  scaling.scaleDownDelay must be above 0 and at most 24h
{{- else if $lasting -}}
  the mount {{ first $lasting }} has access: wiped, which needs an emptyDir or an ephemeral volume. Every pod would empty any other, also while a session in another pod uses it.
{{- end -}}
{{- end }}

{{/* Every pool with its defaults filled in, as YAML. */}}
{{- define "steadyhand.pools" -}}
{{- $pools := dict -}}
{{- range $name, $pool := .Values.pools -}}
  {{- if not (kindIs "invalid" $pool) -}}
    {{- with include "steadyhand.attachedPoolFault" $pool }}{{ fail (printf "pools.%s: %s" $name .) }}{{ end -}}
    {{- $pool = mergeOverwrite (deepCopy $.Values.poolDefaults) $pool -}}
    {{- if or $pool.vnc $pool.cdp -}}
      {{- $_ := set $pool.scaling "enabled" false -}}
    {{- end -}}
    {{- with include "steadyhand.poolFault" $pool }}{{ fail (printf "pools.%s: %s" $name .) }}{{ end -}}
    {{- $_ := set $pools $name $pool -}}
  {{- end -}}
{{- end -}}
{{- if not (hasKey $pools .Values.defaultPool) -}}
  {{- fail (printf "defaultPool is %s, which is not among pools" .Values.defaultPool) -}}
{{- end -}}
{{- toYaml $pools -}}
{{- end }}

{{/* Those of them that have desktops of their own. */}}
{{- define "steadyhand.desktopPools" -}}
{{- $pools := include "steadyhand.pools" . | fromYaml -}}
{{- range $name, $pool := $pools -}}
  {{- if or $pool.vnc $pool.cdp }}{{ $_ := unset $pools $name }}{{ end -}}
{{- end -}}
{{- toYaml $pools -}}
{{- end }}

{{/* POOL: what its executors can do, as a JSON list. */}}
{{- define "steadyhand.capabilities" -}}
{{- $names := list "COMPUTER" "PROGRAMS" "FILES" "BROWSER" "WORDS" "CLIPBOARD" "WINDOWS" -}}
{{- if .cdp -}}
  {{- $names = list "BROWSER" -}}
{{- else if .vnc -}}
  {{- $names = list "COMPUTER" "WORDS" (dig "clipboard" true .vnc | ternary "CLIPBOARD" "") | compact -}}
{{- end -}}
{{- .capabilities | default (print "CAPABILITY_" (join " CAPABILITY_" $names) | splitList " ") | toJson -}}
{{- end }}

{{/* The Deployments that planners scale, as a JSON list. */}}
{{- define "steadyhand.scaledDeployments" -}}
{{- $names := list -}}
{{- range $name, $pool := include "steadyhand.pools" . | fromYaml -}}
  {{- if $pool.scaling.enabled -}}
    {{- $names = append $names (printf "%s-pool-%s" (include "steadyhand.name" $) $name) -}}
  {{- end -}}
{{- end -}}
{{- toJson $names -}}
{{- end }}

{{/* The DNS names in the public certificate, as a JSON list. */}}
{{- define "steadyhand.publicNames" -}}
{{- $names := list "localhost" -}}
{{- range list "planner" "recorder" "gateway" -}}
  {{- $service := printf "%s-%s" (include "steadyhand.name" $) . -}}
  {{- $qualified := printf "%s.%s" $service $.Release.Namespace -}}
  {{- $names = concat $names (list $service $qualified (print $qualified ".svc") (include "steadyhand.host" (list $ .))) -}}
{{- end -}}
{{- range .Values.tls.publicNames -}}
  {{- if hasSuffix "steadyhand.internal" . -}}
    {{- fail (printf "tls.publicNames: %s would make the public certificate a service's identity" .) -}}
  {{- end -}}
{{- end -}}
{{- concat $names .Values.tls.publicNames | uniq | toJson -}}
{{- end }}

{{- define "steadyhand.gatewayScheme" -}}
{{ ternary "https" "http" .Values.gateway.tls.enabled }}
{{- end }}

{{- define "steadyhand.modelKeySecret" -}}
{{ .Values.modelKeySecret | default (print (include "steadyhand.name" .) "-model-key") }}
{{- end }}

{{- define "steadyhand.signingKeySecret" -}}
{{ .Values.recorder.signingKeySecret | default (print (include "steadyhand.name" .) "-signing-key") }}
{{- end }}
