#include "plan/plan.hpp"

#include <cmath>

#include "ops/deconvolve/known_answer.hpp"
#include "ops/deconvolve/run.hpp"

namespace faltung {
namespace deconvolution {
namespace {

class DeconvolutionState final : public Plan::State {
 public:
  DeconvolutionState(const Request& request, const ConstView& image, const ConstView& psf, Stream stream,
                     bool is_streamed)
      : State(Stage(image, request.options.device, stream), request.output_shape, request.real_type),
        setup{request, PsfStack(request, psf, stream),
              is_streamed ? StreamedBoxes::bytes_of_a_sample(request) : 0} {
    place();
    setup.surveyor = make_steps(request.real_type, stage.home());
    if (request.options.iterations) setup.iterations.assign(request.psfs, *request.options.iterations);
    build();
    start_reports();
    mark_end_of_call(stream);
  }

  void set_psf(const ConstView& psf, Stream stream) {
    if (psf.shape() != setup.request.psf_shape) {
      reject("the PSF is {}, but the plan expects {}", to_string(psf.shape()),
             to_string(setup.request.psf_shape));
    }
    PsfStack other(setup.request, psf, stream);
    const bool keeps_tiles = !is_tiled() || other.halo() == setup.psfs.halo();
    const bool keeps_workspace = keeps_tiles && other.is_like(setup.psfs);
    std::swap(setup.psfs, other);
    setup.loaded_psf = -1;
    try {
      if (!keeps_workspace) build();
    } catch (...) {
      std::swap(setup.psfs, other);  // The next run builds for it again.
      throw;
    }
    start_reports();
    mark_end_of_call(stream);
  }

  /// Has `pass` done on the boxes that `make_boxes` gives.
  template <class MakeBoxes>
  void run(std::initializer_list<StagedView> views, Stream stream, void (Run::*pass)(),
           const MakeBoxes& make_boxes) {
    if (!setup.workspace) build();
    stage.run(device(), views, stream, [&](Stage::Call& call) {
      if (!setup.workspace) return;
      auto boxes = make_boxes();
      Run run(setup, boxes, call.stream);
      (run.*pass)();
    });
  }

  void run_streamed(void (Run::*pass)(), const BoxReader& read, const BoxWriter& write) {
    run({}, {}, pass, [&] { return StreamedBoxes(setup.request, read, write); });
  }

  void require_image(const ConstView& image) const {
    require_planned("image", image, setup.request.input_shape, setup.request.input_type);
  }

  [[nodiscard]] bool is_tiled() const { return setup.workspace && setup.workspace->tiling.count() > 1; }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return setup.workspace ? setup.workspace->bytes : 0;
  }

  [[nodiscard]] std::string method() const override { return "richardson-lucy"; }

  [[nodiscard]] std::string describe_problem() const override {
    const Request& request = setup.request;
    return fmt::format("deconvolve {} {} by {} into {}", to_string(request.input_shape),
                       name_of(request.input_type), to_string(request.psf_shape), name_of(output_type));
  }

  [[nodiscard]] std::string summary() const override {
    const std::string tiles = is_tiled() ? fmt::format(" in {} tiles", setup.workspace->tiling.count()) : "";
    return fmt::format("{}{} on {} ({})", method(), tiles, device().info.id, device().info.name);
  }

  [[nodiscard]] std::string explain() const override {
    std::string text = fmt::format("problem: {}\n", describe_problem());
    for (std::size_t index = 0; index < setup.reports.size(); ++index) {
      const std::string name = setup.reports.size() == 1 ? "PSF" : fmt::format("PSF {}", index);
      for (const std::string& note : setup.reports[index].psf_notes)
        text += fmt::format("{}: {}\n", name, note);
    }
    if (!placement.reasoning.empty()) text += "devices:\n" + placement.reasoning;
    if (setup.workspace) text += explain(*setup.workspace);
    return text + fmt::format("choice: {}\n", summary());
  }

  Setup setup;

 private:
  [[nodiscard]] std::string explain(const Workspace& workspace) const {
    const auto shape_of = [&](const Triple& extents) {
      return to_string(std::span(extents).last(setup.request.options.axes.size()));
    };
    return fmt::format("windows: {} of {}, with taps of {}, in {} bytes\nblur on {}:\n{}adjoint on {}:\n{}",
                       workspace.tiling.count(), shape_of(workspace.tiling.window_extents()),
                       shape_of(setup.psfs.extents()), workspace.bytes, device().info.id,
                       format_ranking(workspace.estimator->forward().ranking()), device().info.id,
                       format_ranking(workspace.estimator->back().ranking()));
  }

  void place() {
    constexpr std::int64_t usual_iterations = 150;  // With those of the trial.
    const Request& request = setup.request;
    const Triple window = request.items() == 0 ? Triple{1, 1, 1} : request.extents;
    const Job job{
        .operand = "image",
        .device = request.options.device,
        .transfer_bytes = element_count(output_shape) * (size_of(request.sample_type) + size_of(output_type)),
        .steps = 2 * static_cast<double>(request.items()) *
                 static_cast<double>(request.options.iterations.value_or(usual_iterations)),
        .family = step_family};
    placement =
        convolution::planner.place(forward_problem(request, setup.psfs, window), "auto", job, stage.home());
  }

  void build() { setup.build(device(), widening_for(setup.request.options.iterations.value_or(1))); }

  void start_reports() {
    setup.reports.assign(setup.request.psfs, {});
    for (std::int64_t psf = 0; psf < setup.request.psfs; ++psf)
      setup.reports[psf].psf_notes = setup.psfs[psf].notes;
  }

  /// Gives the caller the event that the stream asks for.
  void mark_end_of_call(Stream stream) {
    if (stream.done != nullptr) stage.run(device(), {}, stream, [](Stage::Call&) {});
  }
};

DeconvolutionState& own(Plan::State& state) { return static_cast<DeconvolutionState&>(state); }

std::unique_ptr<Plan::State> make_state(const ConstView& image, const ConstView& psf,
                                        const DeconvolutionOptions& options, Stream stream,
                                        bool is_streamed) {
  return std::make_unique<DeconvolutionState>(Request(image, psf, options), image, psf, stream, is_streamed);
}

void require_totals(const SampleTotals& totals) {
  for (const double sum : {totals.count, totals.light, totals.negatives, totals.deficit}) {
    if (!std::isfinite(sum) || sum < 0) reject("the totals hold {}; expected finite sums of 0 or more", sum);
  }
}

}  // namespace

StreamedPlan::StreamedPlan(const ConstView& image, const ConstView& psf, const DeconvolutionOptions& options)
    : DeconvolutionPlan(make_state(image, psf, options, {}, true)) {}

void StreamedPlan::run(const BoxReader& read, const BoxWriter& write) {
  own(*state_).run_streamed(&Run::restore, read, write);
}

void StreamedPlan::find_iterations(const BoxReader& read) {
  own(*state_).run_streamed(&Run::find_iterations, read, {});
}

bool StreamedPlan::is_tiled() const { return own(*state_).is_tiled(); }

}  // namespace deconvolution

using deconvolution::own;
using deconvolution::Run;
using deconvolution::ViewBoxes;

DeconvolutionPlan::DeconvolutionPlan(std::unique_ptr<State> state) : Plan(std::move(state)) {}

DeconvolutionPlan::DeconvolutionPlan(const ConstView& image, const ConstView& psf,
                                     const DeconvolutionOptions& options, Stream stream)
    : Plan(deconvolution::make_state(image, psf, options, stream, false)) {}

void DeconvolutionPlan::set_psf(const ConstView& psf, Stream stream) { own(*state_).set_psf(psf, stream); }

void DeconvolutionPlan::set_iterations(const std::vector<std::int64_t>& iterations) {
  deconvolution::Setup& setup = own(*state_).setup;
  const std::int64_t psfs = setup.request.psfs;
  if (iterations.size() > 1 && std::ssize(iterations) != psfs)
    reject("{} numbers of iterations were given for {} PSFs; expected one, or one for each",
           iterations.size(), psfs);
  for (const std::int64_t count : iterations) deconvolution::require_iterations(count);
  setup.iterations = iterations.size() == 1 ? std::vector(psfs, iterations.front()) : iterations;
}

void DeconvolutionPlan::set_totals(const std::vector<SampleTotals>& totals) {
  deconvolution::Setup& setup = own(*state_).setup;
  if (!totals.empty() && std::ssize(totals) != setup.request.images)
    reject("{} totals were given for {} images; expected one for each", totals.size(), setup.request.images);
  for (const SampleTotals& each : totals) {
    deconvolution::require_totals(each);
    (void)deconvolution::levels_of(each, setup.request);
  }
  setup.totals = totals;
}

void DeconvolutionPlan::run(const ConstView& image, const View& out, Stream stream) {
  auto& state = own(*state_);
  state.require_image(image);
  require_planned("output", out, output_shape(), output_type());
  state.run({{"image", image}, {"output", out, Access::write}}, stream, &Run::restore,
            [&] { return ViewBoxes(state.setup.request, image, &out); });
}

Array DeconvolutionPlan::run(const ConstView& image, Stream stream) {
  Array out = state_->make_output();
  run(image, out, stream);
  return out;
}

void DeconvolutionPlan::find_iterations(const ConstView& image, Stream stream) {
  auto& state = own(*state_);
  state.require_image(image);
  state.run({{"image", image}}, stream, &Run::find_iterations,
            [&] { return ViewBoxes(state.setup.request, image, nullptr); });
}

const std::vector<DeconvolutionReport>& DeconvolutionPlan::reports() const {
  return own(*state_).setup.reports;
}

Shape DeconvolutionPlan::halo() const {
  const deconvolution::Setup& setup = own(*state_).setup;
  return setup.request.spread(setup.psfs.halo(), Shape(setup.request.input_shape.size()));
}

}  // namespace faltung
