#!/bin/sh
# A made-up system for matrices whose factors only set $FACTOR_NAME. It has 1% of noise, and these gains: a 20%; b 10%, and
# 15% more with a; c -12%; size a peak at 16. d and the rest do nothing. With risky the load fails, fast gives 30% but
# triples p99_us, and the number in $DAY_DIR/day multiplies everything.
[ "${FACTOR_RISKY:-off}" = off ] || exit 1
# The cell and the round decide the noise, so that a test sees the same trials each time.
seed=$(env | grep -E '^(FACTOR_|ROUND=)' | sort | cksum | cut -c 1-7)
awk -v seed="$seed" -v day="$(cat "${DAY_DIR:-.}/day" 2>/dev/null)" '
    function on(name) { return ENVIRON["FACTOR_" name] == "on" }
    BEGIN {
        srand(seed)
        size = "FACTOR_SIZE" in ENVIRON ? ENVIRON["FACTOR_SIZE"] + 0 : 16
        rps = 1000 * (day ? day : 1) * 1.2 ^ on("A") * 1.1 ^ on("B") * 1.15 ^ (on("A") * on("B")) * 0.88 ^ on("C")
        rps *= 1.3 ^ on("FAST") * exp(-(log(size / 16) / log(2)) ^ 2 / 30) * (1 + 0.02 * (rand() + rand() - 1))
        print "METRIC rps", rps
        print "METRIC p99_us", 1000 * 3 ^ on("FAST") * (1 + rand() / 50)
    }'
sleep "${PAUSE:-0}"
