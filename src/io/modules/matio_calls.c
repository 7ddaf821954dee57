#include "io/modules/matio_calls.h"

BRG_API const brg_matio brg_matio_calls = {.set_log = Mat_LogInitFunc,
                                           .open = Mat_Open,
                                           .close = Mat_Close,
                                           .next = Mat_VarReadNextInfo,
                                           .read = Mat_VarReadDataAll,
                                           .field_count = Mat_VarGetNumberOfFields,
                                           .field_names = Mat_VarGetStructFieldnames,
                                           .free = Mat_VarFree};
