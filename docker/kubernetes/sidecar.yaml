# A game server with collided beside it, on a Unix socket that only the pod can reach.
# The game here is the arena: put your own image in its place. Needs Kubernetes 1.29.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: arena
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: arena}
  template:
    metadata:
      labels: {app.kubernetes.io/name: arena}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # a Service named collide would set COLLIDE_ variables
      # One user for both containers, so that the game may open the socket.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        # As a sidecar it is ready before the game starts, and is stopped after the game has ended.
        - name: collided
          image: collide:0.1.0
          restartPolicy: Always
          env:
            - {name: COLLIDE_LISTEN, value: "unix:/run/collide/socket"}
            - {name: COLLIDE_SERVER, value: "unix:/run/collide/socket"} # for the probes
            - {name: COLLIDE_HTTP, value: "127.0.0.1:7421"} # the inspector, by port-forward
          # The server takes its workers and its memory limit from these.
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {cpu: "1", memory: 256Mi}
          startupProbe:
            exec: {command: [collide, health]}
            periodSeconds: 1
            failureThreshold: 30
          livenessProbe:
            exec: {command: [collide, health]}
            timeoutSeconds: 3
          securityContext: &strict
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: &socket
            - {name: socket, mountPath: /run/collide}
      containers:
        - name: game
          image: collide-arena:0.1.0
          env:
            - {name: COLLIDE_SERVER, value: "unix:/run/collide/socket"}
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 256Mi}
          readinessProbe:
            httpGet: {path: /, port: http}
          securityContext: *strict
          volumeMounts: *socket
      volumes:
        - name: socket
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
