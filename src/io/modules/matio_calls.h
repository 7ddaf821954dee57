/* The module's table "brg_matio_calls": what Bregma uses of matio. */
#ifndef BRG_IO_MODULES_MATIO_CALLS_H
#define BRG_IO_MODULES_MATIO_CALLS_H

#include <bregma/bregma.h>
#include <matio.h>

typedef struct brg_matio {
    __typeof__(Mat_LogInitFunc) *set_log;
    __typeof__(Mat_Open) *open;
    __typeof__(Mat_Close) *close;
    __typeof__(Mat_VarReadNextInfo) *next;
    __typeof__(Mat_VarReadDataAll) *read;
    __typeof__(Mat_VarGetNumberOfFields) *field_count;
    __typeof__(Mat_VarGetStructFieldnames) *field_names;
    __typeof__(Mat_VarFree) *free;
} brg_matio;

#endif
