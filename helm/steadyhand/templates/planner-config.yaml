{{- $name := include "steadyhand.name" . }}
{{- $pools := include "steadyhand.pools" . | fromYaml }}
{{- $entries := list }}
{{- range $poolName := prepend (keys $pools | sortAlpha) .Values.defaultPool | uniq }}
  {{- /* The last dot spares an empty pool a walk through the DNS search list. */}}
  {{- $address := printf "%s.:7420" (include "steadyhand.host" (list $ (print "pool-" $poolName))) }}
  {{- $pool := get $pools $poolName }}
  {{- $given := $pool.scaling }}
  {{- $scaling := dict "min" $given.min "max" $given.max "warm_spares" $given.warmSpares "scale_down_delay" $given.scaleDownDelay }}
  {{- if $given.enabled }}
    {{- $_ := set $scaling "deployment" (printf "%s-pool-%s" $name $poolName) }}
  {{- end }}
  {{- $entry := dict "name" $poolName "executors" (list $address) "capabilities" (include "steadyhand.capabilities" $pool | fromJsonArray) }}
  {{- if not (or $pool.vnc $pool.cdp) }}{{ $_ := set $entry "scaling" $scaling }}{{ end }}
  {{- $entries = append $entries $entry }}
{{- end }}
{{- $config := deepCopy .Values.planner.config }}
{{- $_ := set $config "pools" $entries }}
{{- $_ = set $config "max_session_duration" (printf "%dm" (int .Values.maxSessionMinutes)) }}
{{- $_ = set $config "secrets" (dict "folder" "/secrets/tenants" "sealing_key_file" "/secrets/keys/sealing") }}
{{- with $config.webhooks }}{{ $_ = set . "signing_key_file" "/secrets/keys/webhook" }}{{ end }}
{{- if .Values.test.enabled }}
  {{- $url := printf "http://%s:8089" (include "steadyhand.host" (list . "stand-in")) }}
  {{- $standIn := dict "id" "stand-in" "like" "claude-sonnet-5-6" "provider" "stand-in" "prices" (list (dict "input" 0)) }}
  {{- $provider := dict "name" "stand-in" "api" "anthropic" "base_url" $url "api_key" "stand-in-key" }}
  {{- $_ = set $config "providers" (append ($config.providers | default list) $provider) }}
  {{- $_ = set $config "models" (append ($config.models | default list) $standIn) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "steadyhand.metadata" (list . "planner" "planner") | nindent 2 }}
data:
  planner.yaml: |
    {{- toYaml $config | nindent 4 }}
  {{- with .Values.planner.caCertificates }}
  authorities.pem: {{ quote . }}
  {{- end }}
