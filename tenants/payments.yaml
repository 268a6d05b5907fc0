# yaml-language-server: $schema=../schema/tenants.schema.json
tenants:
  payments:
    access:
      admin: [group:payments-leads]
      edit: [serviceAccount:ci/deployer]
      view: [user:dev-b]
    labels: { cost-center: "4711" }
    budget: { requests.cpu: 16 }
