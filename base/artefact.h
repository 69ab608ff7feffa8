/* The names of a trial's artefacts that hold data which perfexp reads back. Any other artefact is a log, named for
 * what wrote it: "server.log", "load.log", "client-2/load.log". */
#ifndef BASE_ARTEFACT_H
#define BASE_ARTEFACT_H

/* Latencies over all clients, in the text form of base/histogram.h. */
#define ARTEFACT_HISTOGRAM "histogram"
/* Right answers in each second of the measured window, over all clients: one whole number on each line. */
#define ARTEFACT_TIMELINE "timeline"
/* Folded stacks: lines "root;callee;leaf COUNT", with _[k] after each kernel frame. */
#define ARTEFACT_STACKS "stacks"

#endif
