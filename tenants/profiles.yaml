# yaml-language-server: $schema=../schema/tenants.schema.json
# Shared by every environment.
profiles:
  small:
    quota: { requests.cpu: 4, requests.memory: 8Gi, pods: 20 }
    limits:
      default: { cpu: 500m, memory: 512Mi }
      defaultRequest: { cpu: 100m, memory: 128Mi }
    podSecurity: restricted
    network: { ingress: tenant }
  large:
    quota: { requests.cpu: 12, requests.memory: 32Gi, pods: 100 }
    limits:
      default: { cpu: 1, memory: 1Gi }
      defaultRequest: { cpu: 250m, memory: 256Mi }
    podSecurity: { enforce: baseline, warn: restricted }
    network: { ingress: tenant, allowFrom: [ingress-nginx] }
