// The threads, lines and element of a hazard in words, which every sentence about one draws on.
#pragma once

#include "model/inspection/inspection.h"

typedef struct {
    const Hazard *hazard;
    char *first, *second; // Who.
    char *first_line, *second_line;
    char *array, *element;
    bool one_line;
} HazardNames;

HazardNames hazard_names_of(const InspectedKernel *kernel, const Hazard *hazard);
void hazard_names_clear(HazardNames *names);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HazardNames, hazard_names_clear)
