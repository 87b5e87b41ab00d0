# Build it from the top of the repository: docker build -f docker/Dockerfile -t gonggong .

FROM node:22-bookworm-slim AS node

# The page is built with Node.js, and the agents run on it.
FROM python:3.11-slim-bookworm AS base
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm \
    && ln -s ../lib/node_modules/npm/bin/npx-cli.js /usr/local/bin/npx \
    && apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl git libatomic1 openssh-client \
    && rm -rf /var/lib/apt/lists/*

FROM base AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY README.md hatch_build.py pyproject.toml uv.lock ./
COPY frontend frontend
COPY gonggong gonggong
RUN UV_PROJECT_ENVIRONMENT=/opt/gonggong uv sync --frozen --no-dev --extra uvicorn --no-editable --compile-bytecode

FROM base
# For backup and restore. It must be no older than the server in compose.scaled.yaml.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-client-15 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/gonggong /opt/gonggong
# A new volume takes the owner and mode of the folder that it covers.
RUN ln -s /opt/gonggong/bin/gonggong /usr/local/bin/gonggong \
    && useradd --create-home --uid 1000 gonggong \
    && install -d -o gonggong -g gonggong -m 700 /srv/shared
USER 1000:1000
WORKDIR /home/gonggong
ENV HOME=/home/gonggong GONGGONG_DATA=/home/gonggong/data
EXPOSE 8000
HEALTHCHECK --interval=15s --start-period=60s CMD ["curl", "-fsS", "--noproxy", "*", "http://127.0.0.1:8000/healthz"]
ENTRYPOINT ["gonggong"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
