{{/* What every object's name starts with. */}}
{{- define "steadyhand.name" -}}
{{- $name := .Release.Name -}}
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

{{/* Every pool with its defaults filled in, as YAML. */}}
{{- define "steadyhand.pools" -}}
{{- $pools := dict -}}
{{- range $name, $pool := .Values.pools -}}
  {{- if not (kindIs "invalid" $pool) -}}
    {{- $pool = mergeOverwrite (deepCopy $.Values.poolDefaults) $pool -}}
    {{- if and $pool.scaling.enabled (gt (int $pool.scaling.min) (int $pool.scaling.max)) -}}
      {{- fail (printf "pools.%s: scaling.min is above scaling.max" $name) -}}
    {{- end -}}
    {{- if and $pool.scaling.enabled (hasKey $pool "replicas") -}}
      {{- fail (printf "pools.%s: replicas needs scaling.enabled=false" $name) -}}
    {{- end -}}
    {{- $_ := set $pools $name $pool -}}
  {{- end -}}
{{- end -}}
{{- if not (hasKey $pools .Values.defaultPool) -}}
  {{- fail (printf "defaultPool is %s, which is not among pools" .Values.defaultPool) -}}
{{- end -}}
{{- toYaml $pools -}}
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
{{- range list "planner" "recorder" -}}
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

{{- define "steadyhand.modelKeySecret" -}}
{{ .Values.modelKeySecret | default (print (include "steadyhand.name" .) "-model-key") }}
{{- end }}
