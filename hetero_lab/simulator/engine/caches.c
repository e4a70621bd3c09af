// What the time model needs to know about a request: which cache serves it, and whom it queues behind.
//
// A device runs thousands of warps side by side, and the engine runs them one after another, so no cache is
// played through. Each line remembers who used it last, and how much has gone by since. The rest follows from
// supposing that a group's warps keep abreast. To stay cheap, a long launch is only watched in spells.
#include "engine.h"

enum { TABLE_BITS = 21, LINES_PER_PASS = 4, PASS_BYTES = 128, ABREAST = 48, WORD_BYTES = 4 };
enum { SPELL = 1 << 19, TICKS_PER_EFFORT = 1536, LINE_EFFORT = 6 };

typedef struct {
  uint32_t l1_time, l2_time;  // the caches' clocks when it was last used
  uint32_t warp;              // who used it last, from 1
  uint16_t first, last;       // how many lines that warp had used, when it first and last used this one
  uint8_t in_l1, in_l2, dirty, used, ever;  // a bit for each sector; `used` is for that warp alone
  uint8_t level, sharers, tag;
  uint8_t phase;  // the last barrier of the group that used it last
} Line;

typedef struct {
  uint32_t turns, lowest, highest;  // the last two are groups
} Queue;

struct Caches {
  Line *lines;
  Queue *queues[3], all;  // for each sector, for each slice of the L2 cache, and one that takes every turn
  uint64_t bytes, effort, rests_in;
  uint32_t l1_time, l2_time;  // they count the lines and the sectors that have come in
  unsigned sector_shift, line_shift;
  bool resting;
};

typedef struct {
  uint64_t line;
  unsigned sectors;
} Visit;

typedef struct {
  int count;
  uint64_t highest;
  Visit each[2 * MAX_WARP_WIDTH];
} Visits;

void open_caches(Engine *e) {
  const Launch *l = &e->launch;
  Caches *c = e->caches = allocate(e, 1, sizeof *c);
  for (const Storage *s = l->storages; s < l->storages + l->storage_count; s++) {
    if (s->address + s->size > c->bytes) c->bytes = s->address + s->size;
  }
  c->sector_shift = first_lane(e->device.sector_bytes);
  c->line_shift = first_lane(l->caches->line_bytes);
  const uint64_t lines = (c->bytes >> c->line_shift) + 1;
  c->lines = allocate(e, lines < bit(TABLE_BITS) ? lines : bit(TABLE_BITS), sizeof(Line));
  c->queues[2] = &c->all;
  e->report.cache_counts = allocate(e, e->program.site_count, sizeof(CacheCount));
}

// A spell of watching ends when it has cost its share of the run, and the next starts with a new group.
static bool is_watching(Engine *e, const Warp *w) {
  Caches *c = e->caches;
  const uint64_t earned = e->report.ticks / TICKS_PER_EFFORT;
  if (e->launch.sample) return true;
  c->resting = c->resting ? c->effort > earned || c->rests_in == w->group->turn : c->effort > earned + SPELL;
  c->rests_in = w->group->turn;
  if (c->resting) e->next_spell = c->effort * TICKS_PER_EFFORT;
  return !c->resting;
}

// Past its capacity a cache still keeps a share of the lines, as if it dropped them at random.
static bool survives(uint64_t crowd, uint64_t capacity, uint64_t line) {
  return crowd <= capacity || mix(line, crowd) % crowd < capacity;
}

static Line *find(Caches *c, uint64_t number) {
  const uint64_t tag = number >> TABLE_BITS;
  Line *line = &c->lines[(number + tag * 0x9E377) & low_mask(TABLE_BITS)];
  if (line->tag != (uint8_t)tag) *line = (Line){.tag = (uint8_t)tag};
  return line;
}

// Drops what would have left the caches by now, and hands the line to this warp.
static void age(Engine *e, Line *line, uint64_t number, const Warp *w) {
  const CacheRules *r = e->launch.caches;
  Caches *c = e->caches;
  const uint32_t group = (uint32_t)(w->group->turn * e->warp_count) + 1, warp = group + w->index;
  const bool same_warp = line->warp == warp, same_group = line->warp - group < e->warp_count;
  const int16_t lead = (int16_t)(w->lines - (same_warp ? line->last : line->first));
  const uint64_t apart = (uint64_t)(lead < 0 ? -lead : lead);
  if (!same_group) line->sharers += line->sharers < r->sharers;
  // A line that many groups have used is in every unit's cache.
  const bool everywhere = line->sharers >= r->sharers && c->l1_time - line->l1_time < r->l1_lines;
  const bool all_fit = c->bytes >> c->line_shift < r->l1_lines;
  const bool stays =
      same_group && (all_fit || (r->l1_lines && survives(apart * r->unit_warps, r->l1_lines, number)));
  if (!everywhere && !stays) line->in_l1 = 0;
  const uint64_t crowd = same_warp && c->bytes > r->l2_bytes ? apart * r->all_warps << c->line_shift : 0;
  const bool old = (uint64_t)(c->l2_time - line->l2_time) << c->sector_shift >= r->l2_bytes;
  if (old || !survives(crowd, r->l2_bytes, number)) line->in_l2 = line->dirty = 0;
  // Whatever was on its way before a barrier has arrived by then.
  if (same_group && line->phase != (uint8_t)w->group->last_barrier) line->level = LEVEL_L1;
  line->phase = (uint8_t)w->group->last_barrier;
  if (!same_warp) {
    if (apart > ABREAST || !(same_group || r->together)) line->level = LEVEL_L1;
    line->warp = warp;
    line->first = w->lines;
    line->used = 0;
  }
  line->last = w->lines;
}

// Main memory moves whole bursts.
static unsigned in_bursts(const Engine *e, unsigned sectors) {
  const unsigned each = e->launch.caches->burst_bytes >> e->caches->sector_shift;
  for (unsigned first = 0; each > 1 && first < 8; first += each) {
    const unsigned burst = (unsigned)low_mask(each) << first;
    if (sectors & burst) sectors |= burst;
  }
  return sectors;
}

static void add_flow(Flow *flow, unsigned sectors, unsigned ever) {
  flow->lines += sectors != 0;
  flow->new_sectors += (uint64_t)lane_count(sectors & ~ever);
  flow->old_sectors += (uint64_t)lane_count(sectors & ever);
}

// Returns the level that the warp waits for. That may be another warp's miss, which is still on its way.
static enum Level visit(Engine *e, const Access *access, Visit v, CacheCount *count) {
  const Instruction *in = access->in;
  Caches *c = e->caches;
  Line *line = find(c, v.line);
  age(e, line, v.line, access->warp);
  const bool cached = in->op == OP_load && !(in->flags & (FLAG_VOLATILE | FLAG_POLL));
  const unsigned asked = v.sectors & ~(cached ? line->in_l1 : 0u), absent = asked & ~line->in_l2;
  const unsigned fetched = in->op == OP_store ? 0 : in_bursts(e, absent) & ~line->in_l2;
  add_flow(&count->l2, asked, 0);
  add_flow(&count->fetched, fetched, line->ever);
  if (writes(in)) {
    add_flow(&count->dirtied, v.sectors & ~line->dirty, line->ever & ~line->in_l2);
    count->unfilled_sectors += (uint64_t)lane_count(absent & ~fetched);
    line->dirty |= v.sectors;
  }
  c->l1_time += cached && !line->in_l1;
  c->l2_time += (uint32_t)lane_count(absent | fetched);
  line->l1_time = c->l1_time;
  line->l2_time = c->l2_time;
  line->in_l1 |= cached ? v.sectors : 0;
  line->in_l2 |= absent | fetched;
  line->ever |= line->in_l2;
  const enum Level level = fetched ? LEVEL_MEMORY : asked ? LEVEL_L2 : LEVEL_L1;
  const bool follows = v.sectors & ~line->used;
  line->used |= line->level == LEVEL_MEMORY || fetched ? in_bursts(e, v.sectors) : v.sectors;
  if (level > line->level) line->level = (uint8_t)level;
  return follows ? line->level : level;
}

// Adds sectors to their line's visit. Lanes mostly go upwards, and then nothing need be searched.
static void gather(const Caches *c, Visits *v, uint64_t start, uint64_t end) {
  const unsigned shift = c->line_shift - c->sector_shift;
  for (uint64_t sector = start >> c->sector_shift; sector <= (end - 1) >> c->sector_shift; sector++) {
    const uint64_t line = sector >> shift;
    int i = line > v->highest ? -1 : v->count - 1;
    while (i >= 0 && v->each[i].line != line) i--;
    if (i < 0) v->each[i = v->count++] = (Visit){line, 0};
    v->each[i].sectors |= 1u << (sector & low_mask(shift));
    if (line > v->highest) v->highest = line;
  }
}

// The most lanes that want one bank. With `shared`, those that want the same word count as one.
static unsigned deepest_bank(const Device *d, const Access *access, bool shared) {
  const unsigned unit = access->size > d->bank_bytes ? access->size : d->bank_bytes;
  const unsigned shift = first_lane(unit), banks = d->banks ? d->banks * d->bank_bytes >> shift : 1;
  uint8_t depth[64] = {0}, deepest = 0;
  uint64_t highest = 0;
  for (int i = 0; i < access->count; i++) {
    int same = shared && access->at[i] >> shift <= highest ? i - 1 : -1;
    if (access->at[i] >> shift > highest) highest = access->at[i] >> shift;
    while (same >= 0 && access->at[same] >> shift != access->at[i] >> shift) same--;
    uint8_t *bank = &depth[access->at[i] >> shift & (banks - 1)];
    if (same < 0 && ++*bank > deepest) deepest = *bank;
  }
  return deepest;
}

static void join_queue(Engine *e, int kind, uint64_t index, uint32_t group) {
  Queue *queue = &e->caches->queues[kind][index];
  Hotspot *hottest = &e->report.hotspots[kind];
  if (!queue->turns++ || group < queue->lowest) queue->lowest = group;
  if (group > queue->highest) queue->highest = group;
  if (queue->turns > hottest->turns) *hottest = (Hotspot){queue->turns, queue->highest - queue->lowest};
}

// One turn serves different words of a sector together, but each word only once.
static void queue_atomics(Engine *e, const Access *access, uint64_t base, bool combined) {
  Caches *c = e->caches;
  const unsigned shifts[] = {c->sector_shift, first_lane(e->launch.caches->slice_bytes)};
  for (int kind = 0; kind < 2 && !c->queues[kind]; kind++)
    c->queues[kind] =
        allocate(e, (c->bytes >> shifts[kind]) + 2 * e->launch.storage_count + 2, sizeof(Queue));
  // Two slices take turns with the halves of two such lengths. Each array is taken to start such a pair.
  const uint64_t first_slice = ((base >> (shifts[1] + 1)) + access->region->storage) * 2;
  uint8_t turn[MAX_WARP_WIDTH];
  const uint32_t group = (uint32_t)access->warp->group->id;
  for (int i = 0; i < (combined ? 1 : access->count); i++) {
    const uint64_t address = base + access->at[i];
    uint8_t taken = 0;
    turn[i] = 1;
    for (int j = 0; j < i; j++) {
      turn[i] += access->at[j] == access->at[i];
      if (!((address ^ (base + access->at[j])) >> c->sector_shift) && turn[j] > taken) taken = turn[j];
    }
    if (turn[i] <= taken) continue;
    join_queue(e, 0, address >> shifts[0], group);
    const uint64_t pair = access->at[i] >> shifts[1] & ~UINT64_C(1),
                   half = access->at[i] >> (shifts[1] - 1) & 1;
    join_queue(e, 1, first_slice + pair + half, group);
    join_queue(e, 2, 0, group);
  }
}

static void watch_global(Engine *e, const Access *access, Extent dense, CacheCount *count) {
  Caches *c = e->caches;
  const uint64_t base = e->launch.storages[access->region->storage].address;
  Visits visits;
  visits.count = 0;
  visits.highest = 0;
  unsigned passes = (access->size * (unsigned)access->count + PASS_BYTES - 1) / PASS_BYTES;
  if (dense.end) {
    gather(c, &visits, base + dense.start, base + dense.end);
  } else {
    for (int i = 0; i < access->count; i++)
      gather(c, &visits, base + access->at[i], base + access->at[i] + access->size);
    const int lines = visits.count;
    // The L1 cache has the same banks as local memory, and looks up only a few lines at a time.
    const unsigned conflicts = e->device.banks ? deepest_bank(&e->device, access, true) : (unsigned)lines;
    const unsigned lookups = ((unsigned)lines + LINES_PER_PASS - 1) / LINES_PER_PASS;
    passes = conflicts > passes ? conflicts : passes;
    passes = lookups > passes ? lookups : passes;
    c->effort += (uint64_t)(access->count * (1 + lines / 4));
  }
  enum Level slowest = LEVEL_L1;
  for (int i = 0; i < visits.count; i++) {
    const enum Level level = visit(e, access, visits.each[i], count);
    slowest = level > slowest ? level : slowest;
    access->warp->lines++;
  }
  count->served[slowest]++;
  count->passes += passes;
  count->lines += (uint64_t)visits.count;
  c->effort += LINE_EFFORT * (uint64_t)(visits.count + 1);
  if (access->in->op == OP_atomic && writes(access->in)) {
    queue_atomics(e, access, base, e->launch.caches->combined[access->in->site]);
    c->effort += (uint64_t)(access->count * access->count / 4);
  }
}

// The lanes' private memories are interleaved word by word, so lanes that use the same word share a line.
static void watch_private(Engine *e, const Access *access, CacheCount *count) {
  const unsigned words = (access->size + WORD_BYTES - 1) / WORD_BYTES;
  const unsigned lanes_shift = e->caches->sector_shift - first_lane(WORD_BYTES);
  uint64_t lines = 0, sectors = 0;
  for (int i = 0; i < access->count; i++) {
    int same = i - 1;
    while (same >= 0 && access->at[same] / WORD_BYTES != access->at[i] / WORD_BYTES) same--;
    lines += same < 0;
    sectors += same < 0 || (access->lane[same] ^ access->lane[i]) >> lanes_shift;
  }
  count->private_requests++;
  count->private_passes += (lines + LINES_PER_PASS - 1) / LINES_PER_PASS * words;
  count->private_lines += lines * words;
  count->private_sectors += sectors * words;
  e->caches->effort += (uint64_t)access->count * (2 + lines / 4);
}

void watch_caches(Engine *e, const Access *access, Extent dense) {
  CacheCount *count = &e->report.cache_counts[access->in->site];
  const uint64_t watched = count->requests + count->local_atomics + count->private_requests;
  if (watched >= ALWAYS_WATCHED && !is_watching(e, access->warp)) return;
  if (access->region->space == SPACE_GLOBAL) {
    count->requests++;
    watch_global(e, access, dense, count);
  } else if (access->region->space == SPACE_PRIVATE) {
    watch_private(e, access, count);
  } else if (access->region->space == SPACE_LOCAL && access->in->op == OP_atomic) {
    count->local_atomics++;
    count->local_turns += deepest_bank(&e->device, access, e->launch.caches->combined[access->in->site]);
    e->caches->effort += (uint64_t)(4 * access->count);
  }
}
