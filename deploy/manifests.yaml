# Rendered from the chart: deploy/render-manifests.sh >deploy/manifests.yaml
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: steadyhand-planner
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: planner
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: steadyhand
      app.kubernetes.io/instance: "steadyhand"
      app.kubernetes.io/component: planner
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7410}]
    - ports: [{port: 7411}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: steadyhand
              app.kubernetes.io/instance: "steadyhand"
              app.kubernetes.io/component: planner
    - ports: [{port: 7491}]
      from: [{"namespaceSelector":{}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: steadyhand-recorder
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: recorder
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: steadyhand
      app.kubernetes.io/instance: "steadyhand"
      app.kubernetes.io/component: recorder
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7402}]
    - ports: [{port: 7403}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: steadyhand
              app.kubernetes.io/instance: "steadyhand"
              app.kubernetes.io/component: planner
    - ports: [{port: 7491}]
      from: [{"namespaceSelector":{}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: steadyhand-gateway
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: gateway
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: steadyhand
      app.kubernetes.io/instance: "steadyhand"
      app.kubernetes.io/component: gateway
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7480}]
    - ports: [{port: 7491}]
      from: [{"namespaceSelector":{}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: steadyhand-pool-default
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: executor
    steadyhand/pool: "default"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: steadyhand
      app.kubernetes.io/instance: "steadyhand"
      app.kubernetes.io/component: executor
      steadyhand/pool: "default"
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 7420}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: steadyhand
              app.kubernetes.io/instance: "steadyhand"
              app.kubernetes.io/component: planner
    - ports: [{port: 7491}]
      from: [{"namespaceSelector":{}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: steadyhand-database
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: database
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: steadyhand
      app.kubernetes.io/instance: "steadyhand"
      app.kubernetes.io/component: database
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 5432}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: steadyhand
              app.kubernetes.io/instance: "steadyhand"
              app.kubernetes.io/component: recorder
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: steadyhand-gateway
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: gateway
spec:
  maxUnavailable: 25%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: steadyhand
      app.kubernetes.io/instance: "steadyhand"
      app.kubernetes.io/component: gateway
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: steadyhand-planner
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: planner
spec:
  maxUnavailable: 25%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: steadyhand
      app.kubernetes.io/instance: "steadyhand"
      app.kubernetes.io/component: planner
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: steadyhand-pool-default
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: executor
    steadyhand/pool: "default"
spec:
  maxUnavailable: 25%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: steadyhand
      app.kubernetes.io/instance: "steadyhand"
      app.kubernetes.io/component: executor
      steadyhand/pool: "default"
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: steadyhand-recorder
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: recorder
spec:
  maxUnavailable: 25%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: steadyhand
      app.kubernetes.io/instance: "steadyhand"
      app.kubernetes.io/component: recorder
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: steadyhand-planner
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: planner
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: steadyhand-planner
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: planner
data:
  planner.yaml: |
    max_session_duration: 120m
    pools:
    - capabilities:
      - CAPABILITY_COMPUTER
      - CAPABILITY_PROGRAMS
      - CAPABILITY_FILES
      - CAPABILITY_BROWSER
      - CAPABILITY_WORDS
      - CAPABILITY_CLIPBOARD
      - CAPABILITY_WINDOWS
      executors:
      - steadyhand-pool-default.steadyhand.svc.cluster.local.:7420
      name: default
      scaling:
        deployment: steadyhand-pool-default
        max: 4
        min: 1
        scale_down_delay: 60s
        warm_spares: 1
    secrets:
      folder: /secrets/tenants
      sealing_key_file: /secrets/keys/sealing
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: steadyhand-scaler
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: planner
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [steadyhand-scaler]
    verbs: [get, update]
  - apiGroups: [apps]
    resources: [deployments/scale]
    resourceNames: ["steadyhand-pool-default"]
    verbs: [get, patch]
  # To mark the idle ones, which then go first.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: steadyhand-scaler
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: planner
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: steadyhand-scaler}
subjects:
  - {kind: ServiceAccount, name: steadyhand-planner, namespace: "steadyhand"}
---
apiVersion: v1
kind: Service
metadata:
  name: steadyhand-database
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: database
spec:
  selector:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: database
  ports:
    - {name: postgres, port: 5432}
---
apiVersion: v1
kind: Service
metadata:
  name: steadyhand-gateway
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: gateway
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: gateway
  ports:
    - {name: https, appProtocol: https, port: 7480}
---
apiVersion: v1
kind: Service
metadata:
  name: steadyhand-planner
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: planner
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: planner
  ports:
    - {name: api, port: 7410}
---
apiVersion: v1
kind: Service
metadata:
  name: steadyhand-pool-default
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: executor
    steadyhand/pool: "default"
spec:
  clusterIP: None
  # Planners ask each executor how it is, and must go on seeing one that drains.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: executor
    steadyhand/pool: "default"
  ports:
    - {name: executor, port: 7420}
---
apiVersion: v1
kind: Service
metadata:
  name: steadyhand-recorder
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: recorder
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: recorder
  ports:
    - {name: api, port: 7402}
---
# Not headless: during an upgrade, a DNS cache could hold nothing but pods that are gone.
apiVersion: v1
kind: Service
metadata:
  name: steadyhand-journal
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: recorder
spec:
  selector:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: recorder
  ports:
    - {name: journal, port: 7403}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: steadyhand-gateway
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: gateway
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: steadyhand
      app.kubernetes.io/instance: "steadyhand"
      app.kubernetes.io/component: gateway
  template:
    metadata:
      labels:
        app.kubernetes.io/component: gateway
        app.kubernetes.io/instance: steadyhand
        app.kubernetes.io/name: steadyhand
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/component: gateway
              app.kubernetes.io/instance: steadyhand
              app.kubernetes.io/name: steadyhand
      containers:
        - name: gateway
          image: "registry.example.com/steadyhand-services:0.1.0"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 50m
              memory: 128Mi
          args:
            - steadyhand-gateway
            - --listen=0.0.0.0:7480
            - --planner=steadyhand-planner.steadyhand.svc.cluster.local:7410
            - --recorder=steadyhand-recorder.steadyhand.svc.cluster.local:7402
            - --tls-dir=/secrets/authority
            - --public-tls-dir=/secrets/public-tls
            - --max-streams=256
            - --max-calls=128
            - --metrics-listen=0.0.0.0:7491
          ports:
            - {name: https, containerPort: 7480}
            - {name: metrics, containerPort: 7491}
          readinessProbe:
            httpGet: {path: /healthz, port: 7480, scheme: HTTPS}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: 7480, scheme: HTTPS}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          volumeMounts:
            - {name: authority, mountPath: /secrets/authority}
            - {name: public-tls, mountPath: /secrets/public-tls}
      volumes:
        - name: authority
          secret:
            secretName: steadyhand-tls-public
            items: [{key: ca.crt, path: ca.crt}]
        - name: public-tls
          secret: {secretName: "steadyhand-tls-public", defaultMode: 288}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: steadyhand-planner
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: planner
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: steadyhand
      app.kubernetes.io/instance: "steadyhand"
      app.kubernetes.io/component: planner
  template:
    metadata:
      labels:
        app.kubernetes.io/component: planner
        app.kubernetes.io/instance: steadyhand
        app.kubernetes.io/name: steadyhand
      annotations:
        checksum/config: 183e4ac3283fd570821c40665aee45b498d8cf99d3a42c34d866a28f5b810b84
    spec:
      automountServiceAccountToken: true
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/component: planner
              app.kubernetes.io/instance: steadyhand
              app.kubernetes.io/name: steadyhand
      serviceAccountName: steadyhand-planner
      containers:
        - name: planner
          image: "registry.example.com/steadyhand-services:0.1.0"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            limits:
              memory: 2Gi
            requests:
              cpu: 100m
              memory: 256Mi
          args:
            - steadyhand-planner
            - --config=/config/planner.yaml
            - --listen=0.0.0.0:7410
            - --relay-listen=0.0.0.0:7411
            - --relay-address=$(POD_IP):7411
            - --journal=steadyhand-journal.steadyhand.svc.cluster.local.:7403
            - --public-tls-dir=/secrets/public-tls
            - --tls-dir=/secrets/tls
            - --health-listen=0.0.0.0:7490
            - --metrics-listen=0.0.0.0:7491
            - --scaler-lease=steadyhand-scaler
          env:
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: ANTHROPIC_API_KEY_FILE, value: /secrets/model/key}
            - {name: OPENAI_API_KEY_FILE, value: /secrets/model/openai}
            - {name: GEMINI_API_KEY_FILE, value: /secrets/model/gemini}
          ports:
            - {name: api, containerPort: 7410}
            - {name: relay, containerPort: 7411}
            - {name: metrics, containerPort: 7491}
          readinessProbe:
            grpc: {port: 7490}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            grpc: {port: 7490, service: liveness}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          volumeMounts:
            - {name: config, mountPath: /config}
            - {name: tls, mountPath: /secrets/tls}
            - {name: public-tls, mountPath: /secrets/public-tls}
            - {name: model-key, mountPath: /secrets/model}
            - {name: keys, mountPath: /secrets/keys}
      volumes:
        - name: config
          configMap: {name: steadyhand-planner}
        - name: tls
          secret: {secretName: steadyhand-tls-planner, defaultMode: 288}
        - name: public-tls
          secret: {secretName: steadyhand-tls-public, defaultMode: 288}
        - name: keys
          secret: {secretName: steadyhand-planner-keys, defaultMode: 288}
        - name: model-key
          secret: {secretName: "steadyhand-model-key", defaultMode: 288, optional: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: steadyhand-pool-default
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: executor
    steadyhand/pool: "default"
spec:
  strategy:
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}
  selector:
    matchLabels:
      app.kubernetes.io/name: steadyhand
      app.kubernetes.io/instance: "steadyhand"
      app.kubernetes.io/component: executor
      steadyhand/pool: "default"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: executor
        app.kubernetes.io/instance: steadyhand
        app.kubernetes.io/name: steadyhand
        steadyhand/pool: default
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10002
        runAsGroup: 10002
        fsGroup: 10002
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      terminationGracePeriodSeconds: 7560
      containers:
        - name: executor
          image: "registry.example.com/steadyhand-services:0.1.0"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            runAsUser: 10001
            runAsGroup: 10001
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 50m
              memory: 128Mi
          args:
            - steadyhand-executor
            - --listen=0.0.0.0:7420
            - --host-socket=/run/steadyhand/host.sock
            - --max-lease=125m
            - --tls-dir=/secrets/tls
            - --health-listen=0.0.0.0:7490
            - --metrics-listen=0.0.0.0:7491
          ports:
            - {name: executor, containerPort: 7420}
            - {name: metrics, containerPort: 7491}
          readinessProbe:
            grpc: {port: 7490}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            grpc: {port: 7490, service: liveness}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          volumeMounts:
            - {name: channel, mountPath: /run/steadyhand}
            - {name: tls, mountPath: /secrets/tls}
        # Another user, with no Secret. Whatever it can write is emptied between sessions.
        - name: desktop
          image: "registry.example.com/steadyhand-desktop:0.1.0"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            limits:
              memory: 3Gi
            requests:
              cpu: 250m
              memory: 1Gi
          args:
            - --connect=/run/steadyhand/host.sock
            - --screen=1280x800
            - --dir=/home
            - --wipe=/home
            - --wipe=/tmp
            - --wipe=/var/tmp
            - --wipe=/dev/shm
            - --wipe=/dev/mqueue
            - --no-browser-sandbox
          env:
            - {name: LANG, value: "C.UTF-8"}
            - {name: TZ, value: "UTC"}
          # At its usual place, one session could leave something in this file for the next.
          terminationMessagePath: /root/termination-log
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: channel, mountPath: /run/steadyhand, readOnly: true}
            - {name: disk, subPath: home, mountPath: /home}
            - {name: disk, subPath: tmp, mountPath: /tmp}
            - {name: disk, subPath: var-tmp, mountPath: /var/tmp}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - name: tls
          secret: {secretName: steadyhand-tls-executor, defaultMode: 288}
        - name: channel
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        - name: disk
          emptyDir: {sizeLimit: 4Gi}
        - name: shm
          emptyDir: {medium: Memory, sizeLimit: 512Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: steadyhand-recorder
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: recorder
spec:
  replicas: 2
  # As long as the pause before SIGTERM, so that only one old pod at a time still holds connections.
  minReadySeconds: 5
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: steadyhand
      app.kubernetes.io/instance: "steadyhand"
      app.kubernetes.io/component: recorder
  template:
    metadata:
      labels:
        app.kubernetes.io/component: recorder
        app.kubernetes.io/instance: steadyhand
        app.kubernetes.io/name: steadyhand
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/component: recorder
              app.kubernetes.io/instance: steadyhand
              app.kubernetes.io/name: steadyhand
      containers:
        - name: recorder
          image: "registry.example.com/steadyhand-services:0.1.0"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 128Mi
          args:
            - steadyhand-recorder
            - --listen=0.0.0.0:7402
            - --journal-listen=0.0.0.0:7403
            - --database-url-file=/secrets/database/url
            - --database-connections=16
            - --bootstrap-key-file=/secrets/admin/key
            - --signing-key-file=/secrets/signing/key
            - --public-tls-dir=/secrets/public-tls
            - --tls-dir=/secrets/tls
            - --health-listen=0.0.0.0:7490
            - --metrics-listen=0.0.0.0:7491
          ports:
            - {name: api, containerPort: 7402}
            - {name: journal, containerPort: 7403}
            - {name: metrics, containerPort: 7491}
          readinessProbe:
            grpc: {port: 7490}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            grpc: {port: 7490, service: liveness}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          volumeMounts:
            - {name: tls, mountPath: /secrets/tls}
            - {name: public-tls, mountPath: /secrets/public-tls}
            - {name: admin-key, mountPath: /secrets/admin}
            - {name: signing-key, mountPath: /secrets/signing}
            - {name: database, mountPath: /secrets/database}
      volumes:
        - name: tls
          secret: {secretName: steadyhand-tls-recorder, defaultMode: 288}
        - name: public-tls
          secret: {secretName: steadyhand-tls-public, defaultMode: 288}
        - name: admin-key
          secret: {secretName: steadyhand-admin-key, defaultMode: 288}
        - name: signing-key
          secret: {secretName: "steadyhand-signing-key", defaultMode: 288}
        - name: database
          secret: {secretName: "steadyhand-database", defaultMode: 288}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: steadyhand-database
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: database
spec:
  serviceName: steadyhand-database
  replicas: 1
  # Lets an upgrade replace a pod that never became ready.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: steadyhand
      app.kubernetes.io/instance: "steadyhand"
      app.kubernetes.io/component: database
  template:
    metadata:
      labels:
        app.kubernetes.io/component: database
        app.kubernetes.io/instance: steadyhand
        app.kubernetes.io/name: steadyhand
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10003
        runAsGroup: 10003
        fsGroup: 10003
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      terminationGracePeriodSeconds: 120
      containers:
        - name: postgres
          image: "registry.example.com/steadyhand-postgres:0.1.0"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            limits:
              memory: 2Gi
            requests:
              cpu: 100m
              memory: 512Mi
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
        - name: database
          secret: {secretName: steadyhand-database, defaultMode: 288}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
# Made here, because a Role cannot limit the right to create a Lease to one name.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: steadyhand-scaler
  namespace: "steadyhand"
  labels:
    app.kubernetes.io/name: steadyhand
    app.kubernetes.io/instance: "steadyhand"
    app.kubernetes.io/component: planner
