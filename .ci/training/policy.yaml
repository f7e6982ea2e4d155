apiVersion: argogate.dev/v1alpha1
kind: Policy
metadata:
  name: tenants
spec:
  use: [allowed-repositories, no-default-project, protect-argocd]
  checks:
    plugins/not-allowed:
      allow: [helmfile]
    irsa/role-not-allowed:
      allow: ["arn:aws:iam::999988887777:role/{namespace}/*"]
      grants: [{match: {projects: [platform]}, allow: ["arn:aws:iam::999988887777:role/platform/**"]}]
    allowed-repositories/url:
      allow: ["https://git.example.com/{project}/*", "git@git.example.com:{project}/*", "https://charts.example.com"]
