/* merge.h - joining neighbouring loads, and neighbouring stores, into wider ones. */
#ifndef SW_PASSES_MERGE_H
#define SW_PASSES_MERGE_H

#include "passes/addresses.h"

/* Works within blocks, on accesses that share a base. Loads only move up and stores only down. */
void sw_merge_accesses(sw_addressing *addressing);

#endif
