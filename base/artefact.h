/* The names of a trial's artefacts that hold data which perfexp reads back. Any other artefact is a log, named for
 * what wrote it: "server.log", "load.log", "client-2/load.log". */
#ifndef BASE_ARTEFACT_H
#define BASE_ARTEFACT_H

/* Latencies over all clients, in the text form of base/histogram.h. */
#define ARTEFACT_HISTOGRAM "histogram"
/* The rates that a search for `slo` tried, one on each line: "RATE RPS P50_US P99_US MET", where MET is 1 or 0. */
#define ARTEFACT_SEARCH "search"
#define ARTEFACT_SEARCH_LINE "%.3f %.3f %.3f %.3f %d\n"
/* Folded stacks: lines "root;callee;leaf COUNT", with _[k] after each kernel frame. */
#define ARTEFACT_STACKS "stacks"

#endif
