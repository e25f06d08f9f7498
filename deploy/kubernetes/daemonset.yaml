# Metrics from each GPU node, and labels for Node Feature Discovery. It takes no GPU from the scheduler.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: accelup
  labels:
    app.kubernetes.io/name: accelup
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: accelup
  template:
    metadata:
      labels:
        app.kubernetes.io/name: accelup
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9887"
    spec:
      # NVIDIA's runtime brings the driver's libraries. For other vendors see docs/monitoring.md.
      runtimeClassName: nvidia
      automountServiceAccountToken: false
      # Only the nodes on which Discovery has seen one of NVIDIA's, since the others lack that runtime.
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: feature.node.kubernetes.io/pci-10de.present, operator: Exists}
              - matchExpressions:
                  - {key: feature.node.kubernetes.io/pci-0302_10de.present, operator: Exists}
              - matchExpressions:
                  - {key: feature.node.kubernetes.io/pci-0300_10de.present, operator: Exists}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: metrics
          image: accelup:0.1.0
          args: [serve, --listen, "0.0.0.0:9887"]
          env:
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: "compute,utility"}
          ports:
            - {name: metrics, containerPort: 9887}
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            initialDelaySeconds: 90
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            runAsNonRoot: true
            runAsUser: 65534
        - name: labels
          image: accelup:0.1.0
          command: [sh, -c]
          args:
            # Discovery passes over a hidden file, so it never reads half of one.
            - |
              trap 'exit 0' TERM
              while :; do
                accelup devices --format nfd >.accelup && mv .accelup accelup
                sleep 300 & wait $!
              done
          workingDir: /features
          env:
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: "compute,utility"}
          volumeMounts:
            - {name: features, mountPath: /features}
          resources:
            requests: {cpu: 1m, memory: 16Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      volumes:
        - name: features
          hostPath:
            path: /etc/kubernetes/node-feature-discovery/features.d
            type: DirectoryOrCreate
