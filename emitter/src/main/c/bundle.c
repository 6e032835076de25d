/* Tools that are linked into one program, and chosen by name when it runs. */
#include <stdlib.h>
#include <string.h>

#include "exports.h"
#include "fanout.h"
#include "system.h"

enum { BUNDLE_LIMIT = 64, NAME_BYTES = 64 };

static kymo_event_set make_kymo(const char *configuration, void *context) {
  (void)context;
  return kymo_get_event_set(configuration);
}

static struct entry {
  char name[NAME_BYTES];
  kymo_tool_factory factory;
  void *context;
  bool active;
} entries[BUNDLE_LIMIT] = {{"kymo", make_kymo, NULL, false}};

static int count = 1;

static struct entry *find(const char *name) {
  for (int i = 0; i < count; i++) {
    if (strcmp(entries[i].name, name) == 0) return &entries[i];
  }
  return NULL;
}

PUBLIC int kymo_bundle_register(const char *name, kymo_tool_factory factory, void *context) {
  if (!name || !*name || strlen(name) >= NAME_BYTES || strpbrk(name, ",; ") || !factory) {
    say("a bundled tool needs a factory, and a name of up to 63 bytes without comma or blank");
  } else if (find(name)) {
    say("the bundle has a tool named %s already", name);
  } else if (count == BUNDLE_LIMIT) {
    say("leaving out %s: a bundle holds at most %d tools", name, BUNDLE_LIMIT);
  } else {
    entries[count] = (struct entry){.factory = factory, .context = context};
    strcpy(entries[count++].name, name);
    return 0;
  }
  return -1;
}

static void refuse(const char *name) {
  char known[512] = "";
  for (int i = 0; i < count; i++) {
    size_t used = strlen(known);
    format_into(known + used, sizeof known - used, "%s%s", i ? ", " : "", entries[i].name);
  }
  say("the bundle has no tool named %s. It has: %s", name, known);
}

PUBLIC kymo_event_set kymo_bundle_activate(const char *names, const char *configuration) {
  bool any = false, with_kymo = false;
  char *list = strdup(names ? names : ""), *rest = list;
  for (char *name; (name = strsep(&rest, ",; "));) {
    struct entry *entry = find(name);
    if (!entry && *name) refuse(name);
    if (!entry || entry->active) continue;
    any = entry->active = true;
    kymo_event_set set = entry->factory(configuration ? configuration : "", entry->context);
    struct tool tool;
    memcpy(&tool, &set, sizeof tool);
    if (set.callbacks[0] == exports_event_set().callbacks[0]) {
      with_kymo = true;
    } else {
      fanout_add(&tool, name);
    }
  }
  free(list);
  if (any && !with_kymo) fanout_leave_out_kymo();
  return any ? exports_event_set() : (kymo_event_set){0};
}
