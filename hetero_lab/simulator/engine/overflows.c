// Follows the result of a signed overflow or of an oversized shift, and reports it once it is used.
//
// Such a result is a suspect. Unlike an unset value it has the bits that a card gives, and the run goes on
// with them. A hash may wrap in every round of a long loop, so following suspects must be cheap.
#include "engine.h"

// The last time that one item went wrong at one site.
struct Mishap {
  uint64_t a, b;
  unsigned reported;  // a bit for each Use
};

static unsigned item_bits(const Engine *e) { return e->clock_shift - e->item_shift; }

static Mishap *mishap_of(const Engine *e, const Group *g, Cause cause) {
  return &g->mishaps[(cause - 1) >> item_bits(e)][(cause - 1) & low_mask(item_bits(e))];
}

void suspect(Engine *e, Warp *w, uint32_t index, unsigned lane, Cause cause) {
  start_following(e, w);
  if (!w->causes) w->causes = allocate(e, e->program.register_count, w->stride * sizeof(Cause));
  w->suspects[index] |= bit(lane);
  causes(w, index)[lane] = cause;
}

static bool goes_wrong(const Instruction *in, uint64_t a, uint64_t b) {
  const uint64_t sign = bit(in->bits - 1u), all = low_mask(in->bits);
  const int64_t x = extend(a, sign), y = extend(b, sign);
  int64_t exact;
  bool lost;
  switch (in->op) {
    case OP_add_checked: lost = __builtin_add_overflow(x, y, &exact); break;
    case OP_sub_checked: lost = __builtin_sub_overflow(x, y, &exact); break;
    case OP_mul_checked:
    case OP_mul_checked_i32: lost = __builtin_mul_overflow(x, y, &exact); break;
    case OP_sdiv:
    case OP_srem: return a == sign && b == all;
    default: return b >= in->bits + in->immediate;
  }
  return lost || exact != extend((uint64_t)exact & all, sign);
}

static void note_mishap(Engine *e, Warp *w, const Instruction *in, unsigned lane) {
  Group *g = w->group;
  if (e->clock_shift >= 8 * sizeof(Cause)) stop(e, STATUS_NO_MEMORY);
  if (!g->mishaps) g->mishaps = allocate(e, e->program.site_count, sizeof(Mishap *));
  if (!g->mishaps[in->site]) g->mishaps[in->site] = allocate(e, e->group_size, sizeof(Mishap));
  const Cause cause = (in->site << item_bits(e) | (w->first_item + lane)) + 1;
  *mishap_of(e, g, cause) = (Mishap){reg(w, in->a)[lane], reg(w, in->b)[lane], 0};
  suspect(e, w, in->d, lane, cause);
}

// Comes after the result has inherited from its operands, and before it is written. The first cause is kept.
void check_arithmetic(Engine *e, Warp *w, const Instruction *in, Mask mask) {
  const uint64_t *as = reg(w, in->a), *bs = reg(w, in->b);
  Mask wrong = 0;
  FOR_LANES (lane, mask & ~undefined_lanes(w, in->d) & ~suspect_lanes(w, in->d)) {
    if (!goes_wrong(in, as[lane], bs[lane])) continue;
    note_mishap(e, w, in, lane);
    wrong |= bit(lane);
  }
  if (wrong && w->group->traced) trace_event(e, w, EVENT_MISHAP, in->site, wrong, 0);
}

static Mask lanes_holding(const Warp *w, uint32_t index, uint64_t value, Mask mask) {
  Mask lanes = 0;
  FOR_LANES (lane, mask & ~w->suspects[index]) lanes |= (Mask)(reg(w, index)[lane] == value) << lane;
  return lanes;
}

// Leaves each operand only those of its suspect lanes in which it makes a difference to the result.
static void drop_discarded(const Warp *w, const Instruction *in, Mask from[3]) {
  uint64_t absorbing = 0;
  switch (in->op) {
    case OP_select: {
      const Mask otherwise = lanes_holding(w, in->a, 0, from[1] | from[2]);
      from[1] &= ~otherwise;
      from[2] &= otherwise;
      return;
    }
    case OP_mix: from[0] = from[1] = 0; return;
    case OP_or: absorbing = low_mask(in->bits); break;
    case OP_and:
    case OP_mul:
    case OP_mul_i32:
    case OP_mul_checked:
    case OP_mul_checked_i32: break;
    default: return;
  }
  from[0] &= ~lanes_holding(w, in->b, absorbing, from[0]);
  from[1] &= ~lanes_holding(w, in->a, absorbing, from[1]);
}

// Comes before the operation itself, which may overwrite an operand.
void pass_suspects(Warp *w, const Instruction *in, Mask mask) {
  const uint32_t sources[] = {in->a, in->b, in->c};
  Mask from[] = {w->suspects[in->a] & mask, w->suspects[in->b] & mask, w->suspects[in->c] & mask};
  drop_discarded(w, in, from);
  Mask rest = from[0] | from[1] | from[2];
  const Mask all = w->suspects[in->d] = (w->suspects[in->d] & ~mask) | rest;
  for (unsigned i = 0; rest; rest &= ~from[i++]) {
    const Cause *given = causes(w, sources[i]);
    Cause *taken = causes(w, in->d);
    if (given == taken) continue;
    if ((from[i] & rest) == all) {
      memcpy(taken, given, w->stride * sizeof(Cause));
    } else {
      FOR_LANES (lane, from[i] & rest) taken[lane] = given[lane];
    }
  }
}

// Each mishap counts once for each kind of use. values[] gets its operands.
void report_suspects(Engine *e, Warp *w, const Instruction *in, uint32_t index, Mask mask, enum Use use) {
  FOR_LANES (lane, suspect_lanes(w, index) & mask) {
    const Cause cause = causes(w, index)[lane];
    Mishap *mishap = mishap_of(e, w->group, cause);
    if (mishap->reported & 1u << use) continue;
    mishap->reported |= 1u << use;
    Fault key = {FAULT_ARITHMETIC,
                 use,
                 in->site,
                 NONE,
                 (cause - 1) >> item_bits(e),
                 .other_item = (uint32_t)((cause - 1) & low_mask(item_bits(e))),
                 .values = {(int64_t)mishap->a, (int64_t)mishap->b}};
    report_fault(e, w, lane, key);
  }
}

// One for each byte of the access's memory, or null while no suspect has been stored there.
static Cause **stored_causes(const Access *access) {
  return &access->warp->group->stored_causes[access->region->space == SPACE_PRIVATE];
}

static void store_suspects(Engine *e, const Access *access, uint32_t source, unsigned skip) {
  const Mask lanes = suspect_lanes(access->warp, source) & access->mask;
  Cause **stored = stored_causes(access);
  if (lanes && !*stored) {
    const bool local = access->region->space == SPACE_LOCAL;
    *stored =
        allocate(e, local ? e->launch.local_bytes : e->launch.private_bytes * e->group_size, sizeof(Cause));
  }
  for (int i = 0; *stored && i < access->count; i++) {
    const Cause cause = lanes & bit(access->lane[i]) ? causes(access->warp, source)[access->lane[i]] : 0;
    for (unsigned byte = 0; byte < access->in->bits / 8u; byte++)
      (*stored)[access->at[i] + skip + byte] = cause;
  }
}

static void load_suspects(Engine *e, const Access *access, uint32_t result, unsigned skip) {
  const Cause *stored = *stored_causes(access);
  for (int i = 0; stored && i < access->count; i++) {
    Cause cause = 0;
    for (unsigned byte = 0; !cause && byte < access->in->bits / 8u; byte++)
      cause = stored[access->at[i] + skip + byte];
    if (cause) suspect(e, access->warp, result, access->lane[i], cause);
  }
}

// Comes after the access. Global memory is the kernel's output, so a suspect is used by being stored there.
void move_suspects(Engine *e, const Access *access) {
  const Instruction *in = access->in;
  const uint32_t *list = e->program.lists + in->list;
  const unsigned size = in->bits / 8u;
  if (in->op == OP_atomic && !is_stored(access->region)) {
    load_suspects(e, access, in->d, 0);
    if (in->mode == COMBINE_STORE || in->mode == COMBINE_EXCHANGE) store_suspects(e, access, 0, 0);
  }
  for (unsigned n = 0; n < in->count; n++) {
    if (!is_stored(access->region)) {
      (in->op == OP_load ? load_suspects : store_suspects)(e, access, list[n], n * size);
    } else if (in->op == OP_store) {
      report_suspects(e, access->warp, in, list[n], access->mask, USE_OUTPUT);
    }
  }
}

void forget_suspects(Engine *e, Group *g) {
  for (int i = 0; i < 2; i++) {
    release(e, g->stored_causes[i]);
    g->stored_causes[i] = NULL;
  }
}
