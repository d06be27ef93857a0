// Mistakes on the host's side of a call, and their cures.
#include "capture/results.h"

typedef struct {
    const char *slip, *id, *says;
} HostSlip;

static Outcome run_slip(const char *option, const char *slip, const char *cured) {
    return WARPWATCH("run", sample_program("host_side.cu"), option, "--json", "--expect", "^got 7$",
                     "--", slip, cured);
}

static void assert_sound(const char *option, const char *slip) {
    Outcome outcome = run_slip(option, slip, "cured");
    assert_outcome(outcome, 0, "The output matches");
    assert_lacks(outcome.out, "wrong-size|memset-bytes|host-pointer|missing-wait");
}

static void check_slips(const char *option, const HostSlip *slips) {
    for (const HostSlip *slip = slips; slip->slip; slip++) {
        Outcome outcome = run_slip(option, slip->slip, NULL);
        int line = marked_line(sample_program("host_side.cu"), slip->slip);
        // An optimiser may make one call of those on several lines.
        const json_t *finding =
            finding_at(outcome, slip->id, g_str_equal(option, "-O0") ? line : 0);
        if (!finding) g_error("%s lacks its finding:\n%s", slip->slip, outcome.all);
        assert_says(json_text(finding, "text"), slip->says);
        assert_lacks(outcome.out, "No hazards");
        if (!g_str_equal(slip->id, "memset-bytes")) g_assert_cmpint(outcome.status, ==, 1);
        assert_sound(option, slip->slip);
    }
}

TEST_ON_BOTH("capture", a_copy_past_the_hosts_memory_is_named) {
    static const HostSlip slips[] = {
        {"twice", "wrong-size",
         "reads 32,768 bytes from .* line \\d+, which has only 8,192.*4 times"},
        {"count", "wrong-size", "If N counts elements, multiply it by their sizeof"},
        {"last-chunk", "wrong-size", "writes 2,004 bytes .* only 1,996 from there on"},
        {"rows", "wrong-size", "reads 544 bytes .* only 480"},
        {"pinned", "wrong-size", "8,192 bytes, but x has only 4,096"},
        {"static", "wrong-size", "from half_static, which has only 4,096"},
#ifdef __x86_64__
        {"local", "wrong-size", "40 bytes from few, which has only 36"},
        {"address", "wrong-size", "give pointer, and not its address"},
        {"vector", "wrong-size", "give list.data\\(\\)"},
#endif
        {0},
    };
    const char *const options[] = {"-O0", "-O2"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        check_slips(options[i], slips);
        assert_sound(options[i], "changing-blocks");
    }
}

TEST_ON_BOTH("capture", a_memset_meant_for_elements_is_named) {
    static const HostSlip slips[] = {
        {"memset-real", "memset-bytes",
         "7.0f, .* every byte to 0x07, so each element becomes 1.01"},
        {"memset-half", "memset-bytes", "0.5f, .* becomes 0\\."},
        {"memset-whole", "memset-bytes", "becomes 117901063"},
        {"memset-most", "memset-bytes", "INT_MAX, .* becomes -1\\."},
        {"memset-swapped", "memset-bytes", "sets no bytes.*Write 0, bytes"},
        {0},
    };
    check_slips("-O0", slips);
    assert_sound("-O0", "memset-idioms");
}

TEST_ON_BOTH("capture", a_fault_is_laid_to_its_kernel_and_to_the_copy_behind_it) {
    static const HostSlip slips[] = {
        {"follow-constant", "host-pointer", "^peek_constant faulted.*byte 8 of constant_table"},
        {"follow-struct", "host-pointer", "^peek_table faulted.*byte 8 "},
        {"follow-rows", "host-pointer", "^peek_rows faulted.*byte 8 "},
        {"follow-null", "call-failed", "^The kernel peek_float crashed"},
        {0},
    };
    check_slips("-O0", slips);
}

TEST_ON_BOTH("capture", each_use_of_pinned_memory_before_its_wait_is_named) {
    static const HostSlip slips[] = {
        {"share-same-value", "missing-wait", "a kernel had not written"},
        {"share-input", "missing-wait", "changed memory that a kernel had not read"},
        {"share-file", "missing-wait", "had not filled.*Line \\d+ uses"},
        {"share-short", "missing-wait", "had not filled"},
        {"share-registered", "missing-wait", "had not filled"},
        {0},
    };
    check_slips("-O0", slips);
    assert_sound("-O0", "share-apart");
}

TEST("capture", managed_memory_that_nothing_set_or_waited_for_is_named) {
    static const HostSlip slips[] = {
        {"share-managed-unset", "uninitialised", "cudaMemset"},
        {"share-managed-inside", "missing-wait", "a kernel had not written"},
        {0},
    };
    if (!need_worker()) return;
    check_slips("-O0", slips);
    assert_sound("-O0", "share-managed-apart");
}
