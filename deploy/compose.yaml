# A team server on one machine. docs/deployment.md says what belongs in the file .env beside this one.
name: granreview

x-granreview: &granreview
  build: ..
  init: true
  restart: unless-stopped
  volumes: [data:/data]
  environment:
    DATABASE_URL: postgres://granreview:${POSTGRES_PASSWORD:?Choose one of letters and digits}@postgres/granreview
    REDIS_URL: redis://redis:6379/0
    GRANREVIEW_PUBLIC_URL: ${GRANREVIEW_PUBLIC_URL:-http://localhost:8000}
    GRANREVIEW_ALLOWED_HOSTS: localhost,127.0.0.1
    FORWARDED_ALLOW_IPS: "*" # Safe only while the port below is on loopback.

services:
  server:
    <<: *granreview
    command: [serve, --host, 0.0.0.0, --no-compute]
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://localhost:8000/api/session/')"]
      interval: 10s
      start_period: 10m # An upgrade copies the database first.

  worker:
    <<: *granreview
    command: [worker] # With two cards: [worker, --gpu, "0", --gpu, "1"]
    # gpus: all # Needs NVIDIA's Container Toolkit.
    depends_on:
      server: { condition: service_healthy }

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: granreview
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, granreview]
      interval: 5s

  redis:
    image: redis:7.2
    restart: unless-stopped
    command: [redis-server, --save, ""] # It holds nothing that the database does not.

volumes:
  data:
  postgres:
