# The image that the two manifests name. In an unpacked Linux tarball, run:
#   docker build -f share/accelup/deploy/kubernetes/Dockerfile -t accelup:0.1.0 .
FROM debian:12-slim
COPY bin/accelup /usr/local/bin/accelup
COPY share/doc/accelup /usr/local/share/doc/accelup
ENTRYPOINT ["accelup"]
