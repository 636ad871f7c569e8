#include "faltung/deconvolve.h"

#include <algorithm>
#include <map>

#include "c_api/plan.hpp"
#include "faltung/deconvolve.hpp"

using namespace faltung;
using namespace faltung::c_api;

namespace {

constexpr std::int64_t longest_list = std::int64_t{1} << 32;

/// A report, and the list that it points to.
struct ReportInC {
  faltung_deconvolution_report report{};
  std::vector<const char*> notes;
};

DeconvolutionOptions to_options(const faltung_deconvolution_options* pointer) {
  const faltung_deconvolution_options given = read_options(pointer);
  return {.iterations = given.iterations == 0 ? std::nullopt : std::optional(given.iterations),
          .background = given.background,
          .tv = given.tv,
          .axes = to_option_list(given.axes, given.axes_count, "axes"),
          .spacing = to_option_list(given.spacing, given.spacing_count, "spacing"),
          .psf_spacing = to_option_list(given.psf_spacing, given.psf_spacing_count, "psf_spacing"),
          .dtype = to_dtype(given.dtype),
          .device = given.device == nullptr ? "auto" : given.device,
          .memory_limit = given.memory_limit,
          .on_progress = to_callback(given.on_progress, given.context)};
}

}  // namespace

struct faltung_deconvolution_plan {
  DeconvolutionPlan plan;
  PlanDescription description = {};
  std::map<std::int64_t, ReportInC> reports = {};
};

faltung_status faltung_deconvolve(faltung_view image, faltung_view psf, faltung_view out,
                                  const faltung_deconvolution_options* options,
                                  const faltung_stream* stream) {
  return guarded([&] {
    deconvolve(to_view(image, "image"), to_view(psf, "psf"), to_view(out, "out"), to_options(options),
               to_stream(stream));
  });
}

faltung_status faltung_deconvolve_new(faltung_view image, faltung_view psf,
                                      const faltung_deconvolution_options* options,
                                      const faltung_stream* stream, faltung_array** result) {
  return create(result, "result", [&] {
    return deconvolve(to_view(image, "image"), to_view(psf, "psf"), to_options(options), to_stream(stream));
  });
}

faltung_status faltung_deconvolution_plan_create(faltung_view image, faltung_view psf,
                                                 const faltung_deconvolution_options* options,
                                                 faltung_deconvolution_plan** plan) {
  return create(plan, "plan", [&] {
    return DeconvolutionPlan(to_view(image, "image"), to_view(psf, "psf"), to_options(options));
  });
}

void faltung_deconvolution_plan_destroy(faltung_deconvolution_plan* plan) { delete plan; }

const faltung_plan_info* faltung_deconvolution_plan_info(faltung_deconvolution_plan* plan) {
  return value_or_zero([&] { return non_null(plan, "plan")->description.of(plan->plan); });
}

faltung_status faltung_deconvolution_plan_set_psf(faltung_deconvolution_plan* plan, faltung_view psf,
                                                  const faltung_stream* stream) {
  return guarded([&] { non_null(plan, "plan")->plan.set_psf(to_view(psf, "psf"), to_stream(stream)); });
}

faltung_status faltung_deconvolution_plan_set_iterations(faltung_deconvolution_plan* plan,
                                                         const int64_t* iterations, int64_t count) {
  return guarded([&] {
    require_list(iterations, count, "iterations", longest_list);
    non_null(plan, "plan")->plan.set_iterations({iterations, iterations + count});
  });
}

faltung_status faltung_deconvolution_plan_set_totals(faltung_deconvolution_plan* plan,
                                                     const faltung_sample_totals* totals, int64_t count) {
  return guarded([&] {
    require_list(totals, count, "totals", longest_list);
    std::vector<SampleTotals> list(count);
    std::transform(totals, totals + count, list.begin(), [](const faltung_sample_totals& each) {
      return SampleTotals{each.count, each.light, each.negatives, each.deficit};
    });
    non_null(plan, "plan")->plan.set_totals(list);
  });
}

faltung_status faltung_deconvolution_plan_run(faltung_deconvolution_plan* plan, faltung_view image,
                                              faltung_view out, const faltung_stream* stream) {
  return guarded([&] {
    non_null(plan, "plan")->plan.run(to_view(image, "image"), to_view(out, "out"), to_stream(stream));
  });
}

faltung_status faltung_deconvolution_plan_run_new(faltung_deconvolution_plan* plan, faltung_view image,
                                                  const faltung_stream* stream, faltung_array** result) {
  return create(result, "result",
                [&] { return non_null(plan, "plan")->plan.run(to_view(image, "image"), to_stream(stream)); });
}

faltung_status faltung_deconvolution_plan_find_iterations(faltung_deconvolution_plan* plan,
                                                          faltung_view image, const faltung_stream* stream) {
  return guarded(
      [&] { non_null(plan, "plan")->plan.find_iterations(to_view(image, "image"), to_stream(stream)); });
}

const faltung_deconvolution_report* faltung_deconvolution_plan_reports(faltung_deconvolution_plan* plan,
                                                                       int64_t index) {
  return value_or_zero([&]() -> const faltung_deconvolution_report* {
    const std::vector<DeconvolutionReport>& reports = non_null(plan, "plan")->plan.reports();
    if (index < 0 || index >= std::ssize(reports)) return nullptr;
    const DeconvolutionReport& report = reports[index];
    ReportInC& kept = plan->reports[index];
    kept.notes.resize(report.psf_notes.size());
    std::ranges::transform(report.psf_notes, kept.notes.begin(), [](auto& note) { return note.c_str(); });
    kept.report = {report.iterations,        report.reached_cap ? 1 : 0, report.curve.data(),
                   std::ssize(report.curve), kept.notes.data(),          std::ssize(kept.notes)};
    return &kept.report;
  });
}

faltung_status faltung_deconvolution_plan_halo(const faltung_deconvolution_plan* plan, int64_t* halo) {
  return guarded([&] { std::ranges::copy(non_null(plan, "plan")->plan.halo(), non_null(halo, "halo")); });
}
