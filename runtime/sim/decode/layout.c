#include "sim/decode/layout.h"

static const uint32_t NONE = UINT32_MAX;

enum { LONGEST_THREAD = 16 };

typedef struct {
    uint32_t order;      // In reverse post-order; NONE if nothing reaches it.
    uint32_t loop;       // The header of the innermost loop that holds it, itself aside.
    uint32_t next, last; // A list of segments in their final order. A header's holds its loop.
    uint32_t first_inside, way;
    GSList *sources;
    bool is_header, busy;
} FlowNode;

static Segment *segment_at(const SimDecoder *decoder, uint32_t index) {
    return &g_array_index(decoder->segments, Segment, index);
}

// Debug code is full of jumps to jumps.
static void skip_jumps(SimDecoder *decoder) {
    for (uint32_t i = 0; i < decoder->segments->len; i++) {
        Segment *segment = segment_at(decoder, i);
        for (uint32_t way = 0; way < segment_way_count(segment); way++) {
            uint32_t *target = segment_way(segment, way);
            for (int steps = 0; steps < LONGEST_THREAD; steps++) {
                const Segment *next = segment_at(decoder, *target);
                if (next->exit != EXIT_JUMP || next->ops != next->end || next->next <= *target)
                    break;
                *target = next->next;
            }
        }
    }
}

// The reachable segments in reverse post-order.
static GArray *walk(SimDecoder *decoder, FlowNode *nodes) {
    GArray *order = g_array_new(false, false, sizeof(uint32_t));
    g_autofree uint32_t *stack = g_new0(uint32_t, decoder->segments->len);
    nodes[0].order = 0;
    for (uint32_t depth = 1; depth;) {
        uint32_t at = stack[depth - 1];
        const Segment *segment = segment_at(decoder, at);
        if (nodes[at].way == segment_way_count(segment)) {
            g_array_append_val(order, at);
            depth--;
            continue;
        }
        // What is walked first comes last, so the later of two targets is walked first.
        uint32_t way = nodes[at].way++;
        if (segment->exit == EXIT_BRANCH && segment->taken > segment->next) way = !way;
        uint32_t next = *segment_way(segment, way);
        nodes[next].sources = g_slist_prepend(nodes[next].sources, GUINT_TO_POINTER(at));
        if (nodes[next].order != NONE) continue;
        nodes[next].order = 0;
        stack[depth++] = next;
    }
    uint32_t *all = (uint32_t *)order->data;
    for (uint32_t i = 0; i < order->len; i++) nodes[all[i]].order = order->len - 1 - i;
    for (uint32_t i = 0; i < decoder->segments->len; i++)
        if (nodes[i].order != NONE) all[nodes[i].order] = i;
    return order;
}

// Claims what lies between a header and the segments that go back to it. Inner loops have been
// found already, and each is claimed whole, by its header.
static void find_loop(FlowNode *nodes, uint32_t header) {
    GSList *left = NULL;
    for (GSList *source = nodes[header].sources; source; source = source->next)
        if (nodes[GPOINTER_TO_UINT(source->data)].order >= nodes[header].order)
            left = g_slist_prepend(left, source->data);
    nodes[header].is_header = left;
    while (left) {
        uint32_t at = GPOINTER_TO_UINT(left->data);
        left = g_slist_delete_link(left, left);
        while (nodes[at].loop != NONE) at = nodes[at].loop;
        if (nodes[at].order <= nodes[header].order) continue;
        nodes[at].loop = header;
        nodes[header].busy |= nodes[at].busy;
        left = g_slist_concat(g_slist_copy(nodes[at].sources), left);
    }
}

// Lanes that `continue` must wait at the end of the loop for the others, so every way back goes
// through one segment there. It has the line of the last of them.
static void add_latch(SimDecoder *decoder, FlowNode *nodes, uint32_t header) {
    uint32_t ways_back = 0, source = 0, latch = decoder->segments->len;
    for (GSList *each = nodes[header].sources; each; each = each->next) {
        uint32_t from = GPOINTER_TO_UINT(each->data);
        if (nodes[from].order < nodes[header].order) continue;
        ways_back++;
        source = MAX(source, from);
    }
    bool is_last = source == header || (nodes[source].loop == header && !nodes[source].is_header);
    if (ways_back == 1 && is_last) return;
    for (GSList *each = nodes[header].sources; each; each = each->next) {
        const Segment *from = segment_at(decoder, GPOINTER_TO_UINT(each->data));
        if (nodes[GPOINTER_TO_UINT(each->data)].order < nodes[header].order) continue;
        for (uint32_t way = 0; way < segment_way_count(from); way++)
            if (*segment_way(from, way) == header) *segment_way(from, way) = latch;
    }
    Note note =
        g_array_index(decoder->notes, Note, GPOINTER_TO_SIZE(segment_at(decoder, source)->end));
    decoder_exit(decoder, EXIT_JUMP, NULL, 0)->next = header;
    *decoder_note(decoder) = (Note){note.place, note.ptx_line};
    nodes[latch] = (FlowNode){.loop = header, .next = NONE};
    nodes[header].first_inside = latch;
    nodes[header].last = latch;
}

// Links the segments in their final order. Going backwards, a loop's list is whole by the time that
// its header is reached.
static void link_in_order(FlowNode *nodes, const GArray *order) {
    FlowNode outside = {.first_inside = NONE};
    for (uint32_t i = order->len; i-- > 0;) {
        uint32_t at = g_array_index(order, uint32_t, i);
        FlowNode *node = &nodes[at], *holder = node->loop == NONE ? &outside : &nodes[node->loop];
        uint32_t last = node->first_inside == NONE ? at : node->last;
        node->next = node->first_inside;
        nodes[last].next = holder->first_inside;
        if (holder->first_inside == NONE) holder->last = last;
        holder->first_inside = at;
    }
}

static void reorder(SimDecoder *decoder, FlowNode *nodes) {
    GArray *segments = g_array_new(false, false, sizeof(Segment));
    for (uint32_t at = 0; at != NONE; at = nodes[at].next) {
        uint32_t loop = nodes[at].is_header ? at : nodes[at].loop;
        nodes[at].order = segments->len;
        segment_at(decoder, at)->quiet = loop != NONE && !nodes[loop].busy;
        g_array_append_vals(segments, segment_at(decoder, at), 1);
    }
    for (uint32_t i = 0; i < segments->len; i++) {
        const Segment *segment = &g_array_index(segments, Segment, i);
        for (uint32_t way = 0; way < segment_way_count(segment); way++)
            *segment_way(segment, way) = nodes[*segment_way(segment, way)].order;
    }
    g_array_unref(decoder->segments);
    decoder->segments = segments;
}

void layout_segments(SimDecoder *decoder) {
    uint32_t count = decoder->segments->len;
    g_autofree FlowNode *nodes = g_new(FlowNode, 2 * count);
    for (uint32_t i = 0; i < count; i++)
        nodes[i] =
            (FlowNode){NONE, NONE, .first_inside = NONE, .busy = segment_at(decoder, i)->busy};
    skip_jumps(decoder);
    g_autoptr(GArray) order = walk(decoder, nodes);
    for (uint32_t i = order->len; i-- > 0;) find_loop(nodes, g_array_index(order, uint32_t, i));
    for (uint32_t i = 0; i < count; i++)
        if (nodes[i].is_header) add_latch(decoder, nodes, i);
    link_in_order(nodes, order);
    reorder(decoder, nodes);
    for (uint32_t i = 0; i < count; i++) g_slist_free(nodes[i].sources);
}
