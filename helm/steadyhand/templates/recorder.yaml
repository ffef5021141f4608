{{- $name := include "steadyhand.name" . }}
{{- $recorder := .Values.recorder }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "steadyhand.metadata" (list . "recorder" "recorder") | nindent 2 }}
spec:
  replicas: {{ $recorder.replicas }}
  # As long as the pause before SIGTERM, so that only one old pod at a time still holds connections.
  minReadySeconds: 5
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "steadyhand.selector" (list . "recorder") | nindent 6 }}
  template:
    {{- include "steadyhand.podStart" (dict "root" . "component" "recorder" "pod" $recorder.pod "user" 10001 "spread" true) | nindent 4 }}
      containers:
        - name: recorder
          {{- include "steadyhand.container" (dict "root" . "resources" $recorder.resources) | nindent 10 }}
          args:
            - steadyhand-recorder
            - --listen=0.0.0.0:7402
            - --journal-listen=0.0.0.0:7403
            - --database-url-file=/secrets/database/url
            - --database-connections={{ $recorder.databaseConnections }}
            - --bootstrap-key-file=/secrets/admin/key
            - --signing-key-file=/secrets/signing/key
            - --public-tls-dir=/secrets/public-tls
            {{- include "steadyhand.serviceFlags" . | nindent 12 }}
          ports:
            - {name: api, containerPort: 7402}
            - {name: journal, containerPort: 7403}
            - {name: metrics, containerPort: 7491}
          {{- include "steadyhand.probes" . | nindent 10 }}
          {{- include "steadyhand.stopLate" . | nindent 10 }}
          volumeMounts:
            - {name: tls, mountPath: /secrets/tls}
            - {name: public-tls, mountPath: /secrets/public-tls}
            - {name: admin-key, mountPath: /secrets/admin}
            - {name: signing-key, mountPath: /secrets/signing}
            - {name: database, mountPath: /secrets/database}
      volumes:
        {{- include "steadyhand.secretVolume" (list . "tls" "tls-recorder") | nindent 8 }}
        {{- include "steadyhand.secretVolume" (list . "public-tls" "tls-public") | nindent 8 }}
        {{- include "steadyhand.secretVolume" (list . "admin-key" "admin-key") | nindent 8 }}
        - name: signing-key
          secret: {secretName: {{ include "steadyhand.signingKeySecret" . | quote }}, defaultMode: 288}
        - name: database
          secret: {secretName: {{ .Values.database.existingSecret | default (print $name "-database") | quote }}, defaultMode: 288}
---
{{ include "steadyhand.publicService" (list . "recorder" "{name: api, port: 7402}") }}
---
# Not headless: during an upgrade, a DNS cache could hold nothing but pods that are gone.
apiVersion: v1
kind: Service
metadata:
  {{- include "steadyhand.metadata" (list . "journal" "recorder") | nindent 2 }}
spec:
  selector:
    {{- include "steadyhand.selector" (list . "recorder") | nindent 4 }}
  ports:
    - {name: journal, port: 7403}
---
{{ include "steadyhand.disruptionBudget" (list . "recorder" "recorder") }}
