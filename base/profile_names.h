/* What a profiling trial records beside ARTEFACT_STACKS, for the write-ups that read it. */
#ifndef BASE_PROFILE_NAMES_H
#define BASE_PROFILE_NAMES_H

/* Metrics: the CPU time that one count of the stacks stands for, and the requests answered meanwhile, if known. */
#define PROFILE_SAMPLE_US "profile_sample_us"
#define PROFILE_REQUESTS "profile_requests"

/* Flags. */
#define PROFILE_SERVICE "profile-of-" /* and the name of the service that was sampled, unless that was the server */
#define PROFILE_WHOLE_HOST "profile-whole-host" /* the stacks are those of all the host's CPUs, less idling */
#define PROFILE_USER_ONLY "profile-user-only"   /* the kernel's time is one block */
#define PROFILE_NO_STACKS "profile-no-stacks"   /* so is the server's own */

#endif
