// The numbers that every test works on, in CUDA, SYCL and OpenMP. `expected.rs` has their twins.
#pragma once

// Macros, so that they serve in device code and in plain C++ alike.

// What every cell holds before a test.
#define SYNC_INITIAL 7
// What a thread adds or stores. It differs within a warp, and sums of it are exact in a float.
#define SYNC_OPERAND(thread) ((thread) % 2 + 1)
// A thread's weight in a checksum, so that values in the wrong threads do not pass.
#define SYNC_WEIGHT(thread) ((thread) % 128 + 1ULL)
