#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "files/operation.hpp"
#include "io/kernel/built_in.hpp"
#include "ops/convolve/tiled/tiled_plan.hpp"

namespace faltung::cli {

/// A convolution whose options name its axes.
struct Filter {
  std::string name;                 ///< For errors.
  convolution::GivenKernel kernel;  ///< It owns its taps, which are dense.
  ConvolutionOptions options;
  std::optional<io::BuiltIn::Fitted> built_in = {};

  /// The kernel's axes that come before the filtered ones, and those.
  [[nodiscard]] Shape stack() const {
    return {kernel.shape().begin(), kernel.shape().end() - std::ssize(options.axes)};
  }
  [[nodiscard]] Shape taps() const {
    return {kernel.shape().end() - std::ssize(options.axes), kernel.shape().end()};
  }
};

/// Runs one command's convolutions, one at a time, and keeps their plans for like images.
class Plans {
 public:
  explicit Plans(bool explains) : explains_(explains) {}

  [[nodiscard]] Array run(const Filter& filter, const ConstView& image);

  /// `image` is a pattern. The boxes that are written follow each other in C order.
  void run_in_tiles(const Filter& filter, const ConstView& image, const Job& job,
                    const convolution::tiled::BoxReader& read, const convolution::tiled::BoxWriter& write);

 private:
  /// All that may differ between the images of a command.
  struct Key {
    Shape shape;
    ElementType type;
    Shape kernel;
    std::vector<int> axes;
    std::optional<ElementType> dtype;
    std::vector<double> widths;  ///< A built-in's, which may follow the pixel size.

    bool operator==(const Key&) const = default;
  };

  [[nodiscard]] static Key key_of(const Filter& filter, const ConstView& image);
  void run_through_files(const ConstView& image, const Job& job, const convolution::tiled::BoxReader& read,
                         const convolution::tiled::BoxWriter& write);

  bool explains_;
  std::mutex turn_;  ///< Guards what follows.
  std::deque<std::pair<Key, ConvolutionPlan>> recent_;
  Key tiled_key_{};
  std::unique_ptr<convolution::tiled::TiledPlan> tiled_;
  std::function<void(double)> show_progress_;  ///< Of the tiles.
};

}  // namespace faltung::cli
