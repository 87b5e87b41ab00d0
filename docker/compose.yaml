# One container, on SQLite and plain HTTP: docker compose -f docker/compose.yaml up -d
name: gonggong

services:
  gonggong:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    hostname: gonggong
    init: true # reaps what agents leave behind
    restart: unless-stopped
    stop_grace_period: 30s
    ports:
      - "${GONGGONG_PORT:-8000}:8000"
    environment:
      GONGGONG_PUBLIC_URL: ${GONGGONG_PUBLIC_URL:-}
    volumes:
      - home:/home/gonggong

volumes:
  home:
