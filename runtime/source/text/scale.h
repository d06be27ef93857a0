// The size of a right answer's values, by which the default absolute tolerance is multiplied.
typedef struct {
    double highest, lowest;
    long long count, by_power[64]; // Of the values that are not zero; the first holds all below 2.
} ValueScale;

static inline void value_scale_add(ValueScale *scale, double value) {
    if (value == 0 || !isfinite(value)) return;
    int power = ilogb(value);
    scale->by_power[power < 0 ? 0 : power > 63 ? 63 : power]++;
    scale->count++;
    scale->highest = fmax(scale->highest, value);
    scale->lowest = fmin(scale->lowest, value);
}

static inline double value_scale_of(const ValueScale *scale) {
    // Among small values the largest decides, since the others may be no more than its rounding.
    double largest = fmax(scale->highest, -scale->lowest);
    if (largest < 1) return largest > 0 ? largest : 1;
    // Large values earn more only where they have both signs, and so may have cancelled. The median
    // keeps a few huge ones from excusing the rest.
    int power = 0;
    for (long long below = scale->by_power[0]; 2 * below < scale->count;) below += scale->by_power[++power];
    return fmax(1, fmin(ldexp(1, power), fmin(scale->highest, -scale->lowest)));
}
