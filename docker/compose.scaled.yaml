# Two web processes and two workers, with PostgreSQL, Redis and TLS. Put these in docker/.env:
#
#   GONGGONG_DOMAIN=chat.example.com
#   POSTGRES_PASSWORD=...    letters and digits, such as `openssl rand -hex 24` prints
#   REDIS_PASSWORD=...
#
# Then: docker compose -f docker/compose.scaled.yaml up -d
name: gonggong-scaled

x-gonggong: &gonggong
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true # reaps what agents leave behind
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    GONGGONG_DATABASE_URL: postgresql://gonggong:${POSTGRES_PASSWORD:?set it in docker/.env}@postgres:5432/gonggong
    GONGGONG_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in docker/.env}@redis:6379/0
    GONGGONG_SHARED: /srv/shared
    GONGGONG_PUBLIC_URL: https://${GONGGONG_DOMAIN:?set it in docker/.env}
    GONGGONG_TRUSTED_PROXIES: 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 # only the proxy has a published port
  volumes:
    - shared:/srv/shared
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web-a: *gonggong
  web-b: *gonggong

  # A worker is a machine, so each has a volume of its own. Add another by copying one, never with --scale.
  worker-a:
    <<: *gonggong
    command: [worker, --name, worker-a]
    healthcheck:
      disable: true # it has no port; /healthz counts the workers that are running
    volumes:
      - shared:/srv/shared
      - worker-a:/home/gonggong
  worker-b:
    <<: *gonggong
    command: [worker, --name, worker-b]
    healthcheck:
      disable: true
    volumes:
      - shared:/srv/shared
      - worker-b:/home/gonggong

  postgres:
    image: postgres:15
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: gonggong
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, gonggong]
      interval: 5s
      retries: 24
    volumes:
      - postgres:/var/lib/postgresql/data

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"] # it holds nothing that must last
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports:
      - "80:80"
      - "443:443"
    environment:
      SITE: ${GONGGONG_DOMAIN}
      WEB_PROCESSES: web-a:8000 web-b:8000
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  shared:
  worker-a:
  worker-b:
  postgres:
  certificates:
