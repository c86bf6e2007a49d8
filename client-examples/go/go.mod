module collide

go 1.21

require google.golang.org/protobuf v1.28.1
