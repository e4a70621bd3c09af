// The contended schedule, which switches between warps where they synchronise: at atomics and volatile
// accesses. A race or a lost update that needs a particular order needs it at exactly those places.
#include "engine.h"

enum Style {
  IN_STEP,        // every warp gives way at each, so all of them read a flag before any acts on it
  UNINTERRUPTED,  // none gives way
  SHORT_DELAYS,   // a warp that gives way sits out a few rounds
  LONG_DELAYS     // it sits out until the others have finished or wait
};

static enum Style style(const Engine *e) {
  const uint64_t seed = e->launch.seed;
  return seed < 2 ? (enum Style)seed : seed / 2 % 2 ? LONG_DELAYS : SHORT_DELAYS;
}

void contend_at_start(Engine *e, Warp *w) {
  w->parks = 0;
  w->parked = style(e) >= SHORT_DELAYS && random_below(e, 2);
}

bool contends(Engine *e, Warp *w, const Instruction *in) {
  if (in->op != OP_atomic && !(in->flags & (FLAG_VOLATILE | FLAG_POLL))) return false;
  switch (style(e)) {
    case IN_STEP: return true;
    case UNINTERRUPTED: return false;
    case SHORT_DELAYS: w->parked = random_below(e, 2); return w->parked || random_below(e, 2);
    default:
      // Each delay makes the next less likely, so that a loop of atomics is not delayed in every round.
      w->parked = !random_below(e, 2 + (uint64_t)w->parks * w->parks);
      w->parks += w->parked;
      return w->parked;
  }
}

bool stays_parked(Engine *e, Warp *w) {
  if (style(e) == SHORT_DELAYS || e->was_stalled) w->parked = random_below(e, 3);
  return w->parked;
}

static bool leads_to(const Engine *e, uint32_t from, uint32_t to) {
  return e->launch.leads_to[(uint64_t)from * ((e->program.block_count + 7) / 8) + to / 8] >> to % 8 & 1;
}

// The latest block that no other lanes are on their way to. So the second arm of an `if` runs before the
// first, and the lanes still join after it.
Path take_latest_path(const Engine *e, Warp *w) {
  int chosen = 0;
  for (int other = 1; other < w->ready_count; other++) {
    if (leads_to(e, w->ready[other].block, w->ready[chosen].block)) other = ++chosen;
  }
  const Path path = w->ready[chosen];
  memmove(w->ready + chosen, w->ready + chosen + 1, (size_t)(--w->ready_count - chosen) * sizeof path);
  return path;
}
