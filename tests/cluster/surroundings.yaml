# What a cluster would have around the chart: namespaces, storage, a caller, a model API and a site.
apiVersion: v1
kind: Namespace
metadata:
  name: work
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: Namespace
metadata: {name: callers}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: first}
spec:
  capacity: {storage: 20Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /var/lib/volumes/first}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: second}
spec:
  capacity: {storage: 20Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /var/lib/volumes/second}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: caller, namespace: callers}
---
apiVersion: v1
kind: Pod
metadata:
  name: caller
  namespace: callers
  labels: {app: caller}
  annotations: {kubectl.kubernetes.io/default-container: model}
spec:
  serviceAccountName: caller
  containers:
    - name: model
      image: localhost/caller:test
      args: [steadyhand-stand-in-model, --script=/files/script.yaml, "--listen=0.0.0.0:8089", --api-key=the-model-key]
      # Without a request, the callers' programs would starve on a busy node.
      resources: {requests: {cpu: 250m}}
      volumeMounts: [{name: files, mountPath: /files}]
    - name: site
      image: localhost/caller:test
      args: [openssl, s_server, -accept, "8443", -WWW, -cert, site.crt, -key, site.key]
      workingDir: /files
      volumeMounts: [{name: files, mountPath: /files}]
  volumes:
    - name: files
      configMap: {name: files}
---
apiVersion: v1
kind: Service
metadata: {name: outside, namespace: callers}
spec:
  selector: {app: caller}
  ports:
    - {name: model, port: 8089}
    - {name: site, port: 8443}
