// Follows uninitialised bits through arithmetic, and reports them once they decide something.
#include "engine.h"

enum { TAINT_TICKS = 40 };

void start_following(Engine *e, Warp *w) {
  if (w->tainted) return;
  if (!w->undefined) {
    w->undefined = allocate(e, e->program.register_count, sizeof(Mask));
    w->suspects = allocate(e, e->program.register_count, sizeof(Mask));
  }
  memset(w->suspects, 0, e->program.register_count * sizeof(Mask));
  w->tainted = true;
}

void taint(Engine *e, Warp *w, uint32_t index, unsigned lane, Taint how) {
  start_following(e, w);
  if (!w->taints) w->taints = allocate(e, e->program.register_count, w->stride * sizeof(Taint));
  charge(e, TAINT_TICKS);
  w->undefined[index] |= bit(lane);
  taints(w, index)[lane] = how;
}

static Taint taint_of(const Warp *w, uint32_t index, unsigned lane) {
  return w->undefined[index] & bit(lane) ? taints(w, index)[lane] : (Taint){0};
}

// Exact for the operations that pack and unpack fields, so that a half-filled word keeps its good half.
static uint64_t undefined_bits(const Instruction *in, uint64_t a, uint64_t b, uint64_t in_a, uint64_t in_b) {
  const uint64_t sign = bit(in->source_bits - 1u), all = UINT64_MAX, either = in_a | in_b;
  switch (in->op) {
    case OP_mov:
    case OP_trunc:
    case OP_fneg:
    case OP_xor: return either;
    case OP_sext: return (uint64_t)extend(in_a, sign);
    case OP_and: return either & (a | in_a) & (b | in_b);
    case OP_or: return either & (~a | in_a) & (~b | in_b);
    case OP_shl_checked:
    case OP_shl: return in_b ? all : b < 64 ? in_a << b : 0;
    case OP_lshr_checked:
    case OP_lshr: return in_b ? all : b < 64 ? in_a >> b : 0;
    case OP_ashr_checked:
    case OP_ashr: return in_b ? all : (uint64_t)(extend(in_a, sign) >> (b < 63 ? b : 63));
    case OP_mul:
    case OP_mul_i32:
    case OP_mul_checked:
    case OP_mul_checked_i32:
      if (!(a | in_a) || !(b | in_b)) return 0;
      __attribute__((fallthrough));
    case OP_add:
    case OP_add_checked:
    case OP_sub_checked:
    case OP_sub: return either | -either;  // carries only go up
    case OP_mix: return 0;
    default: return all;
  }
}

// Comes before the operation itself, which may overwrite an operand.
void propagate(Engine *e, Warp *w, const Instruction *in, Mask mask) {
  Mask lanes = (w->undefined[in->a] | w->undefined[in->b] | w->undefined[in->c]) & mask;
  w->undefined[in->d] &= ~mask | lanes;
  FOR_LANES (lane, lanes) {
    Taint a = taint_of(w, in->a, lane), b = taint_of(w, in->b, lane), c = taint_of(w, in->c, lane);
    uint64_t first = reg(w, in->a)[lane];
    Taint result = a.bits ? a : b.bits ? b : c;
    if (in->op == OP_select && !a.bits) {
      result = first ? b : c;
    } else {
      result.bits = undefined_bits(in, first, reg(w, in->b)[lane], a.bits, b.bits) & low_mask(in->bits);
    }
    if (result.bits) {
      taint(e, w, in->d, lane, result);
    } else {
      w->undefined[in->d] &= ~bit(lane);
    }
  }
}

void report_undefined(Engine *e, Warp *w, const Instruction *in, unsigned lane, Taint how, enum Use use) {
  Fault key = {FAULT_UNDEFINED, use, in->site, how.region, how.subject, how.origin, .offset = how.offset};
  report_fault(e, w, lane, key);
}

// For a use of the register. Returns the lanes in which it has no value.
Mask require_defined(Engine *e, Warp *w, const Instruction *in, uint32_t index, Mask mask, enum Use use) {
  Mask lanes = undefined_lanes(w, index) & mask;
  FOR_LANES (lane, lanes) report_undefined(e, w, in, lane, taints(w, index)[lane], use);
  // A check that the compiler added is no use of the source's.
  const bool own = in->op != OP_check || in->flags & FLAG_FATAL;
  if (own && suspect_lanes(w, index) & mask) report_suspects(e, w, in, index, mask & ~lanes, use);
  return lanes;
}
