apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: conventions
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [argoproj.io], apiVersions: [v1alpha1], operations: [CREATE, UPDATE], resources: [applications]}
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [serviceaccounts]}
  variables:
    - {name: notes, expression: "object.metadata.?annotations.orValue({})"}
    - name: sources
      expression: >-
        !has(object.spec) ? [] : has(object.spec.source) ? [object.spec.source] : object.spec.sources
    - name: subscriptions
      expression: variables.notes.filter(key, key.startsWith('notifications.') && !key.endsWith('.email'))
  validations:
    - expression: object.metadata.name.matches('^[a-z][a-z0-9-]{2,40}$')
    - expression: variables.sources.all(it, it.repoURL.contains('.example.com') && it.targetRevision != 'HEAD')
    - expression: "!variables.sources.exists(it, has(it.plugin) && !(it.plugin.name in ['helmfile', 'tanka']))"
    - expression: variables.subscriptions.all(key, size(variables.notes[key].split(';')) <= 3)
    - expression: >-
        variables.notes.map(key, key.split('/')[0].trim()).all(domain, domain.endsWith('.io') || domain.endsWith('.com'))
    - expression: >-
        !('eks.amazonaws.com/role-arn' in variables.notes) ||
        variables.notes['eks.amazonaws.com/role-arn'].split(':')[4] == '999988887777'
    - expression: "variables.notes[?'example.com/frozen'].orValue('false') == 'false'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: conventions
spec:
  policyName: conventions
  validationActions: [Deny]
