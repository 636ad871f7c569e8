#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <exception>

#include "bind_plan.hpp"
#include "faltung/deconvolve.hpp"
#include "options.hpp"

namespace faltung::python {
namespace {

using OnProgress = std::function<bool(double)>;
using Reports = std::vector<DeconvolutionReport>;

/// A plan whose runs each bring their own callback, since a cached one serves many callers.
struct Deconvolution : DeconvolutionPlan {
  Deconvolution(const ConstView& image, const ConstView& psf, const DeconvolutionOptions& options,
                const std::vector<std::int64_t>& iterations, const std::shared_ptr<OnProgress>& hook)
      : DeconvolutionPlan(image, psf, options), on_progress(hook) {
    if (iterations.size() > 1) set_iterations(iterations);
  }

  std::shared_ptr<OnProgress> on_progress;
};

using Shared = SharedPlan<Deconvolution>;

void make(Shared* self, const HeldView& image, const HeldView& psf, nb::handle given) {
  const auto hook = std::make_shared<OnProgress>();
  DeconvolutionOptions options{.on_progress = [hook](double done) { return (*hook)(done); }};
  const auto iterations = nb::cast<std::vector<std::int64_t>>(given.attr("iterations"));
  if (!iterations.empty()) options.iterations = std::ranges::max(iterations);
  read(given, "background", options.background);
  read(given, "tv", options.tv);
  read(given, "axes", options.axes);
  read(given, "spacing", options.spacing);
  read(given, "psf_spacing", options.psf_spacing);
  read(given, "device", options.device);
  read(given, "memory_limit", options.memory_limit);
  options.dtype = parse_element_type(nb::cast<std::string>(given.attr("dtype")));
  new (self) Shared(image.view, psf.view, options, iterations, hook);
}

nb::list to_list(const Reports& reports) {
  nb::list rows;
  for (const DeconvolutionReport& report : reports)
    rows.append(nb::make_tuple(report.iterations, report.reached_cap, report.curve, report.psf_notes));
  return rows;
}

/// The callback is also where a run on a device answers Ctrl-C. What Python raises there ends the run.
template <class Work>
nb::list run_watched(Shared& shared, const ConstView& place, Queue& queue, nb::handle job, const Work& work) {
  const nb::object on_progress = job.attr("on_progress");
  std::vector<SampleTotals> totals;
  for (const auto& sums : nb::cast<std::vector<std::array<double, 4>>>(job.attr("totals")))
    totals.push_back({sums[0], sums[1], sums[2], sums[3]});
  std::exception_ptr raised;
  const auto goes_on = [&](double done) {
    try {
      with_gil([&] {
        if (!raised && !on_progress.is_none()) on_progress(done);
      });
    } catch (const nb::python_error&) {
      raised = std::current_exception();
    }
    return !raised;
  };
  Reports reports;
  try {
    shared.run(place, queue, [&](Deconvolution& plan, Stream stream) {
      *plan.on_progress = goes_on;
      plan.set_totals(totals);
      work(plan, stream);
      reports = plan.reports();
    });
  } catch (const Error&) {
    if (!raised) throw;
  }
  if (raised) std::rethrow_exception(raised);
  return to_list(reports);
}

nb::list restore(Shared& shared, nb::handle job, const HeldView& image, const HeldView& out, Queue& queue) {
  return run_watched(shared, out.view, queue, job,
                     [&](Deconvolution& plan, Stream stream) { plan.run(image.view, out.view, stream); });
}

nb::list find_iterations(Shared& shared, nb::handle job, const HeldView& image, Queue& queue) {
  return run_watched(shared, image.view, queue, job,
                     [&](Deconvolution& plan, Stream stream) { plan.find_iterations(image.view, stream); });
}

/// Of `place`, only the device counts.
void set_psf(Shared& shared, const HeldView& psf, const HeldView& place, Queue& queue) {
  shared.run(place.view, queue, [&](Deconvolution& plan, Stream stream) { plan.set_psf(psf.view, stream); });
}

}  // namespace

void bind_deconvolution(nb::module_& module) {
  bind_questions<Deconvolution>(module, "DeconvolutionPlan")
      .def("__init__", make)
      .def("restore", restore)
      .def("find_iterations", find_iterations)
      .def("set_psf", set_psf)
      .def("halo", [](Shared& shared) { return shared.ask(&Deconvolution::halo); })
      .def("reports", [](Shared& shared) {
        return to_list(shared.ask([](const Deconvolution& plan) { return plan.reports(); }));
      });
}

}  // namespace faltung::python
