# A pod that starts its work only once that work's own image is proved on the GPU it was given.
apiVersion: v1
kind: Pod
metadata:
  name: checked-training
spec:
  restartPolicy: Never
  initContainers:
    - name: get-accelup
      image: accelup:0.1.0
      command: [cp, /usr/local/bin/accelup, /accelup/accelup]
      volumeMounts:
        - {name: accelup, mountPath: /accelup}
    - name: check
      image: your-training-image
      command: [sh, -c, /accelup/accelup doctor && /accelup/accelup verify]
      # The finding then shows in `kubectl describe pod`.
      terminationMessagePolicy: FallbackToLogsOnError
      resources:
        limits: {nvidia.com/gpu: 1}
      volumeMounts:
        - {name: accelup, mountPath: /accelup, readOnly: true}
  containers:
    - name: train
      image: your-training-image
      command: [python, train.py]
      resources:
        limits: {nvidia.com/gpu: 1}
  volumes:
    - {name: accelup, emptyDir: {}}
