#include "commands/untimed.h"

// Each holds a CUDA context, and the simulator has threads of its own.
enum { MOST_HANDS = 8, CORES_EACH = 2, CONTEXT_MB = 2048 };

static const Goal UNTIMED = 1U << PRODUCT_ASSEMBLY | 1U << PRODUCT_INSPECTION;

// A worker, and the script that it is going through. One script's settings share their builds, so
// they stay with one worker.
typedef struct {
    Dispatcher *dispatcher;
    RecordingTarget *target;
    GPtrArray *settings;
    guint next;
    Run *run;
} Hand;

typedef struct {
    const Options *options;
    GArray *targets;
    guint next_target;
    Cover cover;
    gint64 deadline_ns;
} UntimedQueue;

static void hand_clear(Hand *hand) {
    dispatcher_free(hand->dispatcher);
    run_unref(hand->run);
    g_clear_pointer(&hand->settings, g_ptr_array_unref);
}

// The next settings to look at, from another script if need be; or NULL.
static const Settings *take_settings(UntimedQueue *pool, Hand *hand) {
    while (!hand->settings || hand->next == hand->settings->len) {
        if (pool->next_target == pool->targets->len) return NULL;
        hand->target = &g_array_index(pool->targets, RecordingTarget, pool->next_target++);
        // A whole program is inspected along with its own run.
        if (hand->target->experiment->program.recipe) continue;
        g_clear_pointer(&hand->settings, g_ptr_array_unref);
        hand->settings = coverage_settings(hand->target->experiment, pool->cover);
        hand->next = 0;
    }
    return clock_ns() < pool->deadline_ns ? hand->settings->pdata[hand->next++] : NULL;
}

static void start(Hand *hand, const Settings *settings, Goal goal) {
    hand->run =
        dispatcher_start(hand->dispatcher, hand->target->experiment, settings, SOURCE_GPU, goal);
}

// A plan comes first, since it says what the recording lacks. Leaves no run once all is done.
static bool advance(UntimedQueue *pool, Hand *hand, GError **error) {
    g_autoptr(Run) done = g_steal_pointer(&hand->run);
    if (done && done->goal == GOAL_PLAN) {
        if (!recording_target_accepts(hand->target, done, error)) return false;
        Goal lacking = UNTIMED & ~recording_holds(hand->target->recording, done->plan);
        if (lacking) start(hand, done->settings, lacking);
        if (lacking) return true;
    } else if (done && !recording_target_add(hand->target, done, error)) {
        return false;
    }
    const Settings *settings = take_settings(pool, hand);
    if (settings) start(hand, settings, GOAL_PLAN);
    return true;
}

static bool add_hand(UntimedQueue *pool, Hand *hand, GError **error) {
    hand->dispatcher = options_dispatcher(pool->options, 0, error);
    return hand->dispatcher && advance(pool, hand, error);
}

// How many the machine has room for, once the first has met the card.
static int room_for_hands(const Run *first) {
    int by_cores = (int)g_get_num_processors() / CORES_EACH;
    return CLAMP(MIN(by_cores, first->device.memory_mb / CONTEXT_MB), 1, MOST_HANDS);
}

static bool work(UntimedQueue *pool, Hand *hands, GError **error) {
    if (!add_hand(pool, &hands[0], error)) return false;
    while (hands[0].run && !hands[0].run->done) g_main_context_iteration(NULL, true);
    int count = hands[0].run ? room_for_hands(hands[0].run) : 1;
    for (int i = 1; i < count && pool->next_target < pool->targets->len; i++) {
        if (!add_hand(pool, &hands[i], error)) return false;
    }
    for (;;) {
        bool busy = false;
        for (int i = 0; i < count; i++) {
            while (hands[i].run && hands[i].run->done) {
                if (!advance(pool, &hands[i], error)) return false;
            }
            busy |= hands[i].run != NULL;
        }
        if (!busy) return true;
        g_main_context_iteration(NULL, true);
    }
}

bool untimed_record(const Options *options, GArray *targets, Cover cover, gint64 deadline_ns,
                    GError **error) {
    UntimedQueue pool = {options, targets, 0, cover, deadline_ns};
    Hand hands[MOST_HANDS] = {0};
    bool done = work(&pool, hands, error);
    for (int i = 0; i < MOST_HANDS; i++) hand_clear(&hands[i]);
    return done;
}
