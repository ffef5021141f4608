# The images that only the cluster test needs.

FROM scratch AS pause
COPY pause /
USER 65535
ENTRYPOINT ["/pause"]

# A desktop with one more application, added as a user would add one.
FROM localhost/steadyhand-desktop:test AS logging-desktop
USER root
RUN install-packages libxcb-xkb1 libxkbcommon-x11-0
COPY input-logger /usr/local/bin/
USER 10002:10002

FROM localhost/steadyhand-services:test AS caller
COPY access-check /usr/local/bin/
