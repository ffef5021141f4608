# No image is published: docs/deploying.md shows how to build and push the three.
image:
  # Needed. Holds steadyhand-services, steadyhand-desktop and steadyhand-postgres.
  registry: ""
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

clusterDomain: cluster.local

# A Secret with models' keys: Anthropic's as the entry "key", and "openai" and "gemini". Only planners
# mount it, at /secrets/model, and they notice when it appears or changes. Default: RELEASE-model-key.
modelKeySecret: ""

# The longest that a session may run. An executor's pod may take this long to stop, since it lets
# its session finish.
maxSessionMinutes: 120

# Whether the chart makes its keys, the database's password and the certificates. It keeps them
# by reading them back from the cluster, which `helm template` and Argo CD cannot do: with those,
# turn this off and make the Secrets yourself.
generateSecrets: true

tls:
  # Further DNS names under which callers reach the planners, recorders and gateways.
  publicNames: []
  # A change issues the chart's own certificates anew. They otherwise last for ten years.
  revision: 1
  certManager:
    # Has cert-manager issue and renew the certificates instead.
    enabled: false
    # Default: a CA for this release alone. Whoever can get a certificate from this issuer can act
    # as a planner. It must put its CA into ca.crt, as ACME issuers do not.
    issuerRef: {}

planner:
  replicas: 2
  # Merged into the configuration file (docs/operating.md): providers, models, tenants and so on.
  config: {}
  # By tenant, the name of a Secret whose entries its sessions can type (docs/secrets.md).
  tenantSecrets: {}
  # How planners prove themselves to Bedrock or Vertex without a key (docs/models.md).
  identity:
    # Of their ServiceAccount, such as eks.amazonaws.com/role-arn or iam.gke.io/gcp-service-account.
    annotations: {}
    # If given, a token for this audience is kept at /secrets/identity/token.
    audience: ""
  # Of the provider "anthropic". Default: Anthropic's own.
  modelBaseUrl: ""
  # For calls to the model API.
  proxy: {url: "", noProxy: ""}
  # PEM. Trusted for the model API, beside the public authorities.
  caCertificates: ""
  service: {type: ClusterIP, annotations: {}}
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    # Each running session holds its conversation, of up to 24 MB, a few times over.
    limits: {memory: 2Gi}
  pod: {annotations: {}, labels: {}, nodeSelector: {}, tolerations: [], affinity: {}}

recorder:
  replicas: 2
  # Each. More in all than the bundled database accepts is an error.
  databaseConnections: 16
  # A Secret whose entry "key" is the Ed25519 private key, as PEM, that signs the ledger and exports.
  # Empty: the chart makes one. Naming another rotates the key: see docs/evidence.md first.
  signingKeySecret: ""
  service: {type: ClusterIP, annotations: {}}
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}
  pod: {annotations: {}, labels: {}, nodeSelector: {}, tolerations: [], affinity: {}}

# Both APIs as HTTP and JSON, and the web console.
gateway:
  enabled: true
  # A one-time sign-in link works only at the replica that made it. Keys and cookies work at all.
  replicas: 2
  # Open at once, in each replica. A console's page holds up to two streams.
  maxStreams: 256
  maxCalls: 128
  tls:
    # Off: keys reach the gateway in plaintext, so only for a mesh or a proxy on a network that you
    # trust. It calls planners and recorders over TLS either way.
    enabled: true
    # A Secret with tls.crt and tls.key that browsers trust. Default: the APIs' own certificate.
    existingSecret: ""
  service: {type: ClusterIP, annotations: {}}
  # The controller must not buffer answers or cut off long ones: see docs/deploying.md.
  ingress:
    enabled: false
    host: ""
    className: ""
    # With a certificate for the host. Default: the controller's own.
    tlsSecret: ""
    annotations: {}
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1Gi}
  pod: {annotations: {}, labels: {}, nodeSelector: {}, tolerations: [], affinity: {}}

database:
  # A Secret whose entry "url" is postgresql://USER:PASSWORD@HOST/DATABASE. Without it, the chart
  # runs one PostgreSQL, with no replica and no backup, and the rest of this section describes that.
  # An upgrade that sets this moves no data, and is refused while that PostgreSQL exists.
  existingSecret: ""
  # Cannot be changed by an upgrade. The volume outlives an uninstall.
  storage: {size: 20Gi, className: ""}
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 2Gi}
  pod: {annotations: {}, labels: {}, nodeSelector: {}, tolerations: [], affinity: {}}

# Pools of desktops by name, each with what it changes of poolDefaults. A null removes one.
# A pool with `vnc` drives virtual machines instead, and one with `cdp` browsers that already run.
# docs/deploying.md describes both.
pools:
  default: {}
# For a session that names none.
defaultPool: default

poolDefaults:
  # The full name of an image made from steadyhand-desktop. Default: that image itself.
  image: ""
  screen: 1280x800
  scaling:
    # Off: the pool has `replicas` executors, or if that is not given, as many as your own
    # autoscaler sets.
    enabled: true
    # The pool reaches 0 only if warmSpares is 0 too.
    min: 1
    max: 4
    warmSpares: 1
    # At most 24h.
    scaleDownDelay: 60s
  # What planners take the pool to offer while none of its executors is up, such as
  # [CAPABILITY_COMPUTER]. Default: all that its kind of pool can.
  capabilities: []
  locale: C.UTF-8
  timeZone: UTC
  proxy: {url: "", noProxy: ""}
  # PEM. Trusted by the browser and the system, beside the public authorities.
  caCertificates: ""
  # For the desktop's programs, and so visible to every session.
  env: {}
  # A folder, in the image or in a mount, that is copied into each session's home.
  homeTemplate: ""
  # Such as {path: /forms, volume: {configMap: {name: forms}}}, with an optional subPath. A mount is
  # read-only unless `access` is `shared` (never emptied) or `wiped` (emptied between sessions; only
  # for an emptyDir or an ephemeral volume).
  mounts: []
  # NetworkPolicy egress rules. With none, a desktop reaches nothing; with any, also DNS.
  egress: []
  # Chromium's own sandbox needs user namespaces, which the usual seccomp profile forbids.
  browserSandbox: false
  # Such as gvisor or kata.
  runtimeClassName: ""
  # /dev/shm counts as memory. A pod that fills its home or /tmp beyond diskSize is evicted.
  shmSize: 512Mi
  diskSize: 4Gi
  # Of the desktop's container.
  resources:
    requests: {cpu: 250m, memory: 1Gi}
    limits: {memory: 3Gi}
  executorResources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1Gi}
  pod: {annotations: {}, labels: {}, nodeSelector: {}, tolerations: [], affinity: {}}

# These work only if the cluster's network plugin enforces NetworkPolicy.
networkPolicy:
  enabled: true
  # The peers that may reach the public APIs and the gateway, such as an Ingress controller.
  # Default: all.
  callers: []
  # The peers that may read metrics. Default: the pods of every namespace.
  scrapers: [{namespaceSelector: {}}]
  # Where desktops with egress rules may ask for names.
  dns:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}

monitoring:
  # These two need the Prometheus Operator. `labels` are what your Prometheus selects by.
  serviceMonitor: {enabled: false, interval: 30s, labels: {}}
  alerts: {enabled: false, labels: {}}
  # A ConfigMap for Grafana's sidecar.
  dashboard: {enabled: false, labels: {grafana_dashboard: "1"}}

# `helm test`. It adds a model named stand-in, which answers only while the test runs.
test:
  enabled: true
