// Sets of writes to flags. A channel is a series of writes in which each implies those before it, so a set
// needs only the latest of each channel.
#include "engine.h"

enum { MAX_ENTRIES = 64, COMPARE_TICKS = 6, COPY_TICKS = 30 };

// Shared, and never changed. To stay small it forgets which channels its oldest entries were for, and stands
// for every write up to `floor`. That can hide a race, but cannot invent one.
struct Knowledge {
  uint64_t references, floor, latest;
  int count;
  Write entries[];  // sorted by channel
};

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
  if (!k || write.time <= k->floor) return k;
  for (int i = 0; i < k->count; i++) {
    if (k->entries[i].channel == write.channel) return k->entries[i].time >= write.time;
  }
  return false;
}

uint64_t latest_known(const Knowledge *k) { return k ? k->latest : 0; }

static bool includes(Engine *e, const Knowledge *all, const Knowledge *part) {
  if (part->floor > all->floor || part->latest > all->latest) return false;
  charge(e, COMPARE_TICKS * (uint64_t)(all->count + part->count));
  const Write *own = all->entries, *end = own + all->count;
  for (const Write *write = part->entries; write < part->entries + part->count; write++) {
    if (write->time <= all->floor) continue;
    while (own < end && own->channel < write->channel) own++;
    if (own == end || own->channel != write->channel || own->time < write->time) return false;
  }
  return true;
}

static int keep_after(Write *entries, int count, uint64_t floor) {
  int kept = 0;
  for (int i = 0; i < count; i++) {
    if (entries[i].time > floor) entries[kept++] = entries[i];
  }
  return kept;
}

static void learn(Engine *e, Knowledge **into, const Write *news, int news_count, uint64_t floor) {
  const int old_count = *into ? (*into)->count : 0;
  const Write *old = *into ? (*into)->entries : NULL;
  Write merged[2 * MAX_ENTRIES];
  int count = 0;
  for (int i = 0, j = 0; i < old_count || j < news_count;) {
    Write next =
        j == news_count || (i < old_count && old[i].channel < news[j].channel) ? old[i++] : news[j++];
    if (!count || merged[count - 1].channel != next.channel) {
      merged[count++] = next;
    } else if (next.time > merged[count - 1].time) {
      merged[count - 1] = next;
    }
  }
  if (*into && (*into)->floor > floor) floor = (*into)->floor;
  charge(e, COPY_TICKS * (uint64_t)(count + 10));
  while ((count = keep_after(merged, count, floor)) > MAX_ENTRIES) {
    floor = UINT64_MAX;
    for (int i = 0; i < count; i++) floor = merged[i].time < floor ? merged[i].time : floor;
  }
  Knowledge *k = allocate(e, 1, sizeof *k + (uint64_t)count * sizeof(Write));
  *k = (Knowledge){.floor = floor, .latest = floor, .count = count};
  for (int i = 0; i < count; i++) {
    k->entries[i] = merged[i];
    if (merged[i].time > k->latest) k->latest = merged[i].time;
  }
  replace(e, into, k);
}

void learn_write(Engine *e, Knowledge **into, Write write) { learn(e, into, &write, 1, 0); }

void join_knowledge(Engine *e, Knowledge **into, Knowledge *from) {
  if (!from || from == *into) return;
  if (!*into || includes(e, from, *into)) {
    replace(e, into, from);
  } else if (!includes(e, *into, from)) {
    learn(e, into, from->entries, from->count, from->floor);
  }
}
