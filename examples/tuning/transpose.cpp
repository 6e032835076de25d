// Transposes a matrix three ways, and prints each one's time: in blocks of a size that the program
// asks a tuner for, in Kokkos's own tiles, and by teams whose size is left to Kokkos.
#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace tools = Kokkos::Tools::Experimental;

using Matrix = Kokkos::View<double **>;

size_t declare_block() {
  int64_t sizes[] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512};
  tools::VariableInfo block;
  block.type = tools::ValueType::kokkos_value_int64;
  block.category = tools::StatisticalCategory::kokkos_value_ratio;
  block.valueQuantity = tools::CandidateValueType::kokkos_value_set;
  block.candidates = tools::make_candidate_set(sizeof sizes / sizeof *sizes, sizes);
  return tools::declare_output_type("block", block);
}

void in_blocks(Matrix to, Matrix from) {
  static size_t variable = declare_block();
  size_t context = tools::get_new_context_id();
  tools::begin_context(context);
  tools::VariableValue answer = tools::make_variable_value(variable, int64_t{256});
  tools::request_output_values(context, 1, &answer);

  int size = from.extent_int(0), block = static_cast<int>(answer.value.int_value);
  int across = (size + block - 1) / block;
  Kokkos::parallel_for(
      "blocks", across * across, KOKKOS_LAMBDA(int number) {
        int top = number / across * block, left = number % across * block;
        for (int i = top; i < top + block && i < size; i++) {
          for (int j = left; j < left + block && j < size; j++) to(i, j) = from(j, i);
        }
      });
  tools::end_context(context);
}

void in_tiles(Matrix to, Matrix from) {
  Kokkos::MDRangePolicy<Kokkos::Rank<2>> all({0, 0}, {from.extent(0), from.extent(1)});
  Kokkos::parallel_for(
      "tiles", all, KOKKOS_LAMBDA(int i, int j) { to(i, j) = from(j, i); });
}

void by_teams(Matrix to, Matrix from) {
  using Teams = Kokkos::TeamPolicy<>;
  int size = from.extent_int(0);
  Kokkos::parallel_for(
      "teams", Teams(size, Kokkos::AUTO), KOKKOS_LAMBDA(const Teams::member_type &team) {
        int i = team.league_rank();
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, size),
                             [&](int j) { to(i, j) = from(j, i); });
      });
}

int main(int count, char **words) {
  Kokkos::ScopeGuard kokkos(count, words);
  int size = count > 1 ? std::atoi(words[1]) : 1024, steps = count > 2 ? std::atoi(words[2]) : 500;
  Matrix from("from", size, size), to("to", size, size);
  auto time = [&](const char *name, void (*transpose)(Matrix, Matrix)) {
    Kokkos::Timer timer;
    for (int step = 0; step < steps; step++) transpose(to, from);
    Kokkos::fence();
    std::printf("%s %.1f us\n", name, timer.seconds() * 1e6 / steps);
  };
  time("blocks", in_blocks);
  time("tiles", in_tiles);
  time("teams", by_teams);
}
