#include "deconvolve/deconvolution.hpp"

#include <algorithm>

#include "core/element_traits.hpp"
#include "core/layout.hpp"
#include "core/thread_start.hpp"
#include "deconvolve/outcome.hpp"
#include "deconvolve/peaks.hpp"
#include "deconvolve/streaming.hpp"
#include "files/folder_run.hpp"
#include "files/storing.hpp"
#include "io/converted_header.hpp"
#include "io/naming.hpp"
#include "memory.hpp"
#include "memory/host_copy.hpp"

namespace faltung::cli {
namespace {

using deconvolution::StreamedPlan;

/// What the plan sees of an image: all but alpha.
template <class AnyView>
auto light_of(const AnyView& image, const Task& task) {
  return part_of(image, {Shape(image.rank(), 0), task.shape});
}

/// The system maps a page when it is first written, which would slow the copy from a device.
void touch_pages(const Array& array) {
  constexpr std::int64_t page = 4096;
  std::byte* const first = array.data();
  const std::int64_t bytes = array.size() * size_of(array.type());
  for (std::int64_t offset = 0; offset < bytes; offset += page) first[offset] = {};
}

std::vector<std::int64_t> iterations_of(const Reports& reports) {
  std::vector<std::int64_t> numbers(reports.size());
  std::ranges::transform(reports, numbers.begin(), &DeconvolutionReport::iterations);
  return numbers;
}

void report(const Job& job, const Reports& reports) {
  const std::string& file = job.reader.path().native();
  // Only an image without light gets no trial.
  const bool is_dark =
      std::ranges::all_of(reports, [](const DeconvolutionReport& each) { return each.curve.empty(); });
  job.notes.insert(fmt::format(
      "{}: {}", job.is_alone ? file : fmt::format("{}, image {}", file, job.image),
      is_dark ? "no sample is above the background, so the result is zero" : outcome_of(reports)));
}

}  // namespace

Deconvolution::Deconvolution(DeconvolveRequest request)
    : request_(std::move(request)),
      psf_(request_.psf, request_.psf_spacing),
      restorer_(request_.psf, request_.explain) {}

Task Deconvolution::task_for(const Job& job, const io::ImageHeader& image) const {
  DeconvolutionOptions options = request_.options;
  const bool is_wide = request_.dtype.value_or(job.reader.header().type) == ElementType::float64;
  options.dtype = is_wide || image.type == ElementType::float64 ? ElementType::float64 : ElementType::float32;
  return io::naming(fmt::format("{} with {}", job.reader.path().native(), request_.psf),
                    [&] { return Task(image, psf_, options); });
}

bool Deconvolution::streams(const Job& job) const {
  return limits_memory() || is_large(job.reader.header().shape, job.concurrency);
}

void Deconvolution::refuse_preview_over(const std::filesystem::path& file) const {
  if (request_.preview && true_path(*request_.preview) == true_path(file))
    reject("--preview: would replace {}; give it another name", file.string());
}

io::ImageHeader Deconvolution::describe(const Job& job) {
  refuse_preview_over(job.reader.path());
  refuse_preview_over(job.output);
  refuse_unfilterable(job.reader);
  io::ImageHeader result = Samples(job.reader, request_.nodata).header();
  const std::string& file = job.reader.path().native();
  if (is_complex(result.type)) reject("{}: is complex; expected intensities", file);
  if (element_count(result.shape) == 0) reject("{}: is empty ({})", file, to_string(result.shape));
  const Task task = task_for(job, result);
  const bool is_wide = job.reader.header().type == ElementType::float64;
  result.type = request_.dtype.value_or(is_wide ? ElementType::float64 : ElementType::float32);
  result.changes.filtered = task.psf.axes;
  std::ranges::sort(result.changes.filtered);
  io::note_new_values(result);
  result.changes.level = request_.options.background != 0;
  result.changes.history = request_.history;
  result.nodata.reset();  // The estimate has no gaps.
  return result;
}

/// Opening a GPU and planning take longer than reading does, and hide it.
Deconvolution::Held Deconvolution::hold(const Job& job, Samples& samples, const Task& task) {
  std::future<Held> reading = on_new_thread([&] {
    const Array& image = samples.hold();
    const Array result =
        io::naming(job.reader.path().native(), [&] { return Array(*task.options.dtype, image.shape()); });
    touch_pages(result);
    return Held{image, result};
  });
  restorer_.prepare(task, job);
  return reading.get();
}

std::any Deconvolution::survey(const Job& job, io::ImageHeader& result) {
  Samples samples(job.reader, request_.nodata);
  const Task task = task_for(job, samples.header());
  Findings findings;
  if (!streams(job)) findings.held = hold(job, samples, task);
  findings.reports = restorer_.run(task, job, "found the number of iterations", [&](StreamedPlan& plan) {
    if (!findings.held)
      return plan.find_iterations(reader_for(plan, task, job, std::bind_front(&Samples::read, &samples)));
    io::naming(job.reader.path().native(),
               [&] { plan.find_iterations(light_of(findings.held->image, task)); });
  });
  result.changes.history += ": " + outcome_of(findings.reports);
  if (!job.is_alone) findings.held.reset();
  return findings;
}

void Deconvolution::run(const Job& job, const io::ImageHeader& result, const Write& write) {
  Samples samples(job.reader, request_.nodata);
  const Task task = task_for(job, samples.header());
  Findings findings = surveys() ? std::any_cast<Findings>(job.findings) : Findings{};
  if (!streams(job) && !findings.held) findings.held = hold(job, samples, task);
  const std::optional<Held>& held = findings.held;

  Preview* const preview =
      request_.preview && job.is_first ? &preview_.emplace(samples.header(), task.psf.axes) : nullptr;
  const Storing store(job, result, {{.dtype = request_.dtype, .device = "cpu"}}, write);
  Peaks peaks(job, result);
  const auto read = [&](const Shape& start, const View& box) {
    samples.read(start, box);
    if (preview != nullptr) preview->before.add(start, box);
  };
  const auto finish = [&](const Shape& start, const ConstView& box) {
    if (preview != nullptr) preview->after.add(start, box);
    peaks.check(start, box);
    store(start, box);
  };
  const Reports reports = restorer_.run(task, job, "restored", [&](StreamedPlan& plan) {
    if (surveys()) plan.set_iterations(iterations_of(findings.reports));
    if (!held) return run_streamed(plan, task, job, read, finish);
    io::naming(job.reader.path().native(),
               [&] { plan.run(light_of(held->image, task), light_of<View>(held->result, task)); });
  });
  if (held) {
    const Shape corner(result.shape.size(), 0);
    if (const std::optional<Box> alpha = alpha_within(result, {corner, result.shape}))
      convert_on_host(part_of(held->image, *alpha), part_of(held->result, *alpha));
    if (preview != nullptr) preview->before.add(corner, held->image);
    finish(corner, held->result);
  }
  peaks.report();
  if (surveys()) report(job, findings.reports);
  if (preview != nullptr) preview->reports = surveys() ? findings.reports : reports;
}

void Deconvolution::save_preview() {
  restorer_.release();
  if (preview_ && request_.preview) preview_->save(*request_.preview);
}

}  // namespace faltung::cli
