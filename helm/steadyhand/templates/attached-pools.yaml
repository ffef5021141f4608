{{- $name := include "steadyhand.name" . }}
{{- range $poolName, $pool := include "steadyhand.pools" . | fromYaml }}
{{- $vnc := $pool.vnc | default dict }}
{{- range $target := $vnc.machines | default ($pool.cdp | default dict).endpoints }}
{{- $setup := dict "flags" (list (print "--cdp-endpoint=" $target.url | replace "$" "$$")) }}
{{- if $vnc }}
  {{- $setup = mergeOverwrite (omit $vnc "machines" | deepCopy) $target | include "steadyhand.machine" | fromYaml }}
{{- end }}
{{- /* A StatefulSet's name has at most 52 characters. */}}
{{- $fullName := printf "%s-%s" (printf "%s-%s-%s" $name $poolName $target.name | trunc 45 | trimSuffix "-") (list $name $poolName $target.name | join "/" | sha256sum | trunc 6) }}
{{- $own := dict "steadyhand/target" $target.name }}
{{- $selector := include "steadyhand.selector" (list $ "executor" $poolName) | fromYaml | merge (deepCopy $own) }}
{{- $metadata := dict "name" $fullName "namespace" $.Release.Namespace "labels" $selector }}
{{- $pod := mergeOverwrite (deepCopy $pool.pod) (dict "labels" $own) }}
{{- $variable := dict "name" "STEADYHAND_MACHINE" "value" $target.name }}
---
# A Deployment would start a second executor, and reset the machine, while the first one drains.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  replicas: {{ $target.executors | default 1 }}
  serviceName: {{ $name }}-pool-{{ $poolName }}
  # Lets an upgrade replace a pod that never became ready.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  template:
    {{- include "steadyhand.podStart" (dict "root" $ "component" "executor" "pool" $poolName "pod" $pod "user" 10001 "token" $vnc.serviceAccountName) | nindent 4 }}
      terminationGracePeriodSeconds: {{ include "steadyhand.executorGraceSeconds" $ }}
      {{- with $pool.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      {{- with $vnc.serviceAccountName }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      {{- with $vnc.sidecars }}
      # As such they outlast an executor that drains.
      initContainers:
        {{- range . }}
        {{- $confined := include "steadyhand.container" (dict "root" $ "image" $vnc.image "resources" $pool.executorResources) | fromYaml }}
        - {{ dict "restartPolicy" "Always" "env" (prepend (.env | default list) $variable) | mergeOverwrite $confined (deepCopy .) | toJson }}
        {{- end }}
      {{- end }}
      containers:
        - name: executor
          {{- include "steadyhand.container" (dict "root" $ "image" $vnc.image "resources" $pool.executorResources) | nindent 10 }}
          {{- include "steadyhand.executor" (list $ $setup.flags) | nindent 10 }}
          env:
            - {name: HOME, value: /tmp}
            {{- if $vnc }}
            - {{ toJson $variable }}
            {{- end }}
          volumeMounts:
            - {name: tls, mountPath: /secrets/tls}
            - {name: tmp, mountPath: /tmp}
            {{- range $folder, $secret := $setup.secrets }}
            - {name: {{ $folder }}, mountPath: /secrets/{{ $folder }}}
            {{- end }}
      volumes:
        {{- include "steadyhand.secretVolume" (list $ "tls" "tls-executor") | nindent 8 }}
        - name: tmp
          emptyDir: {sizeLimit: {{ $pool.diskSize }}}
        {{- range $folder, $secret := $setup.secrets }}
        - name: {{ $folder }}
          secret: {secretName: {{ quote $secret }}, defaultMode: 288}
        {{- end }}
{{- with $.Values.networkPolicy.enabled | ternary (include "steadyhand.reachTarget" $target) "" }}
---
# Adds to the policy of its pool.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  policyTypes: [Egress]
  egress:
    {{- . | nindent 4 }}
    {{- include "steadyhand.allowDns" $ | nindent 4 }}
{{- end }}
{{- end }}
{{- end }}
