# Stands in for a server under load. It reads each knob from $FACTOR_NAME, and has 2% of noise.
function on(name) { return ENVIRON["FACTOR_" name] == "on" }
function doublings(name, from) { return log(ENVIRON["FACTOR_" name] / from) / log(2) }
BEGIN {
    srand(seed)
    rps = 50000 * exp(-doublings("BUFFERS", 512) ^ 2 / 40) * (1 + ENVIRON["FACTOR_WORKERS"] / 100)
    rps *= 1.25 ^ on("KEEPALIVE") * 1.2 ^ (on("KEEPALIVE") * on("NODELAY")) * 1.3 ^ on("BATCHING")
    print "METRIC rps", rps * (1 + 0.04 * (rand() + rand() + rand() - 1.5))
    print "METRIC p99_us", 1200 * 3 ^ on("BATCHING") * (1 + rand() / 20)
}
