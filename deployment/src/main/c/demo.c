/* `kymo demo`: heat spreading over a plate, by implicit steps that conjugate gradients solve.
 * It is plain C that makes the calls Kokkos would, so that the demo needs no Kokkos. */
#include <math.h>
#include <string.h>

#include "tool_loader.h"

enum { SIDE = 384, CELLS = SIDE * SIDE, STEPS = 30, SERIAL = 1 };
static const double DIFFUSION = 20, TOLERANCE = 1e-8;
static const struct kokkos_space HOST = {"Host"};

static struct tool tool;

struct view {
  const char *label;
  double *cells;
};

static struct view new_view(const char *label) {
  struct view view = {label, calloc(CELLS, sizeof(double))};
  if (!view.cells) exit(1);
  tool.allocate_data(HOST, label, view.cells, CELLS * sizeof(double));
  return view;
}

static void free_view(struct view view) {
  tool.deallocate_data(HOST, view.label, view.cells, CELLS * sizeof(double));
  free(view.cells);
}

static void deep_copy(struct view to, struct view from) {
  size_t bytes = CELLS * sizeof(double);
  tool.begin_deep_copy(HOST, to.label, to.cells, HOST, from.label, from.cells, bytes);
  memcpy(to.cells, from.cells, bytes);
  tool.end_deep_copy();
}

/* y = (1 - DIFFUSION * Laplacian) x, with the edge held at 0. */
static void apply_stencil(struct view y, struct view x) {
  uint64_t id;
  tool.begin_parallel_for("stencil", SERIAL, &id);
  for (int row = 1; row < SIDE - 1; row++) {
    for (int i = row * SIDE + 1; i < (row + 1) * SIDE - 1; i++) {
      double around = x.cells[i - 1] + x.cells[i + 1] + x.cells[i - SIDE] + x.cells[i + SIDE];
      y.cells[i] = x.cells[i] + DIFFUSION * (4 * x.cells[i] - around);
    }
  }
  tool.end_parallel_for(id);
}

/* y = a x + b y */
static void combine(const char *name, struct view y, double a, struct view x, double b) {
  uint64_t id;
  tool.begin_parallel_for(name, SERIAL, &id);
  for (int i = 0; i < CELLS; i++) y.cells[i] = a * x.cells[i] + b * y.cells[i];
  tool.end_parallel_for(id);
}

static double dot(struct view x, struct view y) {
  uint64_t id;
  double sum = 0;
  tool.begin_parallel_reduce("dot", SERIAL, &id);
  for (int i = 0; i < CELLS; i++) sum += x.cells[i] * y.cells[i];
  tool.end_parallel_reduce(id);
  return sum;
}

/* Advances the temperature by one step, and returns the iterations taken. */
static int solve(struct view temperature) {
  tool.push_profile_region("solve");
  struct view residual = new_view("residual"), direction = new_view("direction");
  struct view product = new_view("product");
  deep_copy(residual, temperature);
  apply_stencil(product, temperature);
  combine("update residual", residual, -1, product, 1);
  deep_copy(direction, residual);
  int iterations = 0;
  tool.push_profile_region("cg");
  for (double error = dot(residual, residual); sqrt(error) > TOLERANCE; iterations++) {
    apply_stencil(product, direction);
    double length = error / dot(direction, product), previous = error;
    combine("update solution", temperature, length, direction, 1);
    combine("update residual", residual, -length, product, 1);
    error = dot(residual, residual);
    combine("update direction", direction, 1, residual, error / previous);
  }
  tool.pop_profile_region();
  free_view(product);
  free_view(direction);
  free_view(residual);
  tool.pop_profile_region();
  return iterations;
}

static void heat_centre(struct view temperature) {
  uint64_t id;
  tool.begin_parallel_for("heat centre", SERIAL, &id);
  for (int row = 1; row < SIDE - 1; row++) {
    for (int column = 1; column < SIDE - 1; column++) {
      double distance =
          sqrt((row - SIDE / 2) * (row - SIDE / 2) + (column - SIDE / 2) * (column - SIDE / 2));
      temperature.cells[row * SIDE + column] = distance < SIDE / 8 ? 100 : 1;
    }
  }
  tool.end_parallel_for(id);
}

/* An argument is the number of steps. */
int main(int count, char **arguments) {
  int steps = count > 1 ? atoi(arguments[1]) : STEPS;
  puts("This demo only stands in for Kokkos: it is plain C that makes the same tool calls.");
  fflush(stdout);
  tool = load_tool();
  start_tool(&tool, NULL);
  tool.push_profile_region("set up");
  struct view temperature = new_view("temperature");
  heat_centre(temperature);
  tool.pop_profile_region();

  int iterations = 0;
  for (int step = 0; step < steps; step++) {
    tool.push_profile_region("time step");
    iterations += solve(temperature);
    tool.pop_profile_region();
  }
  printf("Heat on a %d x %d plate: %d steps took %d iterations; the centre is at %.2f degrees.\n",
         SIDE, SIDE, steps, iterations, temperature.cells[CELLS / 2 + SIDE / 2]);
  fflush(stdout);
  free_view(temperature);
  tool.finalize_library();
  return 0;
}
