// Shuffles, votes, reductions and scans, across a warp or a group.
#include "engine.h"

enum { MEMBER_TICKS = 50 };

// One lane or item. `in` is null if it takes no part.
typedef struct {
  const Instruction *in;
  Warp *warp;
  unsigned lane;
  uint64_t value;
  Taint taint;
  Cause cause;
} Member;

static Member member(const Instruction *in, Warp *w, unsigned lane) {
  Taint how = undefined_lanes(w, in->a) & bit(lane) ? taints(w, in->a)[lane] : (Taint){0};
  Cause cause = suspect_lanes(w, in->a) & bit(lane) ? causes(w, in->a)[lane] : 0;
  return (Member){in, w, lane, reg(w, in->a)[lane], how, cause};
}

// The value is as doubtful as `from`.
static void give(Engine *e, const Member *to, uint64_t value, const Member *from) {
  Taint how = from->taint;
  reg(to->warp, to->in->d)[to->lane] = value & low_mask(to->in->bits);
  define(to->warp, to->in->d, bit(to->lane));
  how.bits &= low_mask(to->in->bits);
  if (how.bits) taint(e, to->warp, to->in->d, to->lane, how);
  if (from->cause) suspect(e, to->warp, to->in->d, to->lane, from->cause);
}

static void shuffle(Engine *e, const Member *members, uint64_t count, const Member *to) {
  uint64_t source = reg(to->warp, to->in->b)[to->lane];
  require_defined(e, to->warp, to->in, to->in->b, bit(to->lane), USE_ADDRESS);
  if (source < count && members[source].in) {
    give(e, to, members[source].value, &members[source]);
  } else {
    give(e, to, 0, &(Member){.taint = {UINT64_MAX, ORIGIN_SHUFFLE, to->in->site, NONE, (uint32_t)source}});
  }
}

static void match(Engine *e, const Member *members, uint64_t count, const Member *to) {
  Mask same = 0;
  for (uint64_t i = 0; i < count && i < MAX_WARP_WIDTH; i++) {
    same |= (Mask)(members[i].in && members[i].value == to->value) << i;
  }
  give(e, to, same, to);
}

// Adds one member to a running total. A ballot is undefined only in the bits of undefined votes.
static void accumulate(Member *total, const Member *next, uint64_t index, enum Exchange kind) {
  uint64_t undefined = total->taint.bits;
  if (next->taint.bits && !undefined) total->taint = next->taint;
  if (!total->cause) total->cause = next->cause;
  if (kind == EXCHANGE_BALLOT) {
    total->value |= next->value ? bit(index % 64) : 0;
    total->taint.bits = undefined | (next->taint.bits ? bit(index % 64) : 0);
  } else {
    const Instruction *in = next->in;
    total->value =
        total->in ? combine((enum Combine)in->immediate, in->bits, total->value, next->value) : next->value;
    if (next->taint.bits) total->taint.bits = UINT64_MAX;
  }
  total->in = next->in;
}

static void exchange(Engine *e, const Member *members, uint64_t count, enum Exchange kind) {
  Member total = {0};
  charge(e, count * MEMBER_TICKS);
  for (const Member *m = members; m < members + count; m++) {
    if (!m->in) continue;
    if (kind == EXCHANGE_SHUFFLE) {
      shuffle(e, members, count, m);
    } else if (kind == EXCHANGE_MATCH) {
      match(e, members, count, m);
    } else {
      if (kind == EXCHANGE_EXCLUSIVE)
        give(e, m, total.in ? total.value : reg(m->warp, m->in->b)[m->lane], &total);
      accumulate(&total, m, (uint64_t)(m - members), kind);
      if (kind == EXCHANGE_INCLUSIVE) give(e, m, total.value, &total);
    }
  }
  if (kind != EXCHANGE_REDUCE && kind != EXCHANGE_BALLOT) return;
  for (const Member *m = members; m < members + count; m++) {
    if (m->in) give(e, m, total.value, &total);
  }
}

void exchange_in_warp(Engine *e, Warp *w, Mask lanes) {
  Member members[MAX_WARP_WIDTH];
  for (unsigned lane = 0; lane < e->device.warp_width; lane++) members[lane].in = NULL;
  FOR_WAITS (wait, w) {
    FOR_LANES (lane, wait->mask & lanes) members[lane] = member(wait->at, w, lane);
  }
  exchange(e, members, e->device.warp_width, members[first_lane(lanes)].in->mode);
}

void exchange_in_group(Engine *e, Group *g, const Instruction *in) {
  Member *members = allocate(e, e->group_size, sizeof(Member));
  FOR_WARPS (w, e, g) {
    FOR_WAITS (wait, w) {
      if (wait->at->op != OP_group_exchange) continue;
      FOR_LANES (lane, wait->mask) members[w->first_item + lane] = member(wait->at, w, lane);
    }
  }
  exchange(e, members, e->group_size, in->mode);
  release(e, members);
}
