# The first rung of Marc Richards's "Extreme HTTP Performance Tuning: 1.2M API req/s on a 4 vCPU EC2 Instance" (2021),
# https://talawah.io/blog/extreme-http-performance-tuning-one-point-two-million/
# He made five changes to the application, one after another, for +55% in all. Here every combination of them runs.
name: app-switches
about: The five application changes of the 1.2M requests/s study, in every combination

testbed: lab   # all-cpus needs a server host with two CPUs or more

# The server as the study found it, with every cost in place.
build: {cflags: [-O0]}
server:
  options: {model: processes, threads: 1, syscalls: read-write, idle_thread: on}
load: {connections: 256, warmup: 500ms, duration: 2s}

factors:
  all-cpus:
    about: One worker for each CPU
    server: {options: {threads: auto}}
  o3:
    about: Build with -O3
    build: {cflags: [-O3]}
  native:
    about: Build for the server's own CPU
    build: {cflags: [-march=native]}
  send-recv:
    # read and write reach a socket through the file layer; recv and send go straight to it.
    about: recv and send in place of read and write
    server: {options: {syscalls: recv-send}}
  no-pool:
    # Once a process has a second thread, libc wraps its system calls in cancellation checks.
    about: Drop the unused thread pool
    server: {options: {idle_thread: off}}

design: full
rounds: 5
