// A run's labels as a roofline: how near each comes to the limit that its work for each byte sets.
// Both limits are measured, by labels of the same run: one that gives only bytes, and one that
// gives only flops. All rates are over busy times.
#pragma once

#include "model/run.h"

typedef struct {
    const char *title;
    double flops_per_byte, gflop_per_s;
    double share; // Of the roof above it.
} RoofPoint;

typedef struct {
    double gb_per_s, gflop_per_s;   // The two limits.
    RoofPoint points[LIMIT_LABELS]; // The labels that give both bytes and flops.
    int point_count;
    // Powers of ten that hold every point and the ridge.
    double least_per_byte, most_per_byte, least_gflops, most_gflops;
    bool is_estimated;
} Roofline;

// Whether a plan has both limits and a point, measured or not.
bool roofline_is_planned(const Run *run);
// False unless both limits and a point have sound rates.
bool roofline_of(const Run *run, Roofline *roofline);
// The rate that work of this intensity could reach.
double roofline_roof(const Roofline *roofline, double flops_per_byte);
// Where a figure lies on its log axis, from 0 to 1.
double roofline_x(const Roofline *roofline, double flops_per_byte);
double roofline_y(const Roofline *roofline, double gflop_per_s);
// The two limits and their ridge, in a sentence. Free with g_free.
char *roofline_caption(const Roofline *roofline);
