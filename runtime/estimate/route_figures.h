// The figures of a profile's "route" that every card has. docs/estimates.md says what each is.
#pragma once

// clang-format off
// Each way of moving bytes has each of these after its name.
#define ROUTE_TRANSFERS "in_pageable", "in_pinned", "out_pageable", "out_pinned", "on_device", "memset"
#define ROUTE_TRANSFER_FIGURES                                                                     \
    "_call_us_by_bytes", "_done_us_by_bytes", "_async_call_us_by_bytes", "_async_done_us_by_bytes", \
    "_busy_us_by_bytes", "_in_a_row_us", "_async_in_a_row_us"

#define ROUTE_FIGURES                                                                              \
    "copy_engines", "out_untouched_done_us_by_bytes", "in_and_out_done_us_by_bytes",               \
    "two_in_done_us_by_bytes",                                                                     \
    "malloc_us_by_bytes", "free_us_by_bytes", "malloc_host_us_by_bytes", "free_host_us_by_bytes",  \
    "malloc_beside_another_us", "free_beside_another_us",                                          \
    "launch_call_us", "launch_delay_us", "launch_gap_us", "launch_queue_length",                   \
    "launch_call_in_a_row_us", "launch_done_in_a_row_us", "launch_and_wait_us",                    \
    "launch_and_wait_beyond_busy_us", "launch_and_wait_after_copy_us_by_bytes",                    \
    "launch_and_stream_wait_us", "launch_and_event_wait_us",                                       \
    "idle_device_wait_us", "idle_stream_wait_us", "idle_event_wait_us", "stream_query_us",         \
    "event_query_us", "event_create_us", "event_destroy_us", "event_record_us", "event_elapsed_us", \
    "events_around_nothing_us", "events_around_launch_us", "queued_events_around_nothing_us",      \
    "queued_events_around_launch_us",                                                              \
    "stream_create_us", "stream_destroy_us", "stream_wait_event_call_us", "gap_across_streams_us", \
    "gap_across_default_stream_us", "gap_with_tiny_copy_us",                                       \
    "graph_capture_us_by_nodes", "graph_instantiate_us_by_nodes", "graph_first_done_us_by_nodes",  \
    "graph_launch_call_us_by_nodes", "graph_launch_done_us_by_nodes", "graph_destroy_us_by_nodes", \
    "graph_node_gap_us",                                                                           \
    "driver_start_us", "context_start_us", "module_load_us", "first_launch_and_wait_us",           \
    "second_kernel_and_wait_us", "printing_module_load_us", "first_printing_launch_and_wait_us",   \
    "first_malloc_us", "first_copy_in_of_1_mib_us", "first_copy_out_of_1_mib_us",                  \
    "first_memset_us", "first_stream_create_us"
// clang-format on
