# The arena's game server, with collided beside it on a Unix socket in a shared volume.
#
#     docker compose -f docker/compose.yaml up --build      then open http://localhost:8080
name: collide

x-strict: &strict
  user: "65532:65532" # one user for both, so that the game may open the socket
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  volumes: ["socket:/run/collide"]

services:
  collided:
    <<: *strict
    image: collide:0.1.0
    build: {context: .., dockerfile: docker/Dockerfile}
    network_mode: none
    environment:
      COLLIDE_LISTEN: unix:/run/collide/socket
      COLLIDE_SERVER: unix:/run/collide/socket # for the health check
      COLLIDE_HTTP: "off"
    # The server takes its workers and its memory limit from these.
    cpus: 1
    mem_limit: 256m
    stop_grace_period: 15s

  arena:
    <<: *strict
    image: collide-arena:0.1.0
    build: {context: .., dockerfile: docker/arena.Dockerfile}
    init: true
    environment:
      COLLIDE_SERVER: unix:/run/collide/socket
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      collided: {condition: service_healthy}

volumes:
  socket:
