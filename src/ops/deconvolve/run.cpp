#include "ops/deconvolve/run.hpp"

#include <algorithm>
#include <numeric>

#include "memory/fill.hpp"
#include "ops/deconvolve/trial.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::deconvolution {
namespace {

/// For the progress: a usual number of iterations, and how far a trial goes past it.
constexpr double usual_iterations = 60;
constexpr double overshoot = 1.4;

/// Half of the light lies in tiles that are brighter. Errors lie where the light does.
std::int64_t typical_of(const std::vector<SampleTotals>& tiles, double light) {
  std::vector<std::int64_t> order(tiles.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::int64_t tile) { return mean_light(tiles[tile]); });
  double sum = 0;
  for (const std::int64_t tile : order) {
    sum += tiles[tile].light;
    if (sum >= light / 2) return tile;
  }
  return order.back();
}

}  // namespace

void Setup::build(const Device& device, double widening) {
  workspace.reset();
  if (request.items() == 0) return;
  workspace = fit_workspace(request, psfs, device, box_bytes, widening);
  loaded_psf = 0;
}

Run::Run(Setup& setup, Boxes& boxes, Stream stream)
    : setup_(setup),
      request_(setup.request),

      boxes_(boxes),
      stream_(stream),
      progress_(request_.options.on_progress, estimator().device(), estimator().estimated_seconds(), stream) {
  for (DeconvolutionReport& report : setup_.reports) report = {.psf_notes = std::move(report.psf_notes)};
}

void Run::widen_halo(double widening) {
  if (tiling().count() > 1 && setup_.workspace.value().widening != widening)
    setup_.build(estimator().device(), widening);
  boxes_.expect(tiling().window_extents());
}

void Run::find_iterations() {
  widen_halo(1);
  survey_all();
  try_each_psf();
  progress_.finish();
}

void Run::restore() {
  restores_ = true;
  widen_halo(setup_.iterations.empty() ? 1 : widening_for(std::ranges::max(setup_.iterations)));
  if (setup_.totals.empty() || setup_.iterations.empty()) survey_all();
  if (setup_.iterations.empty()) try_each_psf();
  for (std::size_t psf = 0; psf < setup_.iterations.size(); ++psf)
    setup_.reports[psf].iterations = setup_.iterations[psf];
  widen_halo(widening_for(std::ranges::max(setup_.reports, {}, &DeconvolutionReport::iterations).iterations));
  progress_.expect(work_left(request_.psfs, 0));
  for (std::int64_t index = 0; index < request_.items(); ++index) {
    for (std::int64_t tile = 0; tile < tiling().count(); ++tile) restore_tile(request_.item(index), tile);
  }
  progress_.finish();
}

Run::Survey Run::survey(const Item& item) {
  Survey found;
  std::vector<SampleTotals> tiles;
  for (std::int64_t tile = 0; tile < tiling().count(); ++tile) {
    const ConstView samples = boxes_.read(item, tiling().tile(tile));
    tiles.push_back(setup_.surveyor->survey(samples, request_.options.background, stream_));
    add(found.totals, tiles.back());
    Interruption::poll();
  }
  (void)levels_of(found.totals, request_);  // An image is refused before anything is written.
  found.typical_tile = typical_of(tiles, found.totals.light);
  return found;
}

void Run::survey_all() {
  // Images come up for the first time in their own order.
  for (std::int64_t index = 0; index < request_.items(); ++index) {
    const Item item = request_.item(index);
    if (item.image == std::ssize(surveys_)) surveys_.push_back(survey(item));
  }
}

Levels Run::levels_for(const Item& item) const {
  return levels_of(setup_.totals.empty() ? surveys_[item.image].totals : setup_.totals[item.image], request_);
}

std::optional<Item> Run::typical_item(std::int64_t psf) const {
  std::vector<std::pair<double, std::int64_t>> lit;
  for (std::int64_t index = 0; index < request_.items(); ++index) {
    const Item item = request_.item(index);
    const double light = mean_light(surveys_[item.image].totals);
    if (item.psf == psf && light > 0 && levels_for(item).first > 0) lit.emplace_back(light, index);
  }
  if (lit.empty()) return std::nullopt;
  std::ranges::sort(lit);
  return request_.item(lit[lit.size() / 2].second);
}

double Run::work_left(std::int64_t psf_on_trial, std::int64_t tried) const {
  const std::int64_t windows = restores_ ? request_.items() / request_.psfs * tiling().count() : 0;
  double left = 0;
  for (std::int64_t psf = 0; psf < request_.psfs; ++psf) {
    const auto done = static_cast<double>(psf == psf_on_trial ? tried : 0);
    const double iterations = psf < psf_on_trial ? static_cast<double>(setup_.reports[psf].iterations)
                                                 : std::max(usual_iterations, done);
    left += static_cast<double>(windows) * (iterations + 1);
    if (psf >= psf_on_trial) left += overshoot * iterations - done;
  }
  return left;
}

void Run::load(const Item& item, std::int64_t tile) {
  if (setup_.loaded_psf != item.psf) {
    setup_.loaded_psf = -1;
    estimator().set_psf(setup_.psfs.taps(item.psf), stream_);
    setup_.loaded_psf = item.psf;
  }
  estimator().load(boxes_.read(item, tiling().window(tile)), levels_for(item), stream_);
}

void Run::try_each_psf() {
  for (std::int64_t psf = 0; psf < request_.psfs; ++psf) {
    DeconvolutionReport& report = setup_.reports[psf];
    report.iterations = 1;
    const std::optional<Item> item = typical_item(psf);
    if (!item) continue;
    load(*item, surveys_[item->image].typical_tile);
    const Judge judge = run_trial(estimator(), setup_.psfs[psf], stream_, [&](std::int64_t tried) {
      progress_.expect(work_left(psf, tried));
      progress_.advance();
    });
    report.iterations = judge.best();
    report.reached_cap = judge.reached_cap();
    report.curve = judge.curve();
  }
}

void Run::restore_tile(const Item& item, std::int64_t tile) {
  const Region kept = tiling().tile(tile);
  if (levels_for(item).first == 0) {
    return boxes_.write(item, kept, [&](const View& out) {
      Eraser(out.memory() == Memory::host ? cpu_device() : estimator().device()).erase(out, stream_);
      Interruption::poll();
    });
  }
  load(item, tile);
  estimator().start({}, stream_);
  progress_.advance();
  for (std::int64_t done = 0; done < setup_.reports[item.psf].iterations; ++done) {
    estimator().compare(stream_);
    estimator().update(stream_);
    progress_.advance();
  }
  Region in_window = kept;
  for (const Axis axis : {z_axis, y_axis, x_axis}) in_window.start[axis] -= tiling().window(tile).start[axis];
  boxes_.write(item, kept, [&](const View& out) { estimator().store(in_window, out, stream_); });
}

}  // namespace faltung::deconvolution
