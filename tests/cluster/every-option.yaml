# Turns on whatever the defaults leave off. Linted, and offered to the API server, but never run.
image: {registry: registry.example.com, tag: "1.0", pullSecrets: [registry]}
modelKeySecret: anthropic
tls:
  publicNames: [steadyhand.example.com]
  certManager: {enabled: true}
planner:
  config:
    default_tenant: {max_running: 20}
    policy: {block_closing_windows: true}
    webhooks: {allowed_hosts: [erp.example.com]}
    providers: [{name: bedrock, region: eu-central-1, credentials: aws_web_identity}]
  identity: {annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::123456789012:role/planner"}, audience: sts.amazonaws.com}
  tenantSecrets: {payroll: payroll-logins}
  modelBaseUrl: https://models.example.com
  proxy: {url: "http://proxy:3128", noProxy: .example.com}
  caCertificates: &authority |
    -----BEGIN CERTIFICATE-----
    AAAA
    -----END CERTIFICATE-----
  service: {type: LoadBalancer, annotations: {example.com/internal: "true"}}
  pod: {labels: {team: a}, annotations: {example.com/note: b}, priorityClassName: high}
gateway:
  tls: {existingSecret: console-tls}
  ingress:
    enabled: true
    host: console.example.com
    className: nginx
    tlsSecret: console-tls
    annotations: {nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"}
recorder: {signingKeySecret: signing-key-2}
database: {existingSecret: postgres}
defaultPool: ledger
pools:
  ledger:
    scaling: {enabled: false}
    replicas: 3
    runtimeClassName: gvisor
    browserSandbox: true
    proxy: {url: "http://proxy:3128"}
    caCertificates: *authority
    mounts:
      - {path: /outbox, access: shared, subPath: ledger, volume: {persistentVolumeClaim: {claimName: outbox}}}
    egress:
      - {to: [{ipBlock: {cidr: 192.0.2.0/24}}], ports: [{port: 443}]}
    pod:
      nodeSelector: {desktops: "true"}
      tolerations: [{key: desktops, operator: Exists}]
  windows:
    vnc:
      passwordSecret: vnc-password
      caSecret: vnc-ca
      certificateSecret: vnc-client
      resetCommand: |
        virsh snapshot-revert "$STEADYHAND_MACHINE" clean
        echo "reverted at $(date)"
      resetSecret: libvirt-client
      resetTimeout: 10m
      reconnectTimeout: 1m
      keyInterval: 20ms
      spareKeys: 10
      clipboard: false
      image: registry.example.com/steadyhand-virsh:1.0
      machines:
        - {name: win-1, address: "192.0.2.7:5901"}
        - name: win-2
          address: vms.example.com:5902
          peers: [{ipBlock: {cidr: 192.0.2.0/24}}]
          passwordSecret: win-2-password
          caSecret: win-2-ca
          resetCommand: virsh reset win-2
    egress:
      - {to: [{ipBlock: {cidr: 192.0.2.0/24}}], ports: [{port: 16514}]}
  kubevirt:
    capabilities: [CAPABILITY_COMPUTER]
    vnc:
      serviceAccountName: vm-driver
      sidecars:
        - {name: proxy, args: [virtctl, vnc, $(STEADYHAND_MACHINE), --proxy-only, --port=5900]}
      machines:
        - {name: vm-1, address: "127.0.0.1:5900"}
        - {name: vm-2, address: "127.0.0.1:5900"}
  browsers:
    cdp:
      endpoints:
        - {name: one, url: "http://192.0.2.9:9222", executors: 2}
        - {name: two, url: "wss://browsers.example.com/devtools"}
networkPolicy:
  callers: [{namespaceSelector: {matchLabels: {team: a}}}]
monitoring:
  serviceMonitor: {enabled: true, labels: {release: prometheus}}
  alerts: {enabled: true, labels: {release: prometheus}}
  dashboard: {enabled: true}
