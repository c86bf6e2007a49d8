# The server's image. From the project's root:
#
#     docker build -f docker/Dockerfile -t collide .

# Only the build uses the base, which must have apt: see "Platforms" in docs/deploy.md.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY run ./
COPY .ci/common.sh .ci/packages .ci/
COPY .ci/dotnet/common.sh .ci/dotnet/
RUN ./run setup build
COPY . .
RUN ./run build && docker/make-root /image build/bin/collided build/bin/collide

# The two programs and their libraries, with no shell and no package manager.
FROM scratch
COPY --from=build /image /
# Docker gives a new volume the owner of the folder that it covers.
COPY --from=build --chown=65532:65532 /image/tmp /run/collide
USER 65532:65532
# Beyond loopback the server will not start without COLLIDE_TOKEN_FILE or COLLIDE_NO_AUTH.
ENV PATH=/usr/bin \
    COLLIDE_LISTEN=0.0.0.0:7420 \
    COLLIDE_HTTP=0.0.0.0:7421 \
    COLLIDE_LOG_FORMAT=json
EXPOSE 7420 7421
HEALTHCHECK --interval=10s --timeout=3s --start-period=10s CMD ["/usr/bin/collide", "health"]
ENTRYPOINT ["/usr/bin/collided"]
