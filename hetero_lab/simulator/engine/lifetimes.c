// Catches pointers to a private variable that is gone, or that is another work-item's.
//
// Only the variables whose address may get that far are watched. A pointer to one carries a tag in the upper
// bits of its offset, which says whose variable it was, and in which of its lives. Tags repeat, so a wrong
// pointer can pass, but a right one never fails.
#include "engine.h"

enum { LIFE_BITS = 2, GROUP_SPREAD = 421 };

// Odd while the variable is out of scope. The rest counts its lives.
static uint8_t *state_of(Engine *e, Warp *w, uint32_t region, unsigned lane) {
  Group *g = w->group;
  if (!g->lives) g->lives = allocate(e, e->launch.region_count, e->group_size);
  return &g->lives[(uint64_t)region * e->group_size + w->first_item + lane];
}

static uint64_t tag_for(Engine *e, Warp *w, uint32_t region, unsigned lane) {
  const unsigned owner_bits = TAG_BITS - LIFE_BITS;
  uint64_t owner = (w->group->id * GROUP_SPREAD + w->first_item + lane) & low_mask(owner_bits);
  if (owner == bit(owner_bits - 1)) owner = 0;  // or `p - 1` would wrap round, and compare above p
  const uint64_t life = *state_of(e, w, region, lane) >> 1 & low_mask(LIFE_BITS);
  return owner << LIFE_BITS | life;
}

static bool is_watched(const Engine *e, uint32_t region) {
  return region != NONE && e->launch.regions[region].tagged;
}

uint64_t untagged(const Engine *e, uint64_t pointer) {
  if (!is_watched(e, region_of(e, pointer))) return pointer;
  const int64_t offset = extend(pointer & low_mask(TAG_SHIFT), bit(TAG_SHIFT - 1));
  return (pointer & ~low_mask(POINTER_BITS)) + bit(POINTER_BITS - 1) + (uint64_t)offset;
}

void change_scope(Engine *e, Warp *w, const Instruction *in, Mask mask) {
  FOR_LANES (lane, mask) {
    uint8_t *state = state_of(e, w, (uint32_t)in->immediate, lane);
    if ((*state & 1) != in->mode) ++*state;
  }
}

void add_tag(Engine *e, Warp *w, const Instruction *in, Mask mask) {
  FOR_LANES (lane, mask) {
    const uint64_t pointer = reg(w, in->a)[lane];
    reg(w, in->d)[lane] = displace(pointer, tag_for(e, w, (uint32_t)in->immediate, lane) << TAG_SHIFT);
  }
  define(w, in->d, mask);
}

// The access then goes ahead as on a card, where each item finds its own memory at that address.
static void check_tag(Engine *e, Warp *w, const Instruction *in, unsigned lane, uint64_t pointer) {
  const uint32_t region = region_of(e, pointer);
  const uint64_t plain = untagged(e, pointer);
  if ((uint64_t)offset_of(plain) >= e->launch.regions[region].size) return;  // that is an overrun
  const uint64_t wrong = ((pointer - plain) >> TAG_SHIFT ^ tag_for(e, w, region, lane)) & low_mask(TAG_BITS);
  const bool ended = *state_of(e, w, region, lane) & 1;
  if (!wrong && !ended) return;
  const enum Stray why = wrong >> LIFE_BITS ? STRAY_FOREIGN : ended ? STRAY_ENDED : STRAY_EARLIER;
  report_fault(e, w, lane, (Fault){FAULT_POINTER, why, in->site, region, NONE, .offset = offset_of(plain)});
}

void remove_tag(Engine *e, Warp *w, const Instruction *in, Mask mask) {
  const Mask undefined = undefined_lanes(w, in->a);
  const Instruction copy = {.op = OP_mov, .bits = 64, .source_bits = 64, .d = in->d, .a = in->a};
  if (w->tainted) follow_operands(e, w, &copy, mask);
  FOR_LANES (lane, mask) {
    const uint64_t pointer = reg(w, in->a)[lane];
    if (is_watched(e, region_of(e, pointer)) && !(undefined & bit(lane))) check_tag(e, w, in, lane, pointer);
    reg(w, in->d)[lane] = untagged(e, pointer);
  }
}
