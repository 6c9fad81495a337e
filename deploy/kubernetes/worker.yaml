apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  replicas: 4
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9410"
    spec:
      # On SIGTERM a worker stores the pages under way and hands back its leases, within 20 s.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: topichound
          args: [worker, --metrics-port, "9410", --metrics-host, 0.0.0.0]
          env:
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: topichound, key: REDIS_PASSWORD}}
            - name: MONGO_PASSWORD
              valueFrom: {secretKeyRef: {name: topichound, key: MONGO_PASSWORD}}
            - name: TOPICHOUND_REDIS_URL
              value: redis://:$(REDIS_PASSWORD)@redis
            - name: TOPICHOUND_MONGO_URL
              value: mongodb://topichound:$(MONGO_PASSWORD)@mongo/topichound?authSource=admin
          ports: [{name: metrics, containerPort: 9410}]
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 30
          # A database outage fails only readiness: a worker waits it out, and holds pages to store.
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {}}]
