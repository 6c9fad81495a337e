# ../make-secrets, name your image below, then: kubectl apply -k .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: topichound
resources: [namespace.yaml, databases.yaml, worker.yaml, web.yaml]
images:
  - name: topichound
    newName: topichound
    newTag: "0.1.0"
secretGenerator:
  - name: topichound
    envs: [.env]
