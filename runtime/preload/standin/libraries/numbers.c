#include "preload/standin/libraries/numbers.h"

#include <glib.h>
#include <math.h>

size_t number_bytes(cudaDataType type) {
    switch (type) {
    case CUDA_R_8I: return 1;
    case CUDA_R_16F:
    case CUDA_R_16BF: return 2;
    case CUDA_R_32F:
    case CUDA_R_32I: return 4;
    case CUDA_R_64F: return 8;
    default: return 0;
    }
}

// The two kinds of 16-bit float differ only in how many of their bits are the fraction.
static int fraction_bits_of(cudaDataType type) {
    return type == CUDA_R_16F ? 10 : 7;
}

static double widen(uint16_t bits, int fraction_bits) {
    int top = (1 << (15 - fraction_bits)) - 1, exponent = (bits & 0x7FFF) >> fraction_bits;
    int fraction = bits & ((1 << fraction_bits) - 1), leading = exponent ? 1 << fraction_bits : 0;
    double size = ldexp(leading + fraction, MAX(exponent, 1) - top / 2 - fraction_bits);
    if (exponent == top) size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static uint16_t narrow(double value, int fraction_bits) {
    if (isnan(value)) return 0x7FFF;
    int top = (1 << (15 - fraction_bits)) - 1;
    int bias = top / 2, exponent = CLAMP(ilogb(value), 1 - bias, top);
    // A fraction that rounds up carries into the exponent, as it should.
    double bits = ldexp(exponent + bias - 1, fraction_bits) +
                  nearbyint(ldexp(fabs(value), fraction_bits - exponent));
    return (uint16_t)((signbit(value) ? 0x8000 : 0) | (int)MIN(bits, top << fraction_bits));
}

double number_at(const void *numbers, int64_t index, cudaDataType type) {
    switch (type) {
    case CUDA_R_8I: return ((const int8_t *)numbers)[index];
    case CUDA_R_32I: return ((const int32_t *)numbers)[index];
    case CUDA_R_32F: return ((const float *)numbers)[index];
    case CUDA_R_64F: return ((const double *)numbers)[index];
    default: return widen(((const uint16_t *)numbers)[index], fraction_bits_of(type));
    }
}

void number_set(void *numbers, int64_t index, cudaDataType type, double value) {
    switch (type) {
    case CUDA_R_8I: ((int8_t *)numbers)[index] = (int8_t)llrint(value); break;
    case CUDA_R_32I: ((int32_t *)numbers)[index] = (int32_t)llrint(value); break;
    case CUDA_R_32F: ((float *)numbers)[index] = (float)value; break;
    case CUDA_R_64F: ((double *)numbers)[index] = value; break;
    default: ((uint16_t *)numbers)[index] = narrow(value, fraction_bits_of(type));
    }
}
