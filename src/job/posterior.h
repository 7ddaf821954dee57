/* Puts the outcome of sampling into a call's result. */
#ifndef BRG_JOB_POSTERIOR_H
#define BRG_JOB_POSTERIOR_H

#include "job/call.h"
#include "sample/driver.h"

/* Arrays, summary and warnings, for a driver that has results. */
brg_status brg_add_posterior(brg_call *call, const brg_layout *layout, const brg_driver *driver);

#endif
