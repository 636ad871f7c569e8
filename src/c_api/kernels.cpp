#include "c_api/kernels.hpp"

#include "c_api/arguments.hpp"
#include "faltung/widefield.h"
#include "faltung/widefield.hpp"

using namespace faltung;
using namespace faltung::c_api;
using kernels::PerAxis;

namespace {

template <class T>
PerAxis<T> to_widths(const T* values, int rank, std::string_view name) {
  return rank == 0 ? PerAxis<T>(*non_null(values, name)) : PerAxis<T>(to_list(values, rank, name));
}

template <class T>
void read_list(const T* values, std::int64_t count, std::string_view name, PerAxis<T>& option) {
  const std::vector<T> list = to_option_list(values, count, name);
  if (!list.empty()) option = list.size() == 1 ? PerAxis<T>(list.front()) : PerAxis<T>(list);
}

}  // namespace

faltung_status faltung_kernel_gaussian(const double* sigma, int rank, const faltung_gaussian_options* options,
                                       faltung_kernel** kernel) {
  return create(kernel, "kernel", [&] {
    const faltung_gaussian_options given = read_options(options);
    kernels::GaussianOptions read;
    read_list(given.order, given.order_count, "order", read.order);
    read_list(given.spacing, given.spacing_count, "spacing", read.spacing);
    if (given.truncate != 0) read.truncate = given.truncate;
    return kernels::gaussian(to_widths(sigma, rank, "sigma"), read);
  });
}

faltung_status faltung_kernel_box(const int64_t* size, int rank, faltung_kernel** kernel) {
  return create(kernel, "kernel", [&] { return kernels::box(to_widths(size, rank, "size")); });
}

faltung_status faltung_kernel_disk(const double* radius, const double* spacing, int rank,
                                   faltung_kernel** kernel) {
  return create(kernel, "kernel", [&] {
    return kernels::disk(to_widths(radius, rank, "radius"),
                         spacing == nullptr ? PerAxis(1.0) : to_widths(spacing, rank, "spacing"));
  });
}

faltung_status faltung_kernel_widefield(const faltung_widefield_options* options, faltung_kernel** kernel) {
  return create(kernel, "kernel", [&] {
    const faltung_widefield_options given = read_options(non_null(options, "options"));
    kernels::WidefieldOptions read{given.na, given.wavelength, given.index};
    read_list(given.spacing, given.spacing_count, "spacing", read.spacing);
    read_list(given.taps, given.taps_count, "taps", read.size);
    return kernels::widefield(read);
  });
}

faltung_status faltung_kernel_separable(const double* const* lines, const int64_t* lengths, int rank,
                                        faltung_kernel** kernel) {
  return create(kernel, "kernel", [&] {
    require_list(lines, rank, "lines");
    require_list(lengths, rank, "lengths");
    kernels::Lines copies;
    for (int axis = 0; axis < rank; ++axis) {
      require_list(lines[axis], lengths[axis], "a line", std::int64_t{1} << 24);
      copies.emplace_back(lines[axis], lines[axis] + lengths[axis]);
    }
    return kernels::separable(std::move(copies));
  });
}

void faltung_kernel_destroy(faltung_kernel* kernel) { delete kernel; }

faltung_status faltung_kernel_taps_new(const faltung_kernel* kernel, int rank, faltung_array** result) {
  return create(result, "result", [&] {
    if (rank < 1 || rank > 64) reject("rank is {}; expected 1 to 64", rank);
    return non_null(kernel, "kernel")->kernel.taps(rank);
  });
}
