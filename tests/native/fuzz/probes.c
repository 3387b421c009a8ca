/* Linked into the fuzzed module: a count of the branches that it has taken, and two planted faults. */

#include <stdint.h>

static uint8_t taken[1 << 20];
static uintptr_t previous;
long edges;

/* gcc calls this in every basic block. */
__attribute__((no_sanitize("address", "undefined"))) void __sanitizer_cov_trace_pc(void) {
    uintptr_t here = (uintptr_t)__builtin_return_address(0) - (uintptr_t)&edges;
    uint8_t *edge = &taken[(here ^ previous) % sizeof taken];
    previous = here * 31;
    edges += !*edge;
    *edge = 1;
}

int read_past_end(const char *bytes_of_64, int unused) { return bytes_of_64[65]; }

int overflow(const char *unused, int largest) { return largest + 1; }
