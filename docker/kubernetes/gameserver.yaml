# sidecar.yaml as an Agones GameServer. Put in your own game, which must call the Agones SDK.
# The same `spec` serves as the template of a Fleet.
apiVersion: agones.dev/v1
kind: GameServer
metadata:
  generateName: game-
spec:
  container: game
  ports:
    - {name: default, portPolicy: Dynamic, containerPort: 7654, protocol: UDP}
  health: {initialDelaySeconds: 10, periodSeconds: 5, failureThreshold: 3}
  template:
    spec:
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        # Agones does not restart a pod's containers, but Kubernetes restarts this one.
        - name: collided
          image: collide:0.1.0
          restartPolicy: Always
          env:
            - {name: COLLIDE_LISTEN, value: "unix:/run/collide/socket"}
            - {name: COLLIDE_SERVER, value: "unix:/run/collide/socket"}
            - {name: COLLIDE_HTTP, value: "off"}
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
          volumeMounts:
            - &socket {name: socket, mountPath: /run/collide}
            # The SDK's container needs the service account's token, so the pod cannot do without
            # it. Agones hides it only from the game, and this hides it from collided.
            - name: no-service-account
              mountPath: /var/run/secrets/kubernetes.io/serviceaccount
              readOnly: true
      containers:
        - name: game
          image: your-game-server
          env:
            - {name: COLLIDE_SERVER, value: "unix:/run/collide/socket"}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 256Mi}
          securityContext: *strict
          volumeMounts: [*socket]
      volumes:
        - name: socket
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        - name: no-service-account
          emptyDir: {}
