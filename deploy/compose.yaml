# ./make-secrets && docker compose up -d --build --scale worker=4
name: topichound

x-topichound: &topichound
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [databases, outside]
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    redis: {condition: service_healthy}
    mongo: {condition: service_healthy}
  logging: &rotated
    driver: local

x-servers: &servers
  TOPICHOUND_REDIS_URL: redis://:${REDIS_PASSWORD:?run ./make-secrets first}@redis
  TOPICHOUND_MONGO_URL: mongodb://topichound:${MONGO_PASSWORD:?run ./make-secrets first}@mongo/topichound?authSource=admin

services:
  worker:
    <<: *topichound
    command: [worker, --metrics-port, "9410", --metrics-host, 0.0.0.0]
    environment: *servers
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9410/healthz')"]
      interval: 30s

  web:
    <<: *topichound
    command: [serve, --host, 0.0.0.0, --port, "8000", --workers, "0"]
    environment:
      <<: *servers
      TOPICHOUND_TOKEN: ${TOPICHOUND_TOKEN:?run ./make-secrets first}
    ports: ["127.0.0.1:8000:8000"]

  redis:
    image: redis:8
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?run ./make-secrets first}
      - --appendonly
      - "yes"
      - --maxmemory
      - ${REDIS_MEMORY:-2gb}
      - --maxmemory-policy
      - noeviction
      - --set-max-intset-entries
      - "65536"
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run ./make-secrets first}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 5m
    volumes: ["redis:/data"]
    networks: [databases]
    restart: unless-stopped
    logging: *rotated

  mongo:
    image: mongo:7.0
    command: [mongod, --quiet, --wiredTigerCacheSizeGB, "${MONGO_CACHE_GB:-2}"]
    environment:
      MONGO_INITDB_ROOT_USERNAME: topichound
      MONGO_INITDB_ROOT_PASSWORD: ${MONGO_PASSWORD:?run ./make-secrets first}
    healthcheck:
      # By its name: while the image creates the user, a temporary server answers on localhost.
      test: [CMD, mongosh, --quiet, --host, mongo, --eval, "db.runCommand('ping')"]
      interval: 10s
      start_period: 5m
    volumes: ["mongo:/data/db"]
    networks: [databases]
    restart: unless-stopped
    stop_grace_period: 60s
    logging: *rotated

networks:
  databases:
    internal: true
  outside: {}

volumes:
  redis: {}
  mongo: {}
