#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <vector>

#include "io/image_header.hpp"

namespace faltung::cli {

/// The greatest values of an image along z and along y, gathered from boxes that come in any order and may
/// overlap. Each has a bounded size, since a bin takes the greatest of several samples. Of times and other
/// batches it sees the first.
class Projections {
 public:
  static constexpr std::int64_t most_bins = 512;
  static constexpr std::int64_t most_channels = 6;

  /// Where no sample was finite, a value is minus infinity.
  struct Plane {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::vector<float> values;
  };

  struct Channel {
    Plane xy;
    Plane xz;
  };

  /// `axes` are the one to three that are deconvolved.
  Projections(const io::ImageHeader& image, std::vector<int> axes);

  /// Several threads may call it.
  void add(const Shape& start, const ConstView& box);

  [[nodiscard]] const std::vector<Channel>& channels() const { return channels_; }
  /// The image's axes for z, y and x, which are -1 where it has fewer.
  [[nodiscard]] const std::array<int, 3>& axes() const { return axes_; }
  [[nodiscard]] bool are_colours() const { return are_colours_; }
  [[nodiscard]] bool sees_all() const { return shown_ == shape_; }

 private:
  void add_volume(Channel& channel, const Shape& start, const ConstView& volume) const;

  Shape shape_;
  Shape shown_;  ///< The extents of what it sees.
  std::array<int, 3> axes_{-1, -1, -1};
  Shape lengths_{1, 1, 1};
  int channel_axis_ = -1;
  bool are_colours_ = false;
  std::vector<Channel> channels_;
  std::mutex turn_;
};

}  // namespace faltung::cli
