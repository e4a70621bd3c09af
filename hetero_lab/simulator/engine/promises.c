// Holds a kernel to what `restrict` and __ldg promise: that bytes which are written are not also reached
// through another pointer, or through the read-only cache. Barriers make no difference to either.
//
// One ledger is for the whole launch. Another is for the parameters of helpers, whose promise lasts one call.
#include "engine.h"

enum { PAGE_BYTES = 4096, BYTE_TICKS = 2 };
enum Promise { PROMISES_NOTHING, PROMISES_RESTRICT, PROMISES_READ_ONLY };

// A site, with the pointer that it went through: a region, or a helper's parameter.
typedef struct {
  uint32_t site, pointer;
  enum Promise promise;
} Route;

// Each is an index into Ledger.routes, or 0. Two readers through different routes are enough, since a writer
// can share its pointer with only one of them.
typedef struct {
  uint32_t call;
  uint16_t writer, readers[2];
} Users;

struct Ledger {
  List routes;
  uint16_t *route_numbers;  // [site][region]
  Users ***pages;           // [storage][page], and then those of local and of private memory
};

static Ledger *open_ledger(Engine *e) {
  Ledger *l = allocate(e, 1, sizeof *l);
  l->route_numbers = allocate(e, (uint64_t)e->program.site_count * e->launch.region_count, sizeof(uint16_t));
  l->pages = allocate(e, e->launch.storage_count + 2, sizeof *l->pages);
  *APPEND(e, &l->routes, Route) = (Route){0};
  return l;
}

// Gives 0 once the numbers have run out.
static uint16_t number_of(Engine *e, Ledger *l, Route route, uint32_t region) {
  uint16_t *number = &l->route_numbers[(uint64_t)route.site * e->launch.region_count + region];
  if (!*number && l->routes.count <= UINT16_MAX) {
    *number = (uint16_t)l->routes.count;
    *APPEND(e, &l->routes, Route) = route;
  }
  return *number;
}

static Users **pages_of(Engine *e, Ledger *l, const Region *region) {
  const Launch *launch = &e->launch;
  const bool local = region->space == SPACE_LOCAL, own = local || region->space == SPACE_PRIVATE;
  Users ***pages = &l->pages[own ? launch->storage_count + local : region->storage];
  if (*pages) return *pages;
  const uint64_t size = local ? launch->local_bytes
                        : own ? launch->private_bytes * e->group_size
                              : launch->storages[region->storage].size;
  return *pages = allocate(e, size / PAGE_BYTES + 1, sizeof(Users *));
}

static Users *users_of(Engine *e, Users **pages, uint64_t at, uint32_t call) {
  Users **page = &pages[at / PAGE_BYTES];
  if (!*page) *page = allocate(e, PAGE_BYTES, sizeof(Users));
  Users *users = *page + at % PAGE_BYTES;
  if (users->call != call) *users = (Users){call};
  return users;
}

// One of the two writes.
static bool clash(const Route *a, const Route *b) {
  if (a->promise == PROMISES_READ_ONLY || b->promise == PROMISES_READ_ONLY) return true;
  return a->pointer != b->pointer && (a->promise || b->promise);
}

// The earlier user that this access breaks a promise with, or 0.
static uint16_t opponent(const Route *routes, const Users *users, uint16_t own, bool writing) {
  const uint16_t earlier[] = {users->writer, users->readers[0], users->readers[1]};
  for (int i = 0; i < (writing ? 3 : 1); i++) {
    if (earlier[i] && clash(&routes[earlier[i]], &routes[own])) return earlier[i];
  }
  return 0;
}

static void add_user(const Route *routes, Users *users, uint16_t own, bool writing) {
  const Route *first = &routes[users->readers[0]], *route = &routes[own];
  if (writing) {
    users->writer = own;
  } else if (!users->readers[0]) {
    users->readers[0] = own;
  } else if (first->pointer != route->pointer || first->promise != route->promise) {
    if (!users->readers[1] || routes[users->readers[1]].promise < route->promise) users->readers[1] = own;
  }
}

// values[0] gets the pointer that the earlier access went through.
static void enter(Engine *e, const Access *access, enum During span, Route route) {
  const Instruction *in = access->in;
  const uint32_t region = (uint32_t)(access->region - e->launch.regions);
  if (!e->ledgers[span]) e->ledgers[span] = open_ledger(e);
  const uint16_t own = number_of(e, e->ledgers[span], route, region);
  const Route *routes = e->ledgers[span]->routes.items;
  Users **pages = pages_of(e, e->ledgers[span], access->region);
  charge(e, BYTE_TICKS * (uint64_t)access->count * access->size);
  for (int i = 0; own && i < access->count; i++) {
    const unsigned lane = access->lane[i];
    const bool writing = writes(in) && !(access->declined & bit(lane));
    const uint32_t call = span == DURING_CALL ? (uint32_t)reg(access->warp, in->b)[lane] : 0;
    uint16_t other = 0;
    for (uint64_t at = access->at[i]; at < access->at[i] + access->size; at++) {
      Users *users = users_of(e, pages, at, call);
      if (!other) other = opponent(routes, users, own, writing);
      add_user(routes, users, own, writing);
    }
    if (!other) continue;
    Fault key = {
        FAULT_PROMISE, span, in->site, region, routes[other].site, .values = {routes[other].pointer}};
    key.offset = offset_of(reg(access->warp, in->a)[lane]) + (int64_t)in->immediate;
    report_fault(e, access->warp, lane, key);
  }
}

void check_promises(Engine *e, const Access *access) {
  const enum Promise promise = access->in->flags & FLAG_READ_ONLY ? PROMISES_READ_ONLY
                               : access->region->restricted       ? PROMISES_RESTRICT
                                                                  : PROMISES_NOTHING;
  const uint32_t region = (uint32_t)(access->region - e->launch.regions);
  enter(e, access, DURING_LAUNCH, (Route){access->in->site, region, promise});
}

void check_call(Engine *e, const Access *access) {
  const Instruction *in = access->in;
  if (!(in->flags & FLAG_SAME_ARRAY) && !access->region->overlapped) return;
  const uint64_t parameter = reg(access->warp, in->c)[0];
  const enum Promise promise = parameter & 1 ? PROMISES_RESTRICT : PROMISES_NOTHING;
  enter(e, access, DURING_CALL, (Route){in->site, (uint32_t)(parameter >> 1), promise});
}
