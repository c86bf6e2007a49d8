# The servers. Each has a name of its own, collide-0.collide-members and so on, for the clients that
# speak to one member directly.
apiVersion: v1
kind: Service
metadata:
  name: collide-members
spec:
  clusterIP: None
  # The balancer's health checks alone decide when a member's worlds move.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: collide}
  ports:
    - {name: frames, port: 7420}
    - {name: http, port: 7421}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: collide
spec:
  serviceName: collide-members
  replicas: 3 # haproxy.cfg has room for 32
  podManagementPolicy: Parallel
  minReadySeconds: 15 # time for the balancer to find a member before the next one is replaced
  selector:
    matchLabels: {app.kubernetes.io/name: collide}
  template:
    metadata:
      labels: {app.kubernetes.io/name: collide}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # a Service named collide would set COLLIDE_ variables
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: collide}
      containers:
        - name: collided
          image: collide
          env:
            - {name: COLLIDE_TOKEN_FILE, value: /run/secrets/collide/token}
          ports:
            - {name: frames, containerPort: 7420}
            - {name: http, containerPort: 7421}
          # The server takes its workers and its memory limit from these.
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tokens, mountPath: /run/secrets/collide, readOnly: true}
      volumes:
        - name: tokens
          secret: {secretName: collide-tokens, defaultMode: 0440}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: collide
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: collide}
