// Asks a tuner for two knobs of 16 values, and spins for what they cost: surfaces KIND CONTEXTS
// SEED The optimum takes 200 us, with 5% noise, and differs between two problem sizes that take
// turns. It prints the mean cost over the optimum's, and the loop's nanoseconds per context.
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <random>
#include <string>

namespace tools = Kokkos::Tools::Experimental;

using Point = std::array<int64_t, 2>;

tools::VariableInfo whole_number(tools::CandidateValueType quantity, bool ordered) {
  static int64_t values[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  tools::VariableInfo info;
  info.type = tools::ValueType::kokkos_value_int64;
  info.category = ordered ? tools::StatisticalCategory::kokkos_value_ordinal
                          : tools::StatisticalCategory::kokkos_value_categorical;
  info.valueQuantity = quantity;
  info.candidates = tools::make_candidate_set(16, values);
  return info;
}

// On average the defaults, 0 and 0, cost about 5.6.
double bowl(double off_x, double off_y) { return 1 + (off_x * off_x + off_y * off_y) / 36; }

double cost_of(const std::string &kind, Point at, Point best, bool is_late) {
  double off_x = at[0] - best[0], off_y = at[1] - best[1];
  if (kind == "minima") {
    return std::min(bowl(2 * off_x, 2 * off_y),
                    0.3 + bowl(at[0] - (best[0] + 8) % 16, at[1] - (best[1] + 7) % 16));
  }
  if (kind == "categorical") return (1 + (at[0] * 7 + best[0]) % 16 * 0.15) * bowl(0, off_y);
  if (kind == "cliff") return off_x > 0 ? 6 : bowl(0, off_y) - 0.12 * off_x;
  if (kind == "drifting" && is_late) return bowl(at[0] - (best[0] + 7) % 16, off_y);
  return bowl(off_x, off_y);
}

int main(int count, char **words) {
  Kokkos::ScopeGuard kokkos(count, words);
  std::string kind = words[1];
  int contexts = std::stoi(words[2]);
  std::mt19937 random(std::stoi(words[3]));
  std::uniform_int_distribution<int64_t> place(2, 14);
  Point optima[] = {{place(random), place(random)}, {place(random), place(random)}};
  std::lognormal_distribution<> noise(0, kind == "noisy" ? 0.3 : 0.05);
  auto set = tools::CandidateValueType::kokkos_value_set;
  size_t size = tools::declare_input_type(
      "size", whole_number(tools::CandidateValueType::kokkos_value_unbounded, true));
  size_t x = tools::declare_output_type("x", whole_number(set, kind != "categorical"));
  size_t y = tools::declare_output_type("y", whole_number(set, true));
  bool is_nested = kind == "nested", is_empty = kind == "empty";

  double sum = 0;
  Kokkos::Timer timer;
  for (int number = 0; number < contexts; number++) {
    size_t outer = tools::get_new_context_id(), inner = 0;
    tools::begin_context(outer);
    auto input = tools::make_variable_value(size, int64_t{number % 2 ? 1000 : 1000000});
    tools::set_input_values(outer, 1, &input);
    tools::VariableValue knobs[] = {tools::make_variable_value(x, int64_t{0}),
                                    tools::make_variable_value(y, int64_t{0})};
    tools::request_output_values(outer, is_nested ? 1 : 2, knobs);
    if (is_nested) {
      tools::begin_context(inner = tools::get_new_context_id());
      tools::request_output_values(inner, 1, knobs + 1);
    }
    if (!is_empty) {
      double cost = cost_of(kind, {knobs[0].value.int_value, knobs[1].value.int_value},
                            optima[number % 2], number > contexts / 2);
      double seconds = 200e-6 * cost * noise(random);
      for (Kokkos::Timer spin; spin.seconds() < seconds;) continue;
      sum += cost;
    }
    if (is_nested) tools::end_context(inner);
    tools::end_context(outer);
  }
  std::printf("cost %.4f %.1f\n", sum / contexts, timer.seconds() * 1e9 / contexts);
}
