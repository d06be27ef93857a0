// A module that can print costs more at its first use.

KERNEL(prints_nothing) {
    if (a.zero) printf("%u\n", a.zero);
}
