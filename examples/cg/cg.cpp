// Solves a 2D Poisson problem by conjugate gradients, with Kokkos and Kokkos Kernels.
// It knows nothing of Kymo. Under mpirun each rank solves a problem of its own, and higher ranks
// get larger ones, so that a report has an imbalance to show.
#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <Kokkos_Core.hpp>

#include <cmath>
#include <cstdio>
#include <cstdlib>

#ifdef WITH_MPI
#define OMPI_SKIP_MPICXX
#include <mpi.h>
#endif

using Space = Kokkos::DefaultExecutionSpace;
using Device = Kokkos::Device<Space, Space::memory_space>;
using Matrix = KokkosSparse::CrsMatrix<double, int, Device, void, int>;
using Vector = Kokkos::View<double *, Kokkos::LayoutLeft, Device>;

// The five-point stencil on a grid of side x side.
static Matrix assemble(int side) {
  const int rows = side * side, entries = 5 * rows - 4 * side;
  Matrix::row_map_type::non_const_type starts("row starts", rows + 1);
  Matrix::index_type::non_const_type columns("columns", entries);
  Matrix::values_type values("values", entries);
  Kokkos::parallel_scan(
      "assemble", rows, KOKKOS_LAMBDA(int row, int &next, bool final) {
        const int x = row % side, y = row / side;
        const bool present[] = {y > 0, x > 0, true, x < side - 1, y < side - 1};
        const int offsets[] = {-side, -1, 0, 1, side};
        for (int k = 0; k < 5; k++) {
          if (present[k] && final) {
            columns(next) = row + offsets[k];
            values(next) = offsets[k] == 0 ? 4 : -1;
          }
          next += present[k];
        }
        if (final) starts(row + 1) = next;
      });
  return Matrix("poisson", rows, rows, entries, values, starts, columns);
}

// Returns the iterations taken to reduce the residual of A x = b, from x = 0, by 1e-8.
static int solve(const Matrix &a, const Vector &b, const Vector &x) {
  Vector residual("residual", b.size()), direction("direction", b.size());
  Vector product("product", b.size());
  Kokkos::deep_copy(residual, b);
  Kokkos::deep_copy(direction, b);
  double error = KokkosBlas::dot(residual, residual);
  int iterations = 0;
  for (const double goal = 1e-16 * error; error > goal; iterations++) {
    Kokkos::Profiling::pushRegion("iteration");
    KokkosSparse::spmv("N", 1.0, a, direction, 0.0, product);
    const double length = error / KokkosBlas::dot(direction, product), previous = error;
    error = 0;
    Kokkos::parallel_reduce(
        "step and measure", b.size(),
        KOKKOS_LAMBDA(int i, double &sum) {
          x(i) += length * direction(i);
          residual(i) -= length * product(i);
          sum += residual(i) * residual(i);
        },
        error);
    KokkosBlas::axpby(1.0, residual, error / previous, direction);
    Kokkos::Profiling::popRegion();
  }
  return iterations;
}

// Has no label, so Kokkos names it by its C++ type.
template <class Value> struct FillSource {
  Vector source;
  KOKKOS_FUNCTION void operator()(int i) const { source(i) = Value(1) + i % 7; }
};

int main(int argc, char **argv) {
  int rank = 0;
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
  Kokkos::initialize(argc, argv);
  {
    const int side = (argc > 1 ? std::atoi(argv[1]) : 400) * (4 + rank) / 4;
    Kokkos::Profiling::pushRegion("set up");
    const Matrix a = assemble(side);
    Vector b("b", a.numRows()), x("x", a.numRows());
    Kokkos::parallel_for(b.size(), FillSource<double>{b});
    Kokkos::Profiling::popRegion();

    Kokkos::Profiling::pushRegion("solve");
    const int iterations = solve(a, b, x);
    Kokkos::Profiling::popRegion();
    std::printf("rank %d: %d unknowns, %d iterations\n", rank, a.numRows(), iterations);
  }
#ifdef WITH_MPI
  MPI_Barrier(MPI_COMM_WORLD);
#endif
  Kokkos::finalize();
#ifdef WITH_MPI
  MPI_Finalize();
#endif
  return 0;
}
