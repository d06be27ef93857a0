// Seeded random numbers (SplitMix64), the same on every machine.
static inline unsigned long long random_bits(unsigned long long *state) {
    unsigned long long z = *state += 0x9E3779B97F4A7C15ULL;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
    return z ^ (z >> 31);
}

static inline long long random_whole(unsigned long long *state, long long low, long long high) {
    unsigned long long span = (unsigned long long)high - (unsigned long long)low + 1;
    return (long long)((unsigned long long)low + (span ? random_bits(state) % span : random_bits(state)));
}

static inline double random_real(unsigned long long *state, double low, double high) {
    return low + (high - low) * (double)(random_bits(state) >> 40) / 16777216.0;
}
