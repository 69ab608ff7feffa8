# shellcheck shell=sh disable=SC2016,SC2154
# When a process ignores SIGCHLD, the kernel reaps its children and adds their CPU time to nobody's. A task clock
# (perf_event_open(2)) that descendants inherit does keep it. That costs a little at each context switch, so only such
# a server gets one.

# Its arguments are the system call's number and the threads. It answers each line with the seconds so far.
task_clock_perl='
    my ($call, @clocks) = 0 + shift;
    for my $thread (@ARGV) {
        my $attributes = pack "L2 Q7", 1, 64, 1, 0, 0, 0, 2 | 32 | 64, 0, 0;
        my $descriptor = syscall $call, $attributes, 0 + $thread, -1, -1, 0;
        next if $descriptor < 0 && !-d "/proc/$thread";
        $descriptor >= 0 && open $clocks[@clocks], "<&=", $descriptor or exit 1;
    }
    syswrite STDOUT, "0\n";
    while (-d "/proc/$ARGV[0]") {
        select(my $asked = "\1", undef, undef, 2) > 0 or next;
        sysread STDIN, my $line, 64;
        last if $line =~ /end/;
        my $sum = 0;
        sysread($_, $line, 8) and $sum += unpack "Q", $line for @clocks;
        syswrite STDOUT, $sum / 1e9 . "\n";
    }'

task_clock_answer() {
    timeout 10 head -n 1 <>"$1.answer"
}

# task_clock_start STATE ID MARK: starts one if it is needed, and if the host allows it.
task_clock_start() (
    state=$1
    process_find "$2" "$3"
    threads=
    set --
    for pid in $ids; do
        set -- "$@" "/proc/$pid/status"
    done
    [ $# != 0 ] && grep -qsE '^SigIgn:.*[13579bdf].{4}$' "$@" && command -v perl >/dev/null || exit 0
    case $(uname -m) in
    x86_64) call=298 ;;
    aarch64 | riscv64) call=241 ;;
    *) exit 0 ;;
    esac
    threads=$(for pid in $ids; do ls "/proc/$pid/task"; done 2>/dev/null | sort -nu)
    rm -f "$state.ask" "$state.answer" && mkfifo "$state.ask" "$state.answer" || exit
    # shellcheck disable=SC2086
    set -- perl -e "$task_clock_perl" $call $threads
    { "$@" || sudo -n "$@" || echo denied; } <>"$state.ask" 1<>"$state.answer" 2>/dev/null &
    [ "$(task_clock_answer "$state")" = 0 ] || rm -f "$state.ask"
)

# task_clock_read STATE
task_clock_read() {
    [ ! -p "$1.ask" ] || { echo read 1<>"$1.ask" && echo "process-clock $(task_clock_answer "$1")"; }
}

# task_clock_stop STATE
task_clock_stop() {
    [ ! -p "$1.ask" ] || { echo end 1<>"$1.ask" && rm -f "$1.ask"; }
}
