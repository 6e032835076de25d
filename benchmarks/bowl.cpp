// Asks a tuner for two knobs of 16 values, and spins for what they cost: a bowl with 5% noise, 200
// us at the optimum, which differs between two problem sizes. bowl CONTEXTS [EMPTY] prints the mean
// cost over the optimum's, the loop's milliseconds, the first two costs, and the nanoseconds of an
// empty context.
#include <Kokkos_Core.hpp>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

namespace tools = Kokkos::Tools::Experimental;

tools::VariableInfo whole_number(tools::CandidateValueType quantity) {
  tools::VariableInfo info;
  info.type = tools::ValueType::kokkos_value_int64;
  info.category = tools::StatisticalCategory::kokkos_value_ordinal;
  info.valueQuantity = quantity;
  info.candidates = tools::make_candidate_range(int64_t{0}, int64_t{15}, int64_t{1}, false, false);
  return info;
}

int main(int count, char **words) {
  Kokkos::ScopeGuard kokkos(count, words);
  int contexts = std::atoi(words[1]);
  size_t size = tools::declare_input_type(
      "size", whole_number(tools::CandidateValueType::kokkos_value_unbounded));
  size_t x =
      tools::declare_output_type("x", whole_number(tools::CandidateValueType::kokkos_value_range));
  size_t y =
      tools::declare_output_type("y", whole_number(tools::CandidateValueType::kokkos_value_range));
  std::mt19937 random(std::random_device{}());
  std::normal_distribution<> noise(1, 0.05);

  auto run = [&](int number, double optimum_s) {
    size_t context = tools::get_new_context_id();
    tools::begin_context(context);
    tools::VariableValue input =
        tools::make_variable_value(size, int64_t{number % 2 ? 1000 : 1000000});
    tools::set_input_values(context, 1, &input);
    tools::VariableValue knobs[] = {tools::make_variable_value(x, int64_t{0}),
                                    tools::make_variable_value(y, int64_t{0})};
    tools::request_output_values(context, 2, knobs);
    double off_x = knobs[0].value.int_value - (number % 2 ? 11 : 5),
           off_y = knobs[1].value.int_value - (number % 2 ? 4 : 13);
    double cost = 1 + (off_x * off_x + off_y * off_y) / 36.1; // 5.58 for the defaults
    if (optimum_s > 0) {
      double seconds = optimum_s * cost * noise(random);
      for (Kokkos::Timer spin; spin.seconds() < seconds;) continue;
    }
    tools::end_context(context);
    return cost;
  };

  Kokkos::Timer timer;
  double first[] = {run(0, 200e-6), run(1, 200e-6)}, sum = first[0] + first[1];
  for (int number = 2; number < contexts; number++) sum += run(number, 200e-6);
  double loop_ms = timer.seconds() * 1e3;
  std::printf("%.3f %.0f %.2f %.2f", sum / contexts, loop_ms, first[0], first[1]);
  timer.reset();
  int empty = count > 2 ? std::atoi(words[2]) : 0;
  for (int number = 0; number < empty; number++) run(number, 0);
  std::printf(" %.1f\n", empty ? timer.seconds() * 1e9 / empty : 0);
}
