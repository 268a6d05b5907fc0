# The identity of review environments. A cluster admin applies this once.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tenancy-review
  namespace: ci
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tenancy-review
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: self-provisioner
subjects:
  - kind: ServiceAccount
    name: tenancy-review
    namespace: ci
