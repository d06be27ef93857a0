// What a program is told of its card.
#pragma once

#include "preload/standin/core/call.h"

struct cudaDeviceProp properties_of(int device);
// 0 for what depends on the machine around the card.
int properties_attribute(enum cudaDeviceAttr attribute, int device);
