{{- $name := include "steadyhand.name" . }}
{{- $database := .Values.database }}
{{- if not $database.existingSecret }}
{{- /* One more connection listens, an upgrade adds a pod while one stops, and the server keeps 3 of its 200. */}}
{{- $connections := mul (add .Values.recorder.replicas 2) (add1 .Values.recorder.databaseConnections) }}
{{- if gt $connections 197 }}
{{- fail (printf "During an upgrade the recorders would open %d connections, and the bundled database takes 197. Lower recorder.replicas or recorder.databaseConnections." $connections) }}
{{- end }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "steadyhand.metadata" (list . "database" "database") | nindent 2 }}
spec:
  serviceName: {{ $name }}-database
  replicas: 1
  # Lets an upgrade replace a pod that never became ready.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "steadyhand.selector" (list . "database") | nindent 6 }}
  template:
    {{- include "steadyhand.podStart" (dict "root" . "component" "database" "pod" $database.pod "user" 10003) | nindent 4 }}
      terminationGracePeriodSeconds: 120
      containers:
        - name: postgres
          {{- include "steadyhand.container" (dict "root" . "resources" $database.resources "image" (include "steadyhand.image" (list . "postgres"))) | nindent 10 }}
          args: [-c, max_connections=200]
          env:
            - {name: PASSWORD_FILE, value: /secrets/database/password}
          ports:
            - {name: postgres, containerPort: 5432}
          readinessProbe:
            exec:
              command: [pg_isready, --quiet, --host=/tmp, --dbname=postgres]
            periodSeconds: 2
            timeoutSeconds: 5
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
            - {name: database, mountPath: /secrets/database}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
        - name: shm
          emptyDir: {medium: Memory, sizeLimit: 256Mi}
        {{- include "steadyhand.secretVolume" (list . "database" "database") | nindent 8 }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $database.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ $database.storage.size }}}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "steadyhand.metadata" (list . "database" "database") | nindent 2 }}
spec:
  selector:
    {{- include "steadyhand.selector" (list . "database") | nindent 4 }}
  ports:
    - {name: postgres, port: 5432}
{{- else if lookup "apps/v1" "StatefulSet" .Release.Namespace (print $name "-database") }}
{{- fail (printf `database.existingSecret is set, but this release has its bundled PostgreSQL, and an upgrade moves no data: the new database would know no session, API key, request id or business key.
To go on, copy the data (docs/deploying.md), run this, and upgrade again. The old volume stays.

  kubectl -n %s delete statefulset %s-database` .Release.Namespace $name) }}
{{- end }}
