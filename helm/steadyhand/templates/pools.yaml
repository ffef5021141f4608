{{- $name := include "steadyhand.name" . }}
{{- range $poolName, $pool := include "steadyhand.desktopPools" . | fromYaml }}
{{- $suffix := print "pool-" $poolName }}
{{- $identity := list $ $suffix "executor" $poolName }}
{{- $desktop := dict "root" $ "resources" $pool.resources "image" ($pool.image | default (include "steadyhand.image" (list $ "desktop"))) }}
{{- $ownLocale := ne $pool.locale "C.UTF-8" }}
{{- $prepares := or $ownLocale $pool.caCertificates }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "steadyhand.metadata" $identity | nindent 2 }}
spec:
  {{- /* Otherwise left out, so that an upgrade keeps what the scaler has set. */}}
  {{- if hasKey $pool "replicas" }}
  replicas: {{ $pool.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}
  selector:
    matchLabels:
      {{- include "steadyhand.selector" (list $ "executor" $poolName) | nindent 6 }}
  template:
    {{- include "steadyhand.podStart" (dict "root" $ "component" "executor" "pool" $poolName "pod" $pool.pod "user" 10002 "checksum" (and $pool.caCertificates (sha256sum $pool.caCertificates))) | nindent 4 }}
      terminationGracePeriodSeconds: {{ include "steadyhand.executorGraceSeconds" $ }}
      {{- with $pool.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      {{- if $prepares }}
      initContainers:
        - name: prepare
          {{- include "steadyhand.container" $desktop | nindent 10 }}
          command:
            - sh
            - -ec
            - |
              {{- if $ownLocale }}
              localedef --charmap=UTF-8 --inputfile={{ replace ".UTF-8" "" $pool.locale }} /prepared/locale
              {{- end }}
              {{- if $pool.caCertificates }}
              cat /etc/ssl/certs/ca-certificates.crt /authorities/authorities.pem >/prepared/bundle
              {{- end }}
          volumeMounts:
            - {name: prepared, mountPath: /prepared}
            {{- if $pool.caCertificates }}
            - {name: authorities, mountPath: /authorities}
            {{- end }}
      {{- end }}
      containers:
        - name: executor
          {{- include "steadyhand.container" (dict "root" $ "resources" $pool.executorResources "user" 10001) | nindent 10 }}
          {{- include "steadyhand.executor" (list $ (list "--host-socket=/run/steadyhand/host.sock")) | nindent 10 }}
          volumeMounts:
            - {name: channel, mountPath: /run/steadyhand}
            - {name: tls, mountPath: /secrets/tls}
        # Another user, with no Secret. Whatever it can write is emptied between sessions.
        - name: desktop
          {{- include "steadyhand.container" $desktop | nindent 10 }}
          args:
            - --connect=/run/steadyhand/host.sock
            - --screen={{ $pool.screen }}
            - --dir=/home
            - --wipe=/home
            - --wipe=/tmp
            - --wipe=/var/tmp
            - --wipe=/dev/shm
            - --wipe=/dev/mqueue
            {{- if not $pool.browserSandbox }}
            - --no-browser-sandbox
            {{- end }}
            {{- with $pool.homeTemplate }}
            - {{ print "--home-template=" . | include "steadyhand.literal" }}
            {{- end }}
            {{- range $pool.mounts }}
            {{- if eq (toString .access) "wiped" }}
            - {{ print "--wipe=" .path | include "steadyhand.literal" }}
            {{- end }}
            {{- end }}
            {{- range $variable, $value := $pool.env }}
            - {{ printf "--env=%s=%s" $variable $value | include "steadyhand.literal" }}
            {{- end }}
          env:
            - {name: LANG, value: {{ quote $pool.locale }}}
            - {name: TZ, value: {{ quote $pool.timeZone }}}
            {{- with $pool.proxy.url }}
            {{- include "steadyhand.proxyVariables" (list . $pool.proxy.noProxy) | trim | nindent 12 }}
            {{- end }}
          # At its usual place, one session could leave something in this file for the next.
          terminationMessagePath: /root/termination-log
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: channel, mountPath: /run/steadyhand, readOnly: true}
            - {name: disk, subPath: home, mountPath: /home}
            - {name: disk, subPath: tmp, mountPath: /tmp}
            - {name: disk, subPath: var-tmp, mountPath: /var/tmp}
            - {name: shm, mountPath: /dev/shm}
            {{- if $ownLocale }}
            - {name: prepared, subPath: locale, mountPath: /usr/lib/locale/{{ $pool.locale }}, readOnly: true}
            {{- end }}
            {{- if $pool.caCertificates }}
            - {name: prepared, subPath: bundle, mountPath: /etc/ssl/certs/ca-certificates.crt, readOnly: true}
            - {name: authorities, subPath: chromium.json, mountPath: /etc/chromium/policies/managed/authorities.json}
            {{- end }}
            {{- range $index, $mount := $pool.mounts }}
            - name: mount-{{ $index }}
              mountPath: {{ quote $mount.path }}
              readOnly: {{ eq ($mount.access | default "readOnly") "readOnly" }}
              {{- with $mount.subPath }}
              subPath: {{ quote . }}
              {{- end }}
            {{- end }}
      volumes:
        {{- include "steadyhand.secretVolume" (list $ "tls" "tls-executor") | nindent 8 }}
        - name: channel
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        - name: disk
          emptyDir: {sizeLimit: {{ $pool.diskSize }}}
        - name: shm
          emptyDir: {medium: Memory, sizeLimit: {{ $pool.shmSize }}}
        {{- if $prepares }}
        - name: prepared
          emptyDir: {sizeLimit: 64Mi}
        {{- end }}
        {{- if $pool.caCertificates }}
        - name: authorities
          configMap: {name: {{ $name }}-{{ $suffix }}}
        {{- end }}
        {{- range $index, $mount := $pool.mounts }}
        {{- /* Otherwise the kubelet changes the group of the claim's files to the pod's. */}}
        {{- if and $mount.volume.persistentVolumeClaim (eq ($mount.access | default "readOnly") "readOnly") }}
          {{- $_ := set $mount.volume.persistentVolumeClaim "readOnly" true }}
        {{- end }}
        - name: mount-{{ $index }}
          {{- toYaml $mount.volume | nindent 10 }}
        {{- end }}
{{- with $pool.caCertificates }}
{{- $certificates := list }}
{{- range regexFindAll "(?s)-BEGIN CERTIFICATE-.*?-END CERTIFICATE-" . -1 }}
  {{- $certificates = append $certificates (regexReplaceAll "(BEGIN|END) CERTIFICATE|[-\\s]" . "") }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "steadyhand.metadata" $identity | nindent 2 }}
data:
  authorities.pem: {{ quote . }}
  # Chromium does not read the system's bundle.
  chromium.json: {{ dict "CACertificates" $certificates | toJson | quote }}
{{- end }}
{{- end }}
{{- range $poolName, $pool := include "steadyhand.pools" . | fromYaml }}
{{- $identity := list $ (print "pool-" $poolName) "executor" $poolName }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "steadyhand.metadata" $identity | nindent 2 }}
spec:
  clusterIP: None
  # Planners ask each executor how it is, and must go on seeing one that drains.
  publishNotReadyAddresses: true
  selector:
    {{- include "steadyhand.selector" (list $ "executor" $poolName) | nindent 4 }}
  ports:
    - {name: executor, port: 7420}
---
{{ include "steadyhand.disruptionBudget" $identity }}
{{- end }}
