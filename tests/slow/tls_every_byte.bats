#!/usr/bin/env bats
# A connection split, closed and reset at each of its bytes.
load ../support/common
load ../support/http
load ../support/tls

@test "TLS 1.3 on epoll" { BACKEND=epoll survives_disturbance 1; }
@test "TLS 1.3 on io_uring" { BACKEND=io_uring survives_disturbance 1; }
@test "TLS 1.2 on io_uring" { BACKEND=io_uring survives_disturbance 1 --tls-version 1.2; }
