# One machine with one desktop: deploy/make-secrets.sh, then
# docker compose -f deploy/compose.yaml up --build
name: steadyhand

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *confined
  image: steadyhand-services
  pull_policy: never

services:
  steadyhand-database:
    <<: *confined
    image: steadyhand-postgres
    build: {context: .., dockerfile: deploy/Dockerfile, target: postgres}
    environment: {PASSWORD_FILE: /secrets/database/password}
    tmpfs: [/tmp]
    shm_size: 256m
    volumes:
      - data:/data
      - ./secrets/database:/secrets/database:ro
    networks: [database]

  recorder:
    <<: *service
    build: {context: .., dockerfile: deploy/Dockerfile, target: services}
    command:
      - steadyhand-recorder
      - --listen=0.0.0.0:7402
      - --journal-listen=0.0.0.0:7403
      - --database-url-file=/secrets/database/url
      - --bootstrap-key-file=/secrets/admin/key
      - --signing-key-file=/secrets/signing/key
      - --tls-dir=/secrets/tls
      - --public-tls-dir=/secrets/public-tls
    depends_on: [steadyhand-database]
    ports: ["127.0.0.1:7402:7402"]
    volumes:
      - ./secrets/admin:/secrets/admin:ro
      - ./secrets/database:/secrets/database:ro
      - ./secrets/signing:/secrets/signing:ro
      - ./secrets/tls-recorder:/secrets/tls:ro
      - ./secrets/tls-public:/secrets/public-tls:ro
    networks:
      # The name that the public certificate has.
      default: {aliases: [steadyhand-recorder]}
      database: {}

  planner:
    <<: *service
    command:
      - steadyhand-planner
      - --listen=0.0.0.0:7410
      - --journal=recorder:7403
      - --pool=default=pod:7420
      - --sealing-key-file=/secrets/keys/sealing
      - --tls-dir=/secrets/tls
      - --public-tls-dir=/secrets/public-tls
    environment: {ANTHROPIC_API_KEY_FILE: /secrets/model/key}
    depends_on: [recorder]
    ports: ["127.0.0.1:7410:7410"]
    volumes:
      - ./secrets/model:/secrets/model:ro
      - ./secrets/planner:/secrets/keys:ro
      - ./secrets/tls-planner:/secrets/tls:ro
      - ./secrets/tls-public:/secrets/public-tls:ro
    networks:
      default: {aliases: [steadyhand-planner]}
      desktops: {}

  gateway:
    <<: *service
    command:
      - steadyhand-gateway
      - --listen=0.0.0.0:7480
      - --planner=steadyhand-planner:7410
      - --recorder=steadyhand-recorder:7402
      - --tls-dir=/secrets/public-tls
      - --public-tls-dir=/secrets/public-tls
    depends_on: [planner]
    ports: ["127.0.0.1:7480:7480"]
    volumes:
      - ./secrets/tls-public:/secrets/public-tls:ro

  # Holds the network that the next two share, with the display's socket, while either restarts.
  pod:
    <<: *service
    command: [sleep, infinity]
    networks: [desktops]

  executor:
    <<: *service
    command:
      - steadyhand-executor
      - --listen=0.0.0.0:7420
      - --host-socket=/run/steadyhand/host.sock
      - --tls-dir=/secrets/tls
    network_mode: service:pod
    # It lets its session finish, and must be stopped before what that session needs.
    stop_grace_period: 126m
    depends_on: [planner]
    volumes:
      - channel:/run/steadyhand
      - ./secrets/tls-executor:/secrets/tls:ro

  desktop:
    <<: *confined
    image: steadyhand-desktop
    build: {context: .., dockerfile: deploy/Dockerfile, target: desktop}
    command:
      - --connect=/run/steadyhand/host.sock
      - --wipe=/tmp
      - --wipe=/var/tmp
      - --wipe=/dev/shm
      - --wipe=/dev/mqueue
      - --no-browser-sandbox
    network_mode: service:pod
    stop_grace_period: 126m
    depends_on: [planner]
    tmpfs: ["/tmp:exec,size=2g", "/var/tmp:size=256m"]
    shm_size: 512m
    mem_limit: 4g
    volumes:
      - channel:/run/steadyhand:ro

networks:
  database: {internal: true}
  # Set this to false to let the desktop reach what this machine reaches.
  desktops: {internal: true}

volumes:
  data:
  channel:
