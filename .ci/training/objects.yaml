# The common shapes of what a cluster admits. The benchmark has other objects, so that it measures no learned request.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: billing
  namespace: argocd
  labels: {app.kubernetes.io/part-of: payments, on-call: payments}
  finalizers: [resources-finalizer.argocd.argoproj.io]
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
    argocd-image-updater.argoproj.io/image-list: app=999988887777.dkr.ecr.eu-central-1.amazonaws.com/billing:^3.1
    argocd-image-updater.argoproj.io/app.update-strategy: semver
    argocd-image-updater.argoproj.io/app.helm.image-name: image.repository
    argocd-image-updater.argoproj.io/app.helm.image-tag: image.tag
    argocd-image-updater.argoproj.io/write-back-method: git
    notifications.argoproj.io/subscribe.on-deployed.slack: payments-releases
spec:
  project: payments
  destination: {server: "https://kubernetes.default.svc", namespace: billing}
  source:
    repoURL: https://git.example.com/payments/billing.git
    targetRevision: main
    path: deploy/chart
    helm: {releaseName: billing, valueFiles: [values-eu.yaml]}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: storefront
  namespace: argocd
  labels: {team: shop}
  annotations:
    argocd.argoproj.io/manifest-generate-paths: .;../../base
    argocd-image-updater.argoproj.io/image-list: site=ghcr.io/acme/site, jobs=quay.io/acme/jobs:edge
    argocd-image-updater.argoproj.io/site.update-strategy: newest-build
    argocd-image-updater.argoproj.io/site.allow-tags: regexp:^sha-[a-f0-9]+$
    argocd-image-updater.argoproj.io/site.pull-secret: pullsecret:argocd/ghcr
    argocd-image-updater.argoproj.io/jobs.update-strategy: digest
spec:
  project: shop
  destination: {name: in-cluster, namespace: storefront}
  source:
    repoURL: git@git.example.com:shop/storefront.git
    targetRevision: main
    path: overlays/staging
    kustomize: {namePrefix: staging-}
  syncPolicy:
    automated: {}
    retry: {limit: 5, backoff: {duration: 10s, factor: 2, maxDuration: 5m}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: external-dns
  namespace: argocd
  annotations: {argocd.argoproj.io/compare-options: ServerSideDiff=true}
spec:
  project: platform
  destination: {server: "https://kubernetes.default.svc", namespace: platform-dns}
  sources:
    - repoURL: https://charts.example.com
      chart: external-dns
      targetRevision: 1.15.0
      helm:
        valueFiles: [$values/dns/values.yaml]
        parameters: [{name: txtOwnerId, value: staging}]
        values: |
          provider: {name: aws}
          serviceAccount:
            annotations:
              eks.amazonaws.com/role-arn: arn:aws:iam::999988887777:role/platform/dns
    - {repoURL: "https://git.example.com/platform/values.git", targetRevision: main, ref: values}
  ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]
  syncPolicy: {syncOptions: [ServerSideApply=true, RespectIgnoreDifferences=true]}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: queue
  namespace: argocd
spec:
  project: payments
  destination: {server: "https://kubernetes.default.svc", namespace: queue}
  source:
    repoURL: https://git.example.com/payments/queue.git
    targetRevision: main
    path: .
    plugin: {name: helmfile, env: [{name: HELMFILE_ENVIRONMENT, value: staging}]}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: search
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators: [{list: {elements: [{region: north}, {region: south}]}}]
  template:
    metadata: {name: "search-{{ .region }}"}
    spec:
      project: shop
      destination: {name: in-cluster, namespace: "search-{{ .region }}"}
      source: {repoURL: "https://git.example.com/shop/search.git", targetRevision: main, path: "{{ .region }}"}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: research
  namespace: argocd
spec:
  sourceRepos: ["https://git.example.com/research/*"]
  destinations: [{server: "https://kubernetes.default.svc", namespace: "research-*"}]
  roles: [{name: deployer, policies: ["p, proj:research:deployer, applications, *, research/*, allow"]}]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: billing
  namespace: billing
  labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/name: billing}
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::999988887777:role/billing/invoices
    eks.amazonaws.com/sts-regional-endpoints: "true"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: storefront
  namespace: storefront
  annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::999988887777:role/storefront/assets"}
