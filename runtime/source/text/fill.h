// random(low, high) is a whole number, both ends included, unless either end is a real.
static unsigned long long random_seed;
template <class L, class H> static auto random(L low, H high) {
    if constexpr (decltype(low + high)(0.5) == 0) {
        return random_whole(&random_seed, low, high);
    } else {
        return random_real(&random_seed, low, high);
    }
}
