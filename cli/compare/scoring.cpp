#include "compare/scoring.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

#include "compare/alignment.hpp"
#include "compare/option_names.hpp"
#include "core/layout.hpp"
#include "core/thread_start.hpp"
#include "io/naming.hpp"
#include "progress.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::cli {
namespace {

bool has_spacing(const io::Grid& grid) {
  return grid.placement != io::Placement::nothing &&
         std::ranges::all_of(grid.spacing, [](double step) { return std::isnormal(step); });
}

/// The counts of several layers are summed, so all their voxels may as well be one line.
LabelVolume as_one_volume(const ConstView& voxels) {
  if (voxels.rank() <= 3) return {Array(voxels.type(), {0}), voxels};
  const Array dense = copy_to(voxels);
  return {dense, {dense.address(), dense.type(), {dense.size()}}};
}

/// Two files whose headers allow the comparison.
class OpenCase {
 public:
  OpenCase(const Case& files, const ScoringOptions& options)
      : options_(options),
        prediction_(files.prediction, files.prediction_image),
        reference_(files.reference, files.reference_image),
        alignment_(align(prediction_.layout(), reference_.layout(),
                         {options.ignore_geometry, options.compare.distances})),
        grid_(reference_.layout().grid) {
    const LabelLayout& layout = reference_.layout();
    io::naming(layout.file, [&] {
      require_one_volume();
      const std::string_view source = settle_spacing();
      result_ = {
          files.name, layout.shape(), layout.layers.size(), spacing_of(grid_), source, alignment_.name(), {}};
    });
  }

  [[nodiscard]] double working_bytes() const {
    return prediction_.working_bytes() + reference_.working_bytes();
  }

  void read() {
    const bool has_threshold = options_.compare.threshold.has_value();
    predicted_ = prediction_.read(has_threshold);
    actual_ = reference_.read(has_threshold);
  }

  const CaseResult& score(std::function<bool(double)> progress) {
    CompareOptions options = options_.compare;
    options.spacing = options.distances ? result_.spacing : std::vector<double>{};
    options.on_progress = std::move(progress);
    io::naming(fmt::format("{} against {}", prediction_.layout().file, reference_.layout().file), [&] {
      result_.scores = with_option_names([&] {
        return compare(as_one_volume(aligned(predicted_->voxels, alignment_, grid_.rank())).voxels,
                       as_one_volume(aligned(actual_->voxels, {}, grid_.rank())).voxels, options);
      });
    });
    return result_;
  }

  [[nodiscard]] Overlay overlay() const {
    return draw_overlay(aligned(predicted_->voxels, alignment_, 3), actual_->voxels, grid_, options_.compare,
                        result_.scores);
  }

 private:
  void require_one_volume() const {
    const LabelLayout& layout = reference_.layout();
    const bool measures = options_.compare.distances;
    if (!layout.layers.empty() && (measures || options_.draws_overlay)) {
      reject("holds {} volumes, as layers, channels or time, but {} needs one; save each by itself",
             to_string(layout.layers), measures ? "--distances" : "--overlay");
    }
    if (options_.draws_overlay && element_count(layout.shape()) == 0) reject("has no voxels to draw");
  }

  /// Returns where it came from.
  std::string_view settle_spacing() {
    if (has_spacing(grid_)) return "reference";
    if (const io::Grid& other = prediction_.layout().grid; has_spacing(other) && !options_.ignore_geometry) {
      grid_.spacing = other.spacing;
      return "prediction";
    }
    const std::vector<double>& given = options_.compare.spacing;
    if (given.size() > 1 && given.size() != grid_.rank())
      reject("has {} spatial axes, but --spacing has {} values; give one for each, or one for all",
             grid_.rank(), given.size());
    grid_.spacing = {1, 1, 1};
    for (std::size_t axis = 0; axis < grid_.rank() && !given.empty(); ++axis)
      grid_.spacing.at(axis) = given[given.size() == 1 ? 0 : given.size() - 1 - axis];
    return given.empty() ? "default" : "--spacing";
  }

  const ScoringOptions& options_;
  LabelFile prediction_;
  LabelFile reference_;
  Alignment alignment_;
  io::Grid grid_;
  CaseResult result_;
  std::optional<LabelVolume> predicted_;
  std::optional<LabelVolume> actual_;
};

/// Several threads read, which is the slow part. They score in turn, since a comparison fills a device by
/// itself.
class Run {
 public:
  Run(const std::vector<Case>& cases, const ScoringOptions& options)
      : cases_(cases), options_(options), errors_(cases.size()) {
    results_.cases.resize(cases.size());
    line_.show(0);
  }

  void work() {
    for (std::size_t index = next_++; index < cases_.size(); index = next_++) {
      try {
        score(index);
      } catch (...) {
        errors_[index] = std::current_exception();
        next_ = cases_.size();
      }
    }
  }

  /// Throws the error of the first case that failed.
  Results results() && {
    for (const std::exception_ptr& error : errors_) {
      if (error) std::rethrow_exception(error);
    }
    return std::move(results_);
  }

 private:
  void score(std::size_t index) {
    OpenCase open(cases_[index], options_);
    open.read();
    std::unique_lock lock(turn_);
    const auto show = [this](double share) {
      line_.show((finished_ + share) / static_cast<double>(cases_.size()));
      return true;
    };
    results_.cases[index] = open.score(show);
    show(1);
    ++finished_;
    if (!options_.draws_overlay) return;
    lock.unlock();
    Overlay overlay = open.overlay();
    lock.lock();
    if (results_.overlay && std::pair(overlay.disagreements, results_.overlay_case) <
                                std::pair(results_.overlay->disagreements, index))
      return;
    results_.overlay = std::move(overlay);
    results_.overlay_case = index;
  }

  const std::vector<Case>& cases_;
  const ScoringOptions& options_;
  std::vector<std::exception_ptr> errors_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex turn_;  ///< Guards what follows.
  Results results_;
  ProgressLine line_;
  double finished_ = 0;
};

}  // namespace

Results score_cases(const std::vector<Case>& cases, const ScoringOptions& options) {
  double largest = 1;
  for (const Case& files : cases) largest = std::max(largest, OpenCase(files, options).working_bytes());
  const double that_fit = static_cast<double>(cpu_device().info.memory_bytes) / 4 / largest;
  const auto readers =
      static_cast<int>(std::min<double>({that_fit, 1.0 * num_threads(), static_cast<double>(cases.size())}));

  Run run(cases, options);
  {
    std::vector<std::future<void>> helpers(std::max(readers, 1) - 1);
    for (std::future<void>& helper : helpers) helper = on_new_thread([&run] { run.work(); });
    run.work();
  }
  return std::move(run).results();
}

}  // namespace faltung::cli
