# The example game's server, for compose.yaml. It has no Python, and so no bot.
ARG BASE=node:22-slim

FROM ${BASE}
WORKDIR /app
COPY proto/collide proto/collide
COPY client-examples/node client-examples/node
RUN cd client-examples/node && npm ci && npm prune --omit=dev --ignore-scripts
COPY client-examples/arena client-examples/arena
RUN cd client-examples/arena && npm ci --omit=dev --ignore-scripts
USER 65532:65532
ENV HOST=0.0.0.0 ARENA_BOT=off
EXPOSE 8080
CMD ["node", "client-examples/arena/main.js"]
