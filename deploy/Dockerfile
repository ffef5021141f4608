# From the repository's root: docker build -f deploy/Dockerfile --target services|desktop|postgres .

# Debian 12 or 13, or an image made from one of them.
ARG BASE_IMAGE=docker.io/library/debian:13-slim
# "prebuilt" takes the programs from build/bin. They must have been built on the base's release.
ARG PROGRAMS=compiled

FROM ${BASE_IMAGE} AS base
COPY deploy/install-packages.sh /usr/local/sbin/install-packages
ENV LANG=C.UTF-8 PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin


FROM base AS compiled
COPY scripts/packages.txt /tmp/
RUN install-packages $(sed -n '/^\[build\]/,/^$/{/^[a-z]/p}' /tmp/packages.txt)
COPY CMakeLists.txt /src/
COPY cmake /src/cmake
COPY proto /src/proto
COPY services /src/services
COPY clients /src/clients
# Compiler jobs; each needs up to 1.25 GiB. Default: one a core.
ARG JOBS
RUN --mount=type=cache,target=/ccache \
    cmake -S /src -B /build -G Ninja -DSTEADYHAND_TESTS=OFF \
    && CCACHE_DIR=/ccache ninja -C /build -k 0 -j "${JOBS:-$(nproc)}" programs \
    && install -D --strip --target-directory=/programs/bin /build/bin/steadyhand*

FROM scratch AS prebuilt
COPY build/bin/steadyhand* /programs/bin/

FROM ${PROGRAMS} AS programs


# The planner, the recorder, the executor, the gateway, the command line and the stand-in model.
FROM base AS services
COPY scripts/packages.txt /tmp/
RUN install-packages ca-certificates tesseract-ocr tesseract-ocr-eng tini \
      --libraries-of $(sed -n '/^\[build\]/,/^$/{/-dev$/p}' /tmp/packages.txt) \
    && useradd --uid 10001 --no-create-home steadyhand \
    && install -d -o steadyhand /run/steadyhand
COPY --from=programs /programs/bin/ /usr/local/bin/
RUN for program in /usr/local/bin/steadyhand*; do "$program" --version || exit; done \
    && tesseract --list-langs | grep -x eng
USER 10001:10001
ENTRYPOINT ["tini", "--"]
CMD ["steadyhand", "--help"]


# What a session sees. The host is the first process, and reaps orphans.
FROM base AS desktop
RUN install-packages ca-certificates chromium curl fonts-dejavu-core fonts-liberation \
      fonts-noto-cjk fonts-noto-color-emoji locales mousepad openbox procps tint2 tzdata \
      x11-xkb-utils xterm xvfb \
      --libraries-of libabsl-dev libprotobuf-dev libre2-dev libssl-dev libxcb1-dev \
    && useradd --uid 10002 --create-home --skel /dev/null --shell /bin/bash desktop
COPY --from=programs /programs/bin/steadyhand-desktop-host /usr/local/bin/
RUN steadyhand-desktop-host --version
USER 10002:10002
ENTRYPOINT ["steadyhand-desktop-host"]


# The bundled database.
FROM base AS postgres
RUN useradd --uid 10003 --no-create-home database \
    && install -d -o database /data \
    && install -d /etc/postgresql-common/createcluster.d \
    && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/none.conf \
    && install-packages postgresql \
    && rm /etc/ssl/private/ssl-cert-snakeoil.key
COPY deploy/start-postgres.sh /usr/local/bin/start-postgres
USER 10003:10003
STOPSIGNAL SIGINT
ENTRYPOINT ["start-postgres"]
