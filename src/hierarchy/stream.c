#include "hierarchy/stream.h"

#include <math.h>

double brg_stream_uniform(brg_stream *stream) {
    if (stream->left == 0) {
        stream->bits = brg_random_at(stream->key);
        stream->key.site++;
        stream->left = 4;
    }
    return brg_unit_interval(stream->bits.word[--stream->left]);
}

double brg_stream_normal(brg_stream *stream) {
    const double radius = sqrt(-2 * log(brg_stream_uniform(stream)));
    return radius * cos(2 * M_PI * brg_stream_uniform(stream));
}

/* Marsaglia and Tsang's method, for a shape of 1 or more. */
static double peaked_gamma(brg_stream *stream, double shape) {
    const double d = shape - 1.0 / 3;
    for (;;) {
        const double z = brg_stream_normal(stream);
        const double root = 1 + z / sqrt(9 * d);
        const double v = root * root * root;
        if (v > 0 && log(brg_stream_uniform(stream)) < z * z / 2 + d * (1 - v + log(v))) {
            return d * v;
        }
    }
}

double brg_stream_gamma(brg_stream *stream, double shape) {
    if (shape >= 1) {
        return peaked_gamma(stream, shape);
    }
    const double raised = peaked_gamma(stream, shape + 1);
    return raised * pow(brg_stream_uniform(stream), 1 / shape);
}
