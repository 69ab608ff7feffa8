# Folds the output of perf script: a line "COMMAND TIME: PERIOD" for each sample, then a line "ADDRESS SYMBOL (FILE)" for
# each frame from the leaf down. Prints "NANOSECONDS_PER_SAMPLE LOST", then a line "root;callee;leaf COUNT" for each
# stack seen between the times `from` and `to`.

function end_sample() {
    # Idling is no cost, but the network's interrupts are, even when they land on an idle CPU.
    if (command == "swapper")
        command = stack ~ /softirq|common_interrupt|do_IRQ|handle_irq/ ? "[interrupts while idle]" : ""
    if (command != "" && command != "perf") {
        counts[command stack]++
        samples++
        nanoseconds += period
    }
    command = stack = ""
}

function frame_name(line,    file, name) {
    sub(/^[ \t]*[0-9a-f]+ /, "", line)
    name = file = line
    sub(/ \((\/|\[).*\)$/, "", name)
    if (name != "[unknown]")
        return name
    sub(/^.*[(\/]/, "", file)
    gsub(/[][)]/, "", file)
    return "[" file "]"
}

/^PERF_FAILED$/ { failed = 1; next }
/PERF_RECORD_LOST/ { end_sample(); lost++; next }
/^$/ { end_sample(); next }

/^\t/ {
    name = frame_name($0)
    gsub(/;/, ":", name)
    stack = ";" name (length($1) == 16 && $1 ~ /^ff/ ? "_[k]" : "") stack
    next
}

match($0, / +[0-9]+\.[0-9]+: +[0-9]+/) {
    end_sample()
    split(substr($0, RSTART, RLENGTH), fields, ":")
    if (fields[1] + 0 < from + 0 || fields[1] + 0 >= to + 0)
        next
    period = fields[2] + 0
    command = substr($0, 1, RSTART - 1)
    sub(/^ +/, "", command)
    gsub(/;/, ":", command)
    if (command == "")
        command = "[unnamed]"
}

END {
    if (failed)
        exit 1
    end_sample()
    printf "%.0f %d\n", samples ? nanoseconds / samples : 0, lost
    for (stack in counts)
        print stack, counts[stack]
}
