# HAProxy, at wss://collide.
apiVersion: v1
kind: Service
metadata:
  name: collide
spec:
  selector: {app.kubernetes.io/name: collide-balancer}
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: collide-balancer
spec:
  # Never two at once: each would have its own idea of where a world is.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: collide-balancer}
  template:
    metadata:
      labels: {app.kubernetes.io/name: collide-balancer}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        runAsGroup: 99
        fsGroup: 99
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: haproxy
          image: haproxy:2.6
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: COLLIDE_POOL_MEMBERS
              value: collide-members.$(NAMESPACE).svc.cluster.local:7421
            - {name: COLLIDE_POOL_CERTIFICATE, value: /run/secrets/tls/tls.crt}
          ports:
            - {name: https, containerPort: 8443}
            - {name: status, containerPort: 8404}
          # No limit on CPU: a throttled balancer would delay every match.
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          readinessProbe:
            httpGet: {path: /healthz, port: status}
            periodSeconds: 1
          livenessProbe:
            httpGet: {path: /healthz, port: status}
            timeoutSeconds: 3
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /usr/local/etc/haproxy, readOnly: true}
            - {name: tls, mountPath: /run/secrets/tls, readOnly: true}
      volumes:
        - name: config
          configMap: {name: collide-balancer}
        - name: tls
          secret: {secretName: collide-tls, defaultMode: 0440}
