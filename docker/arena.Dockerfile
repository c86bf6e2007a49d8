# The example game's server, for compose.yaml. It has no Python, and so no bot.
ARG BASE=node:22-slim

# The engine as WebAssembly, in which browsers predict their players.
FROM ${BASE} AS engine
WORKDIR /src
COPY run ./
COPY .ci/common.sh .ci/packages .ci/
COPY .ci/dotnet/common.sh .ci/dotnet/
RUN ./run setup build wasm
COPY . .
RUN ./run wasm

FROM ${BASE}
WORKDIR /app
COPY --from=engine /src/build/wasm/bin/engine.wasm build/wasm/bin/
COPY proto/collide proto/collide
COPY client-examples/node client-examples/node
RUN cd client-examples/node && npm ci && npm prune --omit=dev --ignore-scripts
COPY client-examples/arena client-examples/arena
RUN cd client-examples/arena && npm ci --omit=dev --ignore-scripts
USER 65532:65532
ENV HOST=0.0.0.0 ARENA_BOT=off
EXPOSE 8080
CMD ["node", "client-examples/arena/main.js"]
