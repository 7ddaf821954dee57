#include "io/values.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

void brg_name_type(brg_stored_type type, brg_file_info *info) {
    const char *word = type.kind == 'f' ? "float" : type.kind == 'i' ? "int" : "uint";
    if (type.kind == 'b') {
        snprintf(info->type, sizeof info->type, "bool");
    } else {
        snprintf(info->type, sizeof info->type, "%s%u", word, type.bits);
    }
}

static uint64_t fetch(brg_stored_type type, const unsigned char *bytes, size_t index) {
    uint64_t word = 0;
    if (type.bits % 8 == 0) {
        const size_t size = type.bits / 8;
        for (size_t i = 0; i < size; i++) {
            word = word << 8 | bytes[index * size + (type.big_endian ? i : size - 1 - i)];
        }
    } else {
        for (size_t bit = index * type.bits; bit < (index + 1) * type.bits; bit++) {
            word = word << 1 | (bytes[bit / 8] >> (7 - bit % 8) & 1);
        }
    }
    return word;
}

static double from_half(uint64_t word) {
    const int exponent = (int)(word >> 10 & 31);
    const double fraction = (double)(word & 1023);
    const double beyond = fraction == 0 ? INFINITY : NAN;
    const double size = exponent == 31  ? beyond
                        : exponent == 0 ? ldexp(fraction, -24)
                                        : ldexp(fraction + 1024, exponent - 25);
    return word >> 15 ? -size : size;
}

static double from_float(uint64_t word, unsigned bits) {
    const union {
        uint32_t word;
        float value;
    } narrow = {(uint32_t)word};
    const union {
        uint64_t word;
        double value;
    } wide = {word};
    return bits == 64 ? wide.value : bits == 32 ? narrow.value : from_half(word);
}

static double interpret(brg_stored_type type, uint64_t word) {
    const uint64_t sign = (uint64_t)1 << (type.bits - 1);
    switch (type.kind) {
    case 'f':
        return from_float(word, type.bits);
    case 'i':
        return (double)(int64_t)((word ^ sign) - sign);
    case 'b':
        return word != 0;
    default:
        return (double)word;
    }
}

void brg_decode(brg_stored_type type, const unsigned char *bytes, size_t count, double *values) {
    if (type.kind == 'f' && type.bits == 64 && type.big_endian == BRG_HOST_IS_BIG_ENDIAN) {
        memcpy(values, bytes, count * sizeof *values);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = interpret(type, fetch(type, bytes, i));
    }
}
