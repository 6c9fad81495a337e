apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: web
          image: topichound
          args: [serve, --host, 0.0.0.0, --port, "8000", --workers, "0"]
          env:
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: topichound, key: REDIS_PASSWORD}}
            - name: MONGO_PASSWORD
              valueFrom: {secretKeyRef: {name: topichound, key: MONGO_PASSWORD}}
            - name: TOPICHOUND_REDIS_URL
              value: redis://:$(REDIS_PASSWORD)@redis
            - name: TOPICHOUND_MONGO_URL
              value: mongodb://topichound:$(MONGO_PASSWORD)@mongo/topichound?authSource=admin
            - name: TOPICHOUND_TOKEN
              valueFrom: {secretKeyRef: {name: topichound, key: TOPICHOUND_TOKEN}}
          ports: [{name: http, containerPort: 8000}]
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {}}]
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: {app: web}
  ports: [{port: 8000}]
