#include "worker/program/pairs.h"

#include <string.h>

// How many of the latest places that read a clock a new reading is tried against, and how far from
// a minus sign an operand's name may stand.
enum { MOST_CANDIDATES = 32, REACH = 12, MOST_TOKENS = 20000 };

typedef struct {
    const History *history;
    const Sources *sources;
    GHashTable *names;     // Every variable that holds a reading, to when it first got one.
    GHashTable *decisions; // From two sites to their Decision.
    GArray *pairs;
    bool *paired; // For each call.
} Search;

typedef struct {
    Place start, stop;
    char *name; // The variable by which the stop refers to the start; NULL if it does not.
} Decision;

static void decision_free(void *decision) {
    g_free(((Decision *)decision)->name);
    g_free(decision);
}

static void find_parting(const Site *start, const Site *stop, Place *start_place,
                         Place *stop_place) {
    *start_place = start->place;
    *stop_place = stop->place;
    for (guint i = 0; i < MIN(start->path->len, stop->path->len); i++) {
        Place first = g_array_index(start->path, Place, i),
              second = g_array_index(stop->path, Place, i);
        if (place_equal(first, second)) continue;
        *start_place = first;
        *stop_place = second;
        return;
    }
}

// Whether a word is given a value, as in "t = now()", "t[0] = now()" or "gettimeofday(&t, 0)".
static bool is_target(const Token *token, Phrase statement) {
    if (token->kind != TOKEN_WORD || token + 2 >= statement.end) return false;
    const Token *next = token + 1;
    if (token_is(next, "[")) next = phrase_find((Phrase){next, statement.end - 2}, "]");
    if (next && token_is(next, "]")) next++;
    if (!next || token_among(next, ". -")) return false;
    if (token_is(next, "=")) return !token_is(next + 1, "=");
    const Token *head = token;
    while (head > statement.first && token_among(head - 1, ". >"))
        head -= MIN(head - statement.first, token_is(head - 1, ".") ? 2 : 3);
    return head > statement.first + 1 && token_is(head - 1, "&") && token_among(head - 2, "( ,");
}

static bool is_same_word(const Token *a, const Token *b) {
    return a->length == b->length && strncmp(a->at, b->at, (size_t)a->length) == 0;
}

// From 1, in the order of first readings; 0 for any other token.
static int rank_of(const Search *search, const Token *token) {
    g_autofree char *word = token->kind == TOKEN_WORD ? token_text(token) : NULL;
    return word ? GPOINTER_TO_INT(g_hash_table_lookup(search->names, word)) : 0;
}

static void learn_names(Search *search, const Site *site) {
    for (guint i = 0; i < site->path->len; i++) {
        Phrase statement = sources_statement(search->sources, g_array_index(site->path, Place, i));
        for (const Token *token = statement.first; token < statement.end; token++) {
            if (!is_target(token, statement) || rank_of(search, token)) continue;
            g_hash_table_insert(search->names, token_text(token),
                                GUINT_TO_POINTER(g_hash_table_size(search->names) + 1));
        }
    }
}

// The nearest variable with a reading on one side of an operator, within its operand.
static const Token *operand(const Search *search, Phrase text, const Token *sign, int direction) {
    for (int step = 1; step <= REACH; step++) {
        const Token *token = sign + step * direction;
        if (token < text.first || token >= text.end || token_among(token, ", ; { }")) break;
        if (rank_of(search, token)) return token;
    }
    return NULL;
}

// "stop - start", with any members and casts; or "elapsed(start, stop)", in either order.
static bool are_subtracted(const Search *search, Phrase text, const Token *start,
                           const Token *stop) {
    text.end = MIN(text.end - text.first, MOST_TOKENS) + text.first;
    for (const Token *sign = text.first + 1; sign + 2 < text.end; sign++) {
        const Token *left = sign - 1, *right = sign + 1 + token_is(sign + 1, "&");
        if (token_is(sign, "-") && !token_is(sign + 1, ">")) {
            left = operand(search, text, sign, -1);
            right = operand(search, text, sign, 1);
            if (left && right && is_same_word(left, stop) && is_same_word(right, start))
                return true;
        } else if (token_is(sign, ",") && rank_of(search, start) < rank_of(search, stop)) {
            if (is_same_word(left, start) && is_same_word(right, stop)) return true;
            if (is_same_word(left, stop) && is_same_word(right, start)) return true;
        }
    }
    return false;
}

// "now() - start" and "since(start)", but not "other - start".
static bool is_used_on_the_spot(const Search *search, Phrase statement, const Token *start) {
    if (start == statement.first || start + 1 == statement.end) return false;
    if (!token_is(start - 1, "-"))
        return token_among(start - 1, "( ,") && token_among(start + 1, ") ,");
    const Token *left = operand(search, statement, start - 1, -1);
    return !left || is_target(left, statement);
}

static bool refers_to(const Search *search, Place stop_place, const Token *start) {
    Phrase statement = sources_statement(search->sources, stop_place);
    Phrase rest = {statement.first, sources_rest(search->sources, stop_place).end};
    for (const Token *token = statement.first; token < statement.end; token++) {
        bool target = is_target(token, statement);
        if (!target && is_same_word(token, start) && is_used_on_the_spot(search, statement, token))
            return true;
        if (target && !is_same_word(token, start) && are_subtracted(search, rest, start, token))
            return true;
    }
    return false;
}

static const Decision *decide(Search *search, const Site *start, const Site *stop) {
    const Site *sites = search->history->sites;
    void *key = GINT_TO_POINTER((start - sites) * (LOG_SITES + 1) + (stop - sites));
    Decision *decision = g_hash_table_lookup(search->decisions, key);
    if (decision) return decision;
    decision = g_new0(Decision, 1);
    g_hash_table_insert(search->decisions, key, decision);
    find_parting(start, stop, &decision->start, &decision->stop);
    // Two readings on one line cannot be told apart by their names.
    if (place_equal(decision->start, decision->stop)) return decision;
    Phrase statement = sources_statement(search->sources, decision->start);
    for (const Token *token = statement.first; token < statement.end && !decision->name; token++) {
        if (is_target(token, statement) && refers_to(search, decision->stop, token))
            decision->name = token_text(token);
    }
    return decision;
}

static bool are_alike(const Call *a, const Call *b) {
    return a->site->function == b->site->function && a->log.handle == b->log.handle &&
           a->log.thread == b->log.thread;
}

static void add_pair(Search *search, const Call *start, const Call *stop, gint64 reading_ns) {
    Pair pair = {start, stop, .reading_ns = reading_ns};
    find_parting(start->site, stop->site, &pair.start_place, &pair.stop_place);
    g_array_append_val(search->pairs, pair);
    search->paired[start - search->history->calls] = true;
    search->paired[stop - search->history->calls] = true;
}

// `latest` holds each site's last reading, the newest first. A variable holds only its last one.
static void pair_by_names(Search *search, GPtrArray *latest, const Call *stop) {
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    for (guint i = 0; i < latest->len; i++) {
        const Call *start = latest->pdata[i];
        if (start->site == stop->site) g_ptr_array_remove_index(latest, i--);
        if (start->site == stop->site || !are_alike(start, stop)) continue;
        char *name = decide(search, start->site, stop->site)->name;
        if (!name || g_ptr_array_find_with_equal_func(seen, name, g_str_equal, NULL)) continue;
        g_ptr_array_add(seen, name);
        add_pair(search, start, stop, stop->log.reading_ns - start->log.reading_ns);
    }
    g_ptr_array_insert(latest, 0, (void *)stop);
    g_ptr_array_set_size(latest, (int)MIN(latest->len, MOST_CANDIDATES));
}

static bool says(const Search *search, Place place, const char *pattern) {
    g_autofree char *text = phrase_text(sources_statement(search->sources, place));
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

// Timer classes and tic() and toc() keep their readings out of sight. Their words say which is
// which, and failing that the readings go in twos.
static bool may_pair(Search *search, const Site *start, const Site *stop, GHashTable *known) {
    static const char starts[] = "start|begin|\\btic\\b|reset", stops[] = "stop|\\btoc\\b|elapsed";
    const Decision *decision = decide(search, start, stop);
    void *answer = NULL;
    if (g_hash_table_lookup_extended(known, decision, NULL, &answer)) return answer != NULL;
    bool backwards =
        (says(search, decision->start, stops) && !says(search, decision->start, starts)) ||
        (says(search, decision->stop, starts) && !says(search, decision->stop, stops));
    bool seeds =
        says(search, decision->start, "rand|seed") || says(search, decision->stop, "rand|seed");
    bool may = start != stop && !backwards && !seeds;
    g_hash_table_insert(known, (void *)decision, GINT_TO_POINTER(may));
    return may;
}

static void pair_the_rest(Search *search) {
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    const Call *start = NULL;
    FOR_EACH_CALL(call, search->history) {
        if (call->kind != CALL_CLOCK || search->paired[call - search->history->calls]) continue;
        bool pairs =
            start && are_alike(start, call) && may_pair(search, start->site, call->site, known);
        if (pairs) add_pair(search, start, call, call->log.reading_ns - start->log.reading_ns);
        start = pairs ? NULL : call;
    }
}

static void pair_events(Search *search) {
    g_autoptr(GHashTable) records = g_hash_table_new(g_int64_hash, g_int64_equal);
    FOR_EACH_CALL(call, search->history) {
        if (call->log.error || call->log.capturing) continue;
        if (call->kind == CALL_RECORD) g_hash_table_insert(records, &call->log.event, call);
        if (call->kind != CALL_ELAPSED) continue;
        const Call *start = g_hash_table_lookup(records, &call->log.event);
        const Call *stop = g_hash_table_lookup(records, &call->log.other_event);
        if (start && stop && start != stop)
            add_pair(search, MIN(start, stop), MAX(start, stop), call->log.reading_ns);
    }
}

static int by_stop(const void *first, const void *second) {
    const Pair *a = first, *b = second;
    return (int)(a->stop != b->stop ? a->stop - b->stop : b->start - a->start);
}

GArray *pairs_find(const History *history, const Sources *sources) {
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) decisions = g_hash_table_new_full(NULL, NULL, NULL, decision_free);
    g_autoptr(GPtrArray) latest = g_ptr_array_new();
    g_autofree bool *paired = g_new0(bool, (gsize)history->call_count + 1);
    Search search = {history, sources, names, decisions, g_array_new(false, false, sizeof(Pair)),
                     paired};
    for (const Site *site = history->sites; site < history->sites + history->site_count; site++) {
        if (site->function->kind == CALL_CLOCK) learn_names(&search, site);
    }
    FOR_EACH_CALL(call, history) {
        if (call->kind == CALL_CLOCK) pair_by_names(&search, latest, call);
    }
    pair_the_rest(&search);
    pair_events(&search);
    g_array_sort(search.pairs, by_stop);
    return search.pairs;
}
