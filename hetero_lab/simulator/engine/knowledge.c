// Sets of writes to flags. A channel is a series of writes in which each implies those before it, so a set
// needs only the latest of each channel.
#include "engine.h"

enum { MAX_ENTRIES = 64, COMPARE_TICKS = 6, COPY_TICKS = 30 };

// Shared, and never changed. To stay small it forgets the oldest channels of the family that has the most,
// and stands for every write of that family up to its floor. That can hide a race, but cannot invent one.
struct Knowledge {
  uint64_t references, latest, floors[FAMILIES];
  int count;
  Write entries[];  // sorted by channel
};

static bool is_covered(const uint64_t *floors, Write write) {
  return write.time <= floors[write.channel % FAMILIES];
}

void drop_knowledge(Engine *e, Knowledge **k) {
  if (*k && !--(*k)->references) release(e, *k);
  *k = NULL;
}

static void replace(Engine *e, Knowledge **into, Knowledge *k) {
  k->references++;
  drop_knowledge(e, into);
  *into = k;
}

bool knows(const Knowledge *k, Write write) {
  if (!k || is_covered(k->floors, write)) return k;
  for (int i = 0; i < k->count; i++) {
    if (k->entries[i].channel == write.channel) return k->entries[i].time >= write.time;
  }
  return false;
}

uint64_t latest_known(const Knowledge *k) { return k ? k->latest : 0; }

static bool includes(Engine *e, const Knowledge *all, const Knowledge *part) {
  if (part->latest > all->latest) return false;
  for (int family = 0; family < FAMILIES; family++) {
    if (part->floors[family] > all->floors[family]) return false;
  }
  charge(e, COMPARE_TICKS * (uint64_t)(all->count + part->count));
  const Write *own = all->entries, *end = own + all->count;
  for (const Write *write = part->entries; write < part->entries + part->count; write++) {
    if (is_covered(all->floors, *write)) continue;
    while (own < end && own->channel < write->channel) own++;
    if (own == end || own->channel != write->channel || own->time < write->time) return false;
  }
  return true;
}

static int keep_uncovered(Write *entries, int count, const uint64_t *floors) {
  int kept = 0;
  for (int i = 0; i < count; i++) {
    if (!is_covered(floors, entries[i])) entries[kept++] = entries[i];
  }
  return kept;
}

static void forget_one(const Write *entries, int count, uint64_t *floors) {
  int counts[FAMILIES] = {0};
  uint64_t largest = 0, oldest = UINT64_MAX;
  for (int i = 0; i < count; i++) {
    const uint64_t family = entries[i].channel % FAMILIES;
    if (++counts[family] > counts[largest]) largest = family;
  }
  for (int i = 0; i < count; i++) {
    if (entries[i].channel % FAMILIES == largest && entries[i].time < oldest) oldest = entries[i].time;
  }
  floors[largest] = oldest;
}

// `news` may be the entries of `other`, whose floors then count too.
static void learn(Engine *e, Knowledge **into, const Write *news, int news_count, const Knowledge *other) {
  static const Knowledge nothing;
  const Knowledge *old = *into ?: &nothing;
  other = other ?: &nothing;
  Write merged[2 * MAX_ENTRIES];
  Knowledge head = {.latest = old->latest > other->latest ? old->latest : other->latest};
  for (int i = 0, j = 0; i < old->count || j < news_count;) {
    const bool is_old = j == news_count || (i < old->count && old->entries[i].channel < news[j].channel);
    const Write next = is_old ? old->entries[i++] : news[j++];
    if (next.time > head.latest) head.latest = next.time;
    if (!head.count || merged[head.count - 1].channel != next.channel) {
      merged[head.count++] = next;
    } else if (next.time > merged[head.count - 1].time) {
      merged[head.count - 1] = next;
    }
  }
  for (int f = 0; f < FAMILIES; f++)
    head.floors[f] = old->floors[f] > other->floors[f] ? old->floors[f] : other->floors[f];
  charge(e, COPY_TICKS * (uint64_t)(head.count + 10));
  while ((head.count = keep_uncovered(merged, head.count, head.floors)) > MAX_ENTRIES) {
    forget_one(merged, head.count, head.floors);
  }
  Knowledge *k = allocate(e, 1, sizeof *k + (uint64_t)head.count * sizeof(Write));
  *k = head;
  memcpy(k->entries, merged, (size_t)head.count * sizeof(Write));
  replace(e, into, k);
}

void learn_write(Engine *e, Knowledge **into, Write write) { learn(e, into, &write, 1, NULL); }

void join_knowledge(Engine *e, Knowledge **into, Knowledge *from) {
  if (!from || from == *into) return;
  if (!*into || includes(e, from, *into)) {
    replace(e, into, from);
  } else if (!includes(e, *into, from)) {
    learn(e, into, from->entries, from->count, from);
  }
}
