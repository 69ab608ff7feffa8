# Turns the microseconds that are given to count() into lines "MICROSECONDS COUNT". Values keep three digits, which
# bounds the lines; the greatest keeps all.
function rounded(value,    step) {
    for (step = 1; value >= step * 1000; step *= 10)
        continue
    return int(value / step + 0.5) * step
}

function count(value) {
    counts[sprintf("%.0f", rounded(value + 0))]++
    if (!seen++ || value + 0 > greatest)
        greatest = value + 0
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
