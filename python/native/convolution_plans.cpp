#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "bind_plan.hpp"
#include "convolution.hpp"
#include "ops/convolve/reduced_plan.hpp"
#include "options.hpp"
#include "patterns.hpp"

namespace faltung::python {
namespace {

/// Lets `SharedPlan` make a plan that follows conventions.
struct ConventionalPlan : convolution::ReducedPlan {
  ConventionalPlan(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options,
                   const convolution::Conventions& conventions, Stream stream)
      : ReducedPlan(convolution::reduce(image, kernel, options, conventions), image, kernel, options,
                    stream) {}
};

Mode parse_mode(nb::handle given) { return parse_choice<Mode>("mode", given, {"same", "full", "valid"}); }

Boundary parse_boundary(nb::handle given) {
  return parse_choice<Boundary>("boundary", given, {"constant", "nearest", "reflect", "mirror", "wrap"});
}

ConvolutionOptions convolution_options(nb::handle given) {
  ConvolutionOptions options{.mode = parse_mode(given.attr("mode")),
                             .boundary = parse_boundary(given.attr("boundary"))};
  read(given, "fill", options.fill);
  read(given, "origin", options.origin);
  read(given, "axes", options.axes);
  read(given, "correlate", options.correlate);
  read(given, "normalize", options.normalize);
  read(given, "nan", options.nan, {"propagate", "interpolate", "preserve"});
  read(given, "memory_limit", options.memory_limit);
  if (const auto type = nb::cast<std::optional<std::string>>(given.attr("dtype")))
    options.dtype = parse_element_type(*type);
  read_planning(given, options);
  return options;
}

void run_adjoint(SharedPlan<Convolution>& shared, const HeldView& result, const HeldView& out, Queue& queue) {
  shared.run(out.view, queue,
             [&](Convolution& plan, Stream stream) { plan.adjoint(result.view, out.view, stream); });
}

void run_kernel_gradient(SharedPlan<Convolution>& shared, const HeldView& image, const HeldView& cotangent,
                         const HeldView& out, Queue& queue) {
  shared.run(out.view, queue, [&](Convolution& plan, Stream stream) {
    plan.kernel_gradient(image.view, cotangent.view, out.view, stream);
  });
}

template <class Plan, bool is_adjoint = false>
void run_with_taps(SharedPlan<Plan>& shared, const HeldView& input, const HeldView& kernel,
                   const HeldView& out, Queue& queue) {
  shared.run(out.view, queue, [&](Plan& plan, Stream stream) {
    plan.set_kernel(kernel.view, without_event(stream));
    if constexpr (is_adjoint) {
      plan.adjoint(input.view, out.view, stream);
    } else {
      plan.run(input.view, out.view, stream);
    }
  });
}

/// A warm call in one step, on arrays that lie as the patterns do. `kernel` is None if the plan holds the
/// taps already. Returns the plan's scratch bytes.
template <class Plan>
std::int64_t rerun(SharedPlan<Plan>& shared, const Patterns& patterns, nb::handle image, nb::handle kernel,
                   nb::handle out, std::uintptr_t handle) {
  const View input = moved_to(patterns.image, image);
  const View result = moved_to(patterns.out, out);
  const auto taps = kernel.is_none() ? std::nullopt : std::optional(moved_to(patterns.kernel, kernel));
  Queue queue{handle, {}};
  std::int64_t scratch = 0;
  shared.run(result, queue, [&](Plan& plan, Stream stream) {
    if (taps) plan.set_kernel(*taps, stream);
    plan.run(input, result, stream);
    scratch = plan.scratch_bytes();
  });
  return scratch;
}

/// Of `place`, only the device counts.
void set_kernel(SharedPlan<Convolution>& shared, const HeldView& kernel, const HeldView& place,
                Queue& queue) {
  shared.run(place.view, queue, [&](Convolution& plan, Stream stream) {
    if (kernel.view.memory() == Memory::host) return plan.set_kernel(kernel.view, stream);
    plan.set_and_keep(kernel.view, stream);
  });
}

void read_kernel(SharedPlan<Convolution>& shared, const HeldView& out, const HeldView& place, Queue& queue) {
  shared.run(place.view, queue, [&](Convolution& plan, Stream stream) { plan.read_kept(out.view, stream); });
}

void make_convolution(SharedPlan<Convolution>* self, const HeldView& image, const HeldView& kernel,
                      nb::handle options, Queue* queue) {
  const Stream stream = queue == nullptr ? Stream{} : queue->stream_for(image.view);
  new (self) SharedPlan<Convolution>(image.view, kernel.view, convolution_options(options), stream);
}

void make_described(SharedPlan<Convolution>* self, const HeldView& image, const kernels::Kernel& kernel,
                    nb::handle options) {
  new (self) SharedPlan<Convolution>(image.view, kernel, convolution_options(options));
}

void set_described(SharedPlan<Convolution>& shared, const kernels::Kernel& kernel, const HeldView& place,
                   Queue& queue) {
  shared.run(place.view, queue, [&](Convolution& plan, Stream stream) { plan.set_kernel(kernel, stream); });
}

void make_conventional(SharedPlan<ConventionalPlan>* self, const HeldView& image, const HeldView& kernel,
                       nb::handle options, Queue* queue) {
  const Stream stream = queue == nullptr ? Stream{} : queue->stream_for(image.view);
  const nb::object given = options.attr("conventions");
  convolution::Conventions conventions;
  read(given, "skips_zeros", conventions.skips_zeros);
  read(given, "sums_in_float64", conventions.sums_in_float64);
  read(given, "truncation_margin", conventions.truncation_margin);
  new (self) SharedPlan<ConventionalPlan>(image.view, kernel.view, convolution_options(options), conventions,
                                          stream);
}

auto margins(nb::handle mode, std::int64_t taps, std::int64_t origin, bool correlate) {
  return convolution::margins_of(parse_mode(mode), taps, origin, correlate);
}

/// The sample that each position in [start, stop) stands for, or -1 for the fill value.
auto source_indices(std::int64_t start, std::int64_t stop, std::int64_t extent, nb::handle boundary) {
  if (extent < 1) reject("an empty axis has no samples to extend it with");
  const Boundary rule = parse_boundary(boundary);
  std::vector<std::int64_t> indices(std::max<std::int64_t>(stop - start, 0));
  for (std::int64_t& index : indices) index = convolution::fold_index(start++, extent, rule);
  return nb::ndarray<nb::numpy, std::int64_t>(indices.data(), {indices.size()}).cast(nb::rv_policy::copy);
}

}  // namespace

void bind_convolution(nb::module_& module) {
  nb::class_<Patterns>(module, "Patterns")
      .def("__init__",
           [](Patterns* self, const HeldView& image, const HeldView& kernel, const HeldView& out) {
             new (self) Patterns{image.view, kernel.view, out.view};
           });
  bind_plan<Convolution>(module, "ConvolutionPlan")
      .def("__init__", make_convolution, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("__init__", make_described)
      .def("adjoint", run_adjoint)
      .def("kernel_gradient", run_kernel_gradient)
      .def("run_with", run_with_taps<Convolution>)
      .def("adjoint_with", run_with_taps<Convolution, true>)
      .def("set_kernel", set_kernel)
      .def("set_kernel", set_described)
      .def("read_kernel", read_kernel)
      .def("rerun", rerun<Convolution>, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  bind_plan<ConventionalPlan>(module, "ConventionalPlan")
      .def("__init__", make_conventional, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("run_with", run_with_taps<ConventionalPlan>)
      .def("rerun", rerun<ConventionalPlan>, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("margins", margins);
  module.def("source_indices", source_indices);
}

}  // namespace faltung::python
