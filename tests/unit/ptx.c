// What is read of a compiler's PTX besides what the simulator needs.
#include "ptx/facts.h"
#include "ptx/statements.h"
#include "support/support.h"

static PtxSource *module_of(const char *declarations) {
    return ptx_source_new(text_of(".version 8.0\n.target sm_90a\n%s", declarations));
}

static PtxFacts facts_of(const char *body) {
    g_autoptr(PtxSource) ptx = module_of(
        text_of(".extern .func free(.param .b64 p);\n.extern .func malloc(.param .b64 p);\n"
                ".extern .func vprintf(.param .b64 p);\n"
                ".func waits() {\nbar.sync 0;\ncall.uni waits;\n}\n"
                ".entry k() {\n.reg .b64 a;\n%s\n}\n"
                ".entry next() {\n.reg .b64 a;\nfma.rn.f64 a, a, a, a;\ntrap;\n}\n",
                body));
    return ptx_facts_of(ptx, ptx_function_named(ptx, "k"));
}

TEST("unit", a_ptx_function_ends_at_its_own_brace) {
    PtxFacts facts = facts_of("// a stray { st.global.u32 bar.sync\n{\n}\nret;");
    g_assert_cmpint(facts.double_operations, ==, 0);
    g_assert_false(facts.has_effects || facts.cooperates || facts.prints);
}

TEST("unit", a_call_that_cannot_be_seen_counts_as_an_effect) {
    g_assert_false(facts_of("// callseq 0, 0\ncall.uni waits;").has_effects);
    g_assert_false(facts_of("call.uni malloc, (a);").has_effects);
    g_assert_true(facts_of("call.uni \nfree, (a);").has_effects);
    g_assert_true(facts_of("shape : .callprototype ()_ ();\ncall a, shape;").has_effects);
    g_assert_true(facts_of("mov.b64 a, (2 << 3);").has_effects);
}

TEST("unit", ptx_facts_follow_the_instructions_and_the_calls) {
    g_assert_true(facts_of("call.uni waits;").cooperates);
    g_assert_true(facts_of("call.uni vprintf, (a);").prints);
    g_assert_true(facts_of("st.volatile.u64 [a], a;").has_effects);
    g_assert_false(facts_of("atom.relaxed.shared::cta.add.u64 a, [a], a;").has_effects);
    PtxFacts doubles = facts_of("add.rn.f64 a, a, a;\nmov.f64 a, a;\nadd.f32 a, a, a;\n"
                                "mul.f64 a, a, 0d3BF921FB54442D19;");
    g_assert_cmpint(doubles.double_operations, ==, 1);
}

TEST("unit", ptx_that_is_unknown_hides_nothing_after_it) {
    g_autoptr(PtxSource) ptx =
        module_of(".func (.reg .b32 r) own(.reg .b32 x) {\nret;\n}\n.novel 3;\n"
                  ".entry k(.param .align 8 .b8 p[24]) .maxntid 16, 4, 1 {\ncall own;\n}\n");
    const PtxFunction *kernel = ptx_function_named(ptx, "k");
    g_assert_cmpint(ptx->arch, ==, 90);
    g_assert_cmpuint(kernel->parameters[0].bytes, ==, 24);
    g_assert_cmpuint(kernel->max_threads, ==, 64);
    g_assert_true(ptx_facts_of(ptx, kernel).has_effects);
}

TEST("unit", a_ptx_variable_is_used_by_code_or_by_a_pointer) {
    g_autoptr(PtxSource) ptx = module_of(
        ".global .u32 idle;\n.global .u32 aim;\n.global .u64 arrow = generic(aim);\n"
        ".const .u32 fixed;\n.entry k() {\n.reg .b64 a;\n// idle\nld.global.u64 a, [arrow];\n"
        "mov.u64 a, fixed;\n}\n");
    g_autoptr(GPtrArray) used = ptx_used_variables(ptx);
    g_assert_cmpuint(used->len, ==, 2);
    g_assert_true(used->pdata[0] == ptx_variable_named(ptx, "aim"));
    g_assert_true(used->pdata[1] == ptx_variable_named(ptx, "arrow"));
}

TEST("unit", ptx_statements_keep_their_text_and_their_lines) {
    g_autoptr(PtxSource) ptx = module_of(
        ".entry k() {\n.reg .b32 r<2>;\n.loc 1 7 3\nL1:\nld.v2.u32 {r0, r1}, [0];\n"
        "{ // callseq\n.loc 1 9 3, function_name $L, inlined_at 1 2 3\ncall f,\n(r0);\n}\n}\n"
        ".entry next() {\nret;\n}\n.file 1 \"a.cu\"\n");
    g_autoptr(GArray) statements = ptx_statements(ptx, ptx_function_named(ptx, "k"));
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < statements->len; i++) {
        const PtxStatement *each = &g_array_index(statements, PtxStatement, i);
        g_string_append_printf(all, "%s:%d %.*s|", each->place.file, each->place.line,
                               (int)each->length, each->text);
    }
    g_assert_cmpstr(all->str, ==,
                    "a.cu:7 L1:|a.cu:7 ld.v2.u32 {r0, r1}, [0]|a.cu:9 call f,\n(r0)|");
}
