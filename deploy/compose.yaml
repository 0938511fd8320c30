# See docs/deploy.md for the first start.
name: querent

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-replica: &replica
  <<: *confined
  image: querent:local
  init: true
  environment:
    # Not PGPASSWORD, which would also be sent to an admin's source that has no password.
    QUERENT_STORE: postgres://querent:${POSTGRES_PASSWORD:?set it in .env}@postgres/querent
    QUERENT_STORE_KEY: ${QUERENT_STORE_KEY:?set it in .env}
    # Passed on only if they are set.
    QUERENT_MODEL:
    QUERENT_BASE_URL:
    QUERENT_API_KEY:
    QUERENT_PUBLIC_URL:
  # Shared, so that a model is downloaded once.
  volumes: ["cache:/var/cache/querent"]
  networks: [default, store]
  mem_limit: 8g
  # --drain-seconds (25), six to save the turns that outlast it, and a margin.
  stop_grace_period: 35s
  depends_on:
    postgres: { condition: service_healthy }

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: querent
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [store]
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens only on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=querent]
      interval: 5s
      start_period: 60s

  querent-1:
    <<: *replica
    build: ..

  querent-2:
    <<: *replica
    pull_policy: never

  proxy:
    <<: *confined
    image: caddy:2.11
    user: "65534:65534"
    # The image's binary carries this capability, and cannot be started without it.
    cap_add: [NET_BIND_SERVICE]
    environment:
      XDG_CONFIG_HOME: /tmp
      XDG_DATA_HOME: /tmp
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro"]
    ports: ["127.0.0.1:8484:8484"]
    stop_grace_period: 35s
    depends_on:
      querent-1: { condition: service_healthy }
      querent-2: { condition: service_healthy }

  open-webui:
    image: ghcr.io/open-webui/open-webui:v0.12.4
    restart: unless-stopped
    environment:
      OPENAI_API_BASE_URL: http://proxy:8484/v1
      # It may be empty, since the command that makes it reads this file too.
      OPENAI_API_KEY: ${OPEN_WEBUI_KEY:-}
      ENABLE_FORWARD_USER_INFO_HEADERS: "true"
      ENABLE_OLLAMA_API: "false"
      WEBUI_SECRET_KEY: ${WEBUI_SECRET_KEY:?set it in .env}
    volumes: ["open-webui:/app/backend/data"]
    ports: ["127.0.0.1:3000:8080"]
    depends_on: [proxy]

networks:
  store: { internal: true }

volumes:
  cache:
  open-webui:
  postgres:
