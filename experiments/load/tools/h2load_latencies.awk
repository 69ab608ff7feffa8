# Turns h2load's --log-file (start, status and microseconds of each request) into lines "MICROSECONDS COUNT" for the
# right answers. Values keep three digits, which bounds the lines; the greatest keeps all.
function rounded(value,    step) {
    for (step = 1; value >= step * 1000; step *= 10)
        continue
    return int(value / step + 0.5) * step
}

$2 >= 200 && $2 < 300 {
    counts[sprintf("%.0f", rounded($3))]++
    if (!seen++ || $3 + 0 > greatest)
        greatest = $3 + 0
}

END {
    if (!seen)
        exit
    counts[sprintf("%.0f", rounded(greatest))]--
    printf "%.0f 1\n", greatest
    for (value in counts)
        if (counts[value] > 0)
            printf "%.0f %.0f\n", (value + 0 > greatest ? greatest : value), counts[value]
}
