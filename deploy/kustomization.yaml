# Without Helm: name your images below, then deploy/make-secrets.sh and kubectl apply -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# The manifests hold this name in addresses too, so it cannot be changed here.
namespace: steadyhand
resources: [namespace.yaml, manifests.yaml]

images:
  - {name: registry.example.com/steadyhand-services, newName: registry.example.com/steadyhand-services, newTag: 0.1.0}
  - {name: registry.example.com/steadyhand-desktop, newName: registry.example.com/steadyhand-desktop, newTag: 0.1.0}
  - {name: registry.example.com/steadyhand-postgres, newName: registry.example.com/steadyhand-postgres, newTag: 0.1.0}

generatorOptions: {disableNameSuffixHash: true}
secretGenerator:
  - {name: steadyhand-admin-key, files: [secrets/admin/key]}
  - {name: steadyhand-model-key, files: [secrets/model/key]}
  - {name: steadyhand-planner-keys, files: [secrets/planner/sealing, secrets/planner/webhook]}
  - {name: steadyhand-signing-key, files: [secrets/signing/key]}
  - {name: steadyhand-database, files: [secrets/database/password, secrets/database/url]}
  - name: steadyhand-tls-planner
    files: [secrets/ca.crt, secrets/tls-planner/tls.crt, secrets/tls-planner/tls.key]
  - name: steadyhand-tls-recorder
    files: [secrets/ca.crt, secrets/tls-recorder/tls.crt, secrets/tls-recorder/tls.key]
  - name: steadyhand-tls-executor
    files: [secrets/ca.crt, secrets/tls-executor/tls.crt, secrets/tls-executor/tls.key]
  - name: steadyhand-tls-public
    files: [secrets/ca.crt, secrets/tls-public/tls.crt, secrets/tls-public/tls.key]
