{{/* Attached pools drive what runs elsewhere. A target is one of their machines or endpoints. */}}

{{/* POOL, without its defaults: what is wrong with it as an attached pool, if anything. */}}
{{- define "steadyhand.attachedPoolFault" -}}
{{- $vnc := .vnc | default dict -}}
{{- $targets := $vnc.machines | default (.cdp | default dict).endpoints | default list -}}
{{- $foreign := omit . "vnc" "cdp" "capabilities" "egress" "executorResources" "runtimeClassName" "pod" | keys | sortAlpha -}}
{{- $names := list -}}
{{- $addresses := list -}}
{{- $unverified := list -}}
{{- range $targets -}}
  {{- $names = append $names .name -}}
  {{- if and .address (not (and $vnc.sidecars (regexMatch "^(localhost|127[.]0[.]0[.]1|.::1.):" .address))) }}{{ $addresses = append $addresses .address }}{{ end -}}
  {{- if and $vnc.certificateSecret (not (or .caSecret $vnc.caSecret)) }}{{ $unverified = append $unverified .name }}{{ end -}}
{{- end -}}
{{- if and .vnc .cdp -}}
  a pool has vnc or cdp, not both
{{- else if and $targets $foreign -}}
  {{ first $foreign }} is for a pool with desktops of its own, not for one with vnc or cdp
{{- else if ne (len $names) (len (uniq $names)) -}}
  two machines or endpoints have the same name
{{- else if ne (len $addresses) (len (uniq $addresses)) -}}
  two machines have the same address, so two sessions would share a screen
{{- else if $unverified -}}
  vnc.certificateSecret needs a caSecret, and the machine {{ first $unverified }} has none
{{- end -}}
{{- end }}

{{/* MACHINE, with its pool's settings: the executor's flags, and by folder the Secrets that they name, as YAML. */}}
{{- define "steadyhand.machine" -}}
flags:
  - {{ print "--vnc=" .address | quote }}
  {{- if .passwordSecret }}
  - --vnc-password-file=/secrets/vnc-password/password
  {{- end }}
  {{- if .caSecret }}
  - --vnc-ca-file=/secrets/vnc-ca/ca.crt
  {{- end }}
  {{- if .certificateSecret }}
  - --vnc-cert-file=/secrets/vnc-certificate/tls.crt
  - --vnc-key-file=/secrets/vnc-certificate/tls.key
  {{- end }}
  {{- if not (dig "clipboard" true .) }}
  - --vnc-no-clipboard
  {{- end }}
  {{- range $flag, $value := dict "vnc-key-interval" .keyInterval "vnc-spare-keys" .spareKeys "vnc-reconnect-timeout" .reconnectTimeout "reset-command" .resetCommand "reset-timeout" .resetTimeout }}
  {{- if $value }}
  - {{ printf "--%s=%v" $flag $value | include "steadyhand.literal" }}
  {{- end }}
  {{- end }}
secrets:
  {{- range $folder, $secret := dict "vnc-password" .passwordSecret "vnc-ca" .caSecret "vnc-certificate" .certificateSecret "reset" .resetSecret }}
  {{- if $secret }}
  {{ $folder }}: {{ quote $secret }}
  {{- end }}
  {{- end }}
{{- end }}

{{/* TARGET: the egress rule that lets an executor reach it. Nothing for one in its own pod. */}}
{{- define "steadyhand.reachTarget" -}}
{{- $url := urlParse (.url | default (print "vnc://" .address)) -}}
{{- $host := regexReplaceAll ":[0-9]+$" $url.host "" | trimAll "[]" -}}
{{- $port := regexFind ":[0-9]+$" $url.host | trimPrefix ":" | default (has $url.scheme (list "https" "wss") | ternary 443 80) -}}
{{- $peers := .peers -}}
{{- if and (not $peers) (regexMatch "^[0-9.]+$|:" $host) -}}
  {{- $peers = list (dict "ipBlock" (dict "cidr" (print $host (contains ":" $host | ternary "/128" "/32")))) -}}
{{- end -}}
{{- if not (has $host (list "localhost" "127.0.0.1" "::1")) -}}
- ports: [{port: {{ $port }}}]
  {{- with $peers }}
  to: {{ toJson . }}
  {{- end }}
{{- end -}}
{{- end }}
