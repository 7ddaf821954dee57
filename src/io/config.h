/* A job as config.json. */
#ifndef BRG_IO_CONFIG_H
#define BRG_IO_CONFIG_H

#include "core/options.h"

#include <jansson.h>

/* The absolute FILE or FILE:NAME that an array came from, as a JSON string that the caller owns.
 * NULL if there is none, or if JSON cannot hold its name: the array must then be stored. */
json_t *brg_config_source(const brg_value *value);

/* The options that were given. `stored` has the file name of each stored array, and else NULL.
 * The caller frees the text, which is NULL if memory ran out. */
char *brg_config_text(const brg_job *job, const char *const stored[BRG_OPTION_COUNT]);

#endif
