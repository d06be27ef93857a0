// CUDA's rules for the order of queued work.
#include "model/stream_order.h"
#include "model/plan/waits.h"
#include "support/support.h"

TEST("unit", the_legacy_stream_orders_only_blocking_streams) {
    g_autoptr(StreamOrder) order = stream_order_new();
    StreamId one = stream_order_add_stream(order, true), two = stream_order_add_stream(order, true);
    StreamId apart = stream_order_add_stream(order, false);
    Serial first = stream_order_add(order, one), beside = stream_order_add(order, two);
    Serial alone = stream_order_add(order, apart), legacy = stream_order_add(order, STREAM_LEGACY);
    Serial after = stream_order_add(order, two), still_alone = stream_order_add(order, apart);
    g_assert_false(stream_order_precedes(order, first, beside));
    g_assert_true(stream_order_precedes(order, first, legacy));
    g_assert_true(stream_order_precedes(order, first, after));
    g_assert_false(stream_order_precedes(order, alone, legacy));
    g_assert_false(stream_order_precedes(order, legacy, still_alone));
    stream_order_wait(order, legacy);
    g_assert_true(stream_order_is_waited_for(order, beside));
    g_assert_false(stream_order_is_waited_for(order, alone));
    g_assert_false(stream_order_is_waited_for(order, after));
    g_assert_true(stream_order_precedes(order, legacy, stream_order_add(order, apart)));
}

TEST("unit", a_graphs_branches_are_not_ordered) {
    g_autoptr(StreamOrder) graph = stream_order_new();
    g_autoptr(StreamOrder) order = stream_order_new();
    Serial top = stream_order_add_node(graph, NULL, 0);
    Serial sides[] = {stream_order_add_node(graph, &top, 1), stream_order_add_node(graph, &top, 1)};
    Serial bottom = stream_order_add_node(graph, sides, 2);
    Serial first = stream_order_add_graph(order, STREAM_LEGACY, graph);
    Serial second = stream_order_add_graph(order, STREAM_LEGACY, graph);
    g_assert_false(stream_order_precedes(order, second + sides[0], second + sides[1]));
    g_assert_true(stream_order_precedes(order, first + sides[0], second + sides[1]));
    for (int i = 0; i < 2; i++) {
        g_assert_true(stream_order_precedes(order, second + top, second + sides[i]));
        g_assert_true(stream_order_precedes(order, second + sides[i], second + bottom));
    }
}

TEST("unit", a_copy_waits_as_its_memory_says) {
    static const struct {
        Transfer transfer;
        TransferWait wait;
    } rows[] = {
        {{MEMORY_DEVICE, MEMORY_DEVICE, 8}, TRANSFER_RETURNS_AT_ONCE},
        {{MEMORY_PINNED, MEMORY_DEVICE, 8}, TRANSFER_WAITS_TO_END},
        {{MEMORY_DEVICE, MEMORY_PAGEABLE, 8}, TRANSFER_WAITS_TO_END},
        {{MEMORY_PINNED, MEMORY_DEVICE, 8, true}, TRANSFER_RETURNS_AT_ONCE},
        {{MEMORY_MANAGED, MEMORY_PINNED, 8, true}, TRANSFER_RETURNS_AT_ONCE},
        {{MEMORY_PINNED, MEMORY_PINNED, 8, true}, TRANSFER_WAITS_TO_END},
        {{MEMORY_PAGEABLE, MEMORY_DEVICE, 8, true}, TRANSFER_WAITS_TO_END},
        {{MEMORY_DEVICE, MEMORY_PAGEABLE, 8, true}, TRANSFER_RETURNS_AT_ONCE},
        {{MEMORY_DEVICE, MEMORY_PAGEABLE, 1 << 20, true}, TRANSFER_WAITS_ITS_TURN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        g_assert_cmpint(transfer_wait(rows[i].transfer), ==, rows[i].wait);
}

// The rules again, with a bit for each serial that a piece of work follows.
enum { RANDOM_WORKS = 63, RANDOM_STREAMS = 7 };

typedef struct {
    guint64 follows[RANDOM_WORKS + 1], streams[RANDOM_STREAMS], waited;
    bool blocking[RANDOM_STREAMS];
} PlainOrder;

static guint64 up_to(const PlainOrder *plain, Serial serial) {
    return serial ? plain->follows[serial] | 1ULL << serial : 0;
}

static void add_at_random(StreamOrder *order, PlainOrder *plain, Serial serial) {
    StreamId stream = (StreamId)g_test_rand_int_range(0, RANDOM_STREAMS);
    Serial event = 0;
    if (stream != STREAM_HOST && g_test_rand_bit())
        event = (Serial)g_test_rand_int_range(0, (int)serial);
    g_assert_cmpuint(stream_order_add_after(order, stream, event), ==, serial);
    plain->follows[serial] = plain->streams[stream] | plain->waited | up_to(plain, event);
    for (StreamId other = 0; other < RANDOM_STREAMS; other++) {
        if ((stream == STREAM_LEGACY && plain->blocking[other]) ||
            (other == STREAM_LEGACY && plain->blocking[stream]))
            plain->follows[serial] |= plain->streams[other];
    }
    plain->streams[stream] = up_to(plain, serial);
    if (stream == STREAM_HOST) plain->waited |= up_to(plain, serial);
}

static void wait_at_random(StreamOrder *order, PlainOrder *plain, Serial newest) {
    Serial work = (Serial)g_test_rand_int_range(1, (int)newest + 1);
    int choice = g_test_rand_int_range(0, 100);
    if (choice == 0) {
        stream_order_wait_all(order);
        for (Serial serial = 1; serial <= newest; serial++) plain->waited |= 1ULL << serial;
    } else if (choice < 6) {
        stream_order_wait(order, work);
        plain->waited |= up_to(plain, work);
    } else if (choice < 9) {
        stream_order_wait_transfer(order, newest, TRANSFER_WAITS_ITS_TURN);
        plain->waited |= plain->follows[newest];
    }
}

TEST("unit", stream_order_agrees_with_the_plain_rules) {
    for (int round = 0; round < 300; round++) {
        g_autoptr(StreamOrder) order = stream_order_new();
        PlainOrder plain = {0};
        for (StreamId stream = STREAM_HOST + 1; stream < RANDOM_STREAMS; stream++) {
            plain.blocking[stream] = g_test_rand_bit();
            stream_order_add_stream(order, plain.blocking[stream]);
        }
        for (Serial serial = 1; serial <= RANDOM_WORKS; serial++) {
            add_at_random(order, &plain, serial);
            wait_at_random(order, &plain, serial);
        }
        for (Serial later = 1; later <= RANDOM_WORKS; later++) {
            g_assert_cmpint(stream_order_is_waited_for(order, later), ==,
                            plain.waited >> later & 1);
            for (Serial earlier = 1; earlier <= RANDOM_WORKS; earlier++)
                g_assert_cmpint(stream_order_precedes(order, earlier, later), ==,
                                plain.follows[later] >> earlier & 1);
        }
    }
}

// A clock that grew with the streams would need gigabytes here.
TEST("unit", a_stream_for_each_launch_stays_cheap) {
    g_autoptr(StreamOrder) order = stream_order_new();
    Serial last = 0;
    for (int i = 0; i < 200000; i++) {
        stream_order_add(order, stream_order_add_stream(order, true));
        last = stream_order_add(order, STREAM_LEGACY);
    }
    g_assert_true(stream_order_precedes(order, 1, last));
    stream_order_wait(order, last);
    g_assert_true(stream_order_is_waited_for(order, 1));
}

TEST("unit", a_plans_streams_overlap_and_keep_their_own_order) {
    g_autoptr(Run) run = recorded_run("overlap", "streams=4,pinned=on");
    g_autoptr(StreamOrder) order = plan_stream_order(run->plan);
    const Op *first = ops_find(run->plan->program, OP_LAUNCH);
    int beside = 0;
    FOR_EACH_OP (op, run->plan->program) {
        if (op <= first || !op_traits(op->kind)->works) continue;
        bool follows =
            stream_order_precedes(order, plan_serial(run->plan, first), plan_serial(run->plan, op));
        g_assert_cmpint(follows, ==, op->stream == first->stream);
        g_assert_true(stream_order_is_waited_for(order, plan_serial(run->plan, op)));
        beside += !follows;
    }
    g_assert_cmpint(beside, >, 0);
}
