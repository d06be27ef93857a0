
// The size of the right answer's values in that field, which the default absolute tolerance follows.
template <class F, class T> double scale(const T *want, long long count, size_t offset = 0) {
    ValueScale values = {};
    F poison;
    memset((void *)&poison, POISON, sizeof poison);
    for (long long i = 0; i < count; i++) {
        const F *value = (const F *)((const char *)&want[i] + offset);
        if (memcmp(value, &poison, sizeof poison) != 0) value_scale_add(&values, (double)*value);
    }
    return value_scale_of(&values);
}
