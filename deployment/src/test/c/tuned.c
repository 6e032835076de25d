/* Makes Kokkos's tuning calls for a scenario, and prints a line of answers for each request:
 *   tuned SCENARIO CONTEXTS [ARGUMENT]
 * Most scenarios declare their cost as the goal, so that no test depends on the clock. */
#include <time.h>
#include <unistd.h>

#include "tool_loader.h"

static struct tool tool;
static long contexts, fences, device_busy_until_ns;
static const char *argument = "";

static long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void fence(uint32_t device) {
  (void)device, fences++;
  while (now_ns() < device_busy_until_ns) continue;
}

/* Kokkos passes a temporary, and keeps a copy of it afterwards. */
static struct kokkos_value declare(bool output, const char *name, struct kokkos_variable variable) {
  static size_t ids;
  (output ? tool.declare_output_type : tool.declare_input_type)(name, ++ids, &variable);
  return (struct kokkos_value){
      .id = ids, .variable = memcpy(malloc(sizeof variable), &variable, sizeof variable)};
}

static struct kokkos_value integers(const char *name, int64_t lower, int64_t upper, int64_t step,
                                    bool open) {
  return declare(
      true, name,
      (struct kokkos_variable){KOKKOS_INTEGER, KOKKOS_ORDINAL, KOKKOS_RANGE,
                               .candidates.range = {{lower}, {upper}, {step}, open, open}});
}

static struct kokkos_value reals(const char *name, double lower, double upper, double step) {
  return declare(
      true, name,
      (struct kokkos_variable){
          KOKKOS_REAL, KOKKOS_INTERVAL, KOKKOS_RANGE,
          .candidates.range = {{.real = lower}, {.real = upper}, {.real = step}, true, true}});
}

static struct kokkos_value unbounded(const char *name, enum kokkos_type type) {
  return declare(false, name,
                 (struct kokkos_variable){type,
                                          type == KOKKOS_TEXT ? KOKKOS_CATEGORICAL : KOKKOS_RATIO,
                                          KOKKOS_UNBOUNDED, .for_tool = NULL});
}

static void request(size_t id, size_t inputs, struct kokkos_value *in, size_t outputs,
                    struct kokkos_value *out) {
  tool.begin_context(id);
  tool.request_values(id, inputs, in, outputs, out);
}

static void end_with_goal(size_t id, double amount, bool maximize) {
  static struct kokkos_value goal;
  if (!goal.variable) goal = unbounded("goal", KOKKOS_REAL);
  tool.declare_optimization_goal(id, (struct kokkos_goal){goal.id, maximize});
  goal.value.real = amount;
  tool.end_context(id, goal);
}

static void end(size_t id) { tool.end_context(id, (struct kokkos_value){0}); }

static double square(double x) { return x * x; }

/* Two sizes with different optima. "drift" moves them half way, and "wide" offers other values. */
static void bowl(void) {
  struct kokkos_value size = unbounded("size", KOKKOS_INTEGER);
  struct kokkos_value knobs[] = {integers("x", 0, strcmp(argument, "wide") ? 15 : 16, 1, false),
                                 integers("y", 0, 15, 1, false)};
  for (long i = 0; i < contexts; i++) {
    struct kokkos_value out[] = {knobs[0], knobs[1]};
    size.value.integer = i % 2 ? 1100 + i % 100 : 70000;
    request(1, 1, &size, 2, out);
    bool drifted = strcmp(argument, "drift") == 0 && i > contexts / 2;
    double x = (double)out[0].value.integer - (drifted ? 2
                                               : i % 2 ? 11
                                                       : 9),
           y = (double)out[1].value.integer - (i % 2 ? 5 : 12);
    end_with_goal(1, 1 + (square(x) + square(y)) / 10, false);
    printf("%ld %ld\n", out[0].value.integer, out[1].value.integer);
    if (strcmp(argument, "drift") == 0 || strcmp(argument, "slow") == 0) usleep(300);
    if (strcmp(argument, "pause") == 0 && i == 5) fclose(fopen("paused", "w"));
    while (strcmp(argument, "pause") == 0 && i == 5 && access("resumed", F_OK) != 0) usleep(2000);
  }
}

/* Every kind of variable, with a goal to maximise. */
static void kinds(void) {
  char(*words)[KOKKOS_TEXT_BYTES] = calloc(3, sizeof *words);
  strcpy(words[0], "plain"), strcpy(words[1], "fused"), memset(words[2], 'w', sizeof *words);
  int64_t *sizes = memcpy(malloc(32), (int64_t[]){64, 8, 512, 16}, 32);
  struct kokkos_value knobs[] = {
      declare(true, "variant",
              (struct kokkos_variable){KOKKOS_TEXT, KOKKOS_CATEGORICAL, KOKKOS_SET,
                                       .candidates.set = {3, words}}),
      declare(true, "block",
              (struct kokkos_variable){KOKKOS_INTEGER, KOKKOS_RATIO, KOKKOS_SET,
                                       .candidates.set = {4, sizes}}),
      integers("unroll", 0, 5, 0, true), reals("share", 0, 1, 0),
      declare(true, "free",
              (struct kokkos_variable){KOKKOS_INTEGER, KOKKOS_RATIO, KOKKOS_UNBOUNDED,
                                       .for_tool = NULL})};
  memset(sizes, 0, 32), free(sizes);
  strcpy(knobs[0].value.text, "plain");
  knobs[1].value.integer = 8, knobs[2].value.integer = 1, knobs[3].value.real = 0.5,
  knobs[4].value.integer = 77;
  for (long i = 0; i < contexts; i++) {
    struct kokkos_value out[5];
    request(1, 0, NULL, 5, memcpy(out, knobs, sizeof out));
    end_with_goal(1,
                  (strcmp(out[0].value.text, "fused") ? 1 : 3) *
                      (out[1].value.integer == 512 ? 2 : 1) * (double)out[2].value.integer *
                      (1 + out[3].value.real),
                  true);
    printf("%.63s %ld %ld %f %ld\n", out[0].value.text, out[1].value.integer, out[2].value.integer,
           out[3].value.real, out[4].value.integer);
  }
}

/* The outer choice that looks best until the inner one is tuned is not the best. */
static void nested(void) {
  struct kokkos_value method = integers("method", 0, 1, 1, false),
                      block = integers("block", 0, 15, 1, false);
  struct kokkos_value chosen =
      declare(false, "chosen",
              (struct kokkos_variable){KOKKOS_INTEGER, KOKKOS_CATEGORICAL, KOKKOS_UNBOUNDED,
                                       .for_tool = NULL});
  for (long i = 0; i < contexts; i++) {
    struct kokkos_value outer = method, inner = block;
    request(1, 0, NULL, 1, &outer);
    chosen.value = outer.value;
    request(2, 1, &chosen, 1, &inner);
    double cost = outer.value.integer ? 1 + square((double)inner.value.integer - 14) / 4 : 2;
    end_with_goal(2, cost, false);
    end_with_goal(1, cost, false);
    printf("%ld %ld\n", outer.value.integer, inner.value.integer);
  }
}

/* Its default is no candidate, and it passes each answer back in. */
static void reused(void) {
  struct kokkos_value x = integers("x", 1, 16, 1, false);
  for (long i = 0; i < contexts; i++) {
    request(1, 0, NULL, 1, &x);
    end_with_goal(1, 1 + square((double)x.value.integer - 12), strcmp(argument, "maximize") == 0);
    printf("%ld\n", x.value.integer);
    usleep(100);
  }
}

/* Kokkos 4.6's tile tuner, for two kernels whose names differ after 63 bytes. The argument is the
 * device. A tile takes 8 times as long unless its first fraction is low for one, high for the
 * other. */
static void tiles(void) {
  struct kokkos_value in[] = {unbounded("kokkos.kernel_name", KOKKOS_TEXT),
                              unbounded("kokkos.kernel_type", KOKKOS_TEXT)};
  struct kokkos_value knobs[] = {reals("k_tile_size_0", 0, 0.999, 0.999 / 15),
                                 reals("k_tile_size_1", 0, 0.999, 0.999 / 15)};
  uint32_t device = (uint32_t)strtoul(argument, NULL, 0);
  char name[80] = {0};
  memset(name, 'k', 78);
  memcpy(in[0].value.text, name, KOKKOS_TEXT_BYTES - 1);
  for (long i = 0; i < contexts; i++) {
    struct kokkos_value out[] = {knobs[0], knobs[1]};
    uint64_t id = 0;
    name[77] = i % 2 ? 'b' : 'a';
    tool.begin_parallel_for(name, device, &id);
    tool.begin_context((size_t)i + 1);
    request((size_t)i + 2, 2, in, 2, out);
    device_busy_until_ns =
        now_ns() + (long)(200e3 * (1 + 7 * (i % 2 ? 1 - out[0].value.real : out[0].value.real)));
    while (device == 0 && now_ns() < device_busy_until_ns) continue;
    tool.end_parallel_for(id);
    end((size_t)i + 2), end((size_t)i + 2);
    printf("%f %f %ld\n", out[0].value.real, out[1].value.real, fences);
  }
}

int main(int count, char **words) {
  tool = load_tool();
  start_tool(&tool, fence);
  contexts = atol(words[2]);
  if (count > 3) argument = words[3];
  const struct {
    const char *name;
    void (*run)(void);
  } scenarios[] = {
      {"bowl", bowl}, {"kinds", kinds}, {"nested", nested}, {"reused", reused}, {"tiles", tiles}};
  if (!tool.request_values) puts("no tuner");
  for (size_t i = 0; tool.request_values && i < sizeof scenarios / sizeof *scenarios; i++) {
    if (strcmp(words[1], scenarios[i].name) == 0) scenarios[i].run();
  }
  tool.finalize_library();
  return 0;
}
