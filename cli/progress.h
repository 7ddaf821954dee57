/* Progress on standard error, and stopping on a signal. */
#ifndef BRG_CLI_PROGRESS_H
#define BRG_CLI_PROGRESS_H

#include <bregma/bregma.h>
#include <stdbool.h>

/* From now on SIGINT and SIGTERM stop the job instead of the program. A second Ctrl-C kills. */
void progress_start(brg_job *job, bool quiet);

/* Clears the bar. */
void progress_finish(void);

#endif
