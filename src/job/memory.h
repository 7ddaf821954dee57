/* The memory that a job will take, worked out before it starts. */
#ifndef BRG_JOB_MEMORY_H
#define BRG_JOB_MEMORY_H

#include "job/call.h"
#include "job/problem.h"

/* In bytes. */
typedef struct brg_memory {
    double inputs, work, results;
    double for_draws, for_more_chains; /* than four: the parts that options can save */
    bool stack;
} brg_memory;

/* A low figure that needs no set-up. `work` is BRG_MAP or BRG_SAMPLE. */
brg_memory brg_memory_by_options(const brg_job *job, brg_command work);

/* The peak, without the columns that are stored only if there is room. */
brg_memory brg_memory_needed(const brg_call *call, const brg_problem *problem, brg_command work);

double brg_memory_of_inputs(const brg_job *job);

/* Refuses what exceeds this process's grant, with the figure and a remedy. */
brg_status brg_check_memory(brg_memory memory);

/* The bytes that sampling leaves, and at least 1. */
double brg_spare_memory(const brg_call *call, const brg_problem *problem);

#endif
