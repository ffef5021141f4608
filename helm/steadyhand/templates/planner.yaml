{{- $name := include "steadyhand.name" . }}
{{- $planner := .Values.planner }}
{{- $scales := include "steadyhand.scaledDeployments" . | fromJsonArray }}
{{- $checksum := include (print .Template.BasePath "/planner-config.yaml") . | sha256sum }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "steadyhand.metadata" (list . "planner" "planner") | nindent 2 }}
spec:
  replicas: {{ $planner.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "steadyhand.selector" (list . "planner") | nindent 6 }}
  template:
    {{- include "steadyhand.podStart" (dict "root" . "component" "planner" "pod" $planner.pod "user" 10001 "checksum" $checksum "token" $scales "spread" true) | nindent 4 }}
      serviceAccountName: {{ $name }}-planner
      {{- if $planner.caCertificates }}
      initContainers:
        - name: add-authorities
          {{- include "steadyhand.container" (dict "root" . "resources" $planner.resources) | nindent 10 }}
          args: [sh, -c, cat /etc/ssl/certs/ca-certificates.crt /config/authorities.pem >/prepared/bundle]
          volumeMounts:
            - {name: config, mountPath: /config}
            - {name: prepared, mountPath: /prepared}
      {{- end }}
      containers:
        - name: planner
          {{- include "steadyhand.container" (dict "root" . "resources" $planner.resources) | nindent 10 }}
          args:
            - steadyhand-planner
            - --config=/config/planner.yaml
            - --listen=0.0.0.0:7410
            - --relay-listen=0.0.0.0:7411
            - --relay-address=$(POD_IP):7411
            - --journal={{ include "steadyhand.host" (list . "journal") }}.:7403
            - --public-tls-dir=/secrets/public-tls
            {{- include "steadyhand.serviceFlags" . | nindent 12 }}
            {{- if $scales }}
            - --scaler-lease={{ $name }}-scaler
            {{- end }}
          env:
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: ANTHROPIC_API_KEY_FILE, value: /secrets/model/key}
            - {name: OPENAI_API_KEY_FILE, value: /secrets/model/openai}
            - {name: GEMINI_API_KEY_FILE, value: /secrets/model/gemini}
            {{- with $planner.modelBaseUrl }}
            - {name: ANTHROPIC_BASE_URL, value: {{ include "steadyhand.literal" . }}}
            {{- end }}
            {{- with $planner.proxy.url }}
            {{- $direct := list (include "steadyhand.host" (list $ "stand-in")) $planner.proxy.noProxy }}
            {{- include "steadyhand.proxyVariables" (list . (compact $direct | join ",")) | trim | nindent 12 }}
            {{- end }}
          ports:
            - {name: api, containerPort: 7410}
            - {name: relay, containerPort: 7411}
            - {name: metrics, containerPort: 7491}
          {{- include "steadyhand.probes" . | nindent 10 }}
          {{- include "steadyhand.stopLate" . | nindent 10 }}
          volumeMounts:
            - {name: config, mountPath: /config}
            - {name: tls, mountPath: /secrets/tls}
            - {name: public-tls, mountPath: /secrets/public-tls}
            - {name: model-key, mountPath: /secrets/model}
            - {name: keys, mountPath: /secrets/keys}
            {{- if $planner.identity.audience }}
            - {name: identity, mountPath: /secrets/identity}
            {{- end }}
            {{- range $index, $tenant := keys $planner.tenantSecrets | sortAlpha }}
            - {name: tenant-{{ $index }}, mountPath: /secrets/tenants/{{ $tenant }}}
            {{- end }}
            {{- if $planner.caCertificates }}
            - {name: prepared, subPath: bundle, mountPath: /etc/ssl/certs/ca-certificates.crt, readOnly: true}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ $name }}-planner}
        {{- include "steadyhand.secretVolume" (list . "tls" "tls-planner") | nindent 8 }}
        {{- include "steadyhand.secretVolume" (list . "public-tls" "tls-public") | nindent 8 }}
        {{- include "steadyhand.secretVolume" (list . "keys" "planner-keys") | nindent 8 }}
        {{- range $index, $tenant := keys $planner.tenantSecrets | sortAlpha }}
        - name: tenant-{{ $index }}
          secret: {secretName: {{ get $planner.tenantSecrets $tenant | quote }}, defaultMode: 288, optional: true}
        {{- end }}
        {{- with $planner.identity.audience }}
        - name: identity
          projected:
            defaultMode: 288
            sources: [{serviceAccountToken: {path: token, audience: {{ quote . }}}}]
        {{- end }}
        - name: model-key
          secret: {secretName: {{ include "steadyhand.modelKeySecret" . | quote }}, defaultMode: 288, optional: true}
        {{- if $planner.caCertificates }}
        - name: prepared
          emptyDir: {sizeLimit: 16Mi}
        {{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "steadyhand.metadata" (list . "planner" "planner") | nindent 2 }}
  {{- with $planner.identity.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
---
{{ include "steadyhand.publicService" (list . "planner" "{name: api, port: 7410}") }}
---
{{ include "steadyhand.disruptionBudget" (list . "planner" "planner") }}
