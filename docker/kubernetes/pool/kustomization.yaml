# A pool of servers behind HAProxy. It needs two secrets; see docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - members.yaml
  - balancer.yaml
configMapGenerator:
  - name: collide-balancer
    files: [haproxy.cfg]
images:
  - name: collide
    newName: collide # where you pushed the image
    newTag: 0.1.0
