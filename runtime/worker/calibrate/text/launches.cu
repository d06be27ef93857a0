// Kernels that show the fixed costs of a launch and of a block.

KERNEL(nothing) {}

KERNEL(one_store) { ((unsigned *)a.data)[thread_index() % (1 << 20)] = a.offset; }

KERNEL(one_copy) {
    unsigned *at = (unsigned *)a.data + thread_index() % (1 << 20);
    at[a.bytes / 4] = *at;
}

// Takes `rounds` cycles of its multiprocessor's clock.
KERNEL(spin) {
    long long start = clock64();
    while (clock64() - start < a.rounds) {}
}
