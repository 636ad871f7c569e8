#include "ops/convolve/default_axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"

namespace faltung::convolution {

std::vector<int> last_axes(std::size_t rank, std::size_t count) {
  std::vector<int> axes(count);
  std::iota(axes.begin(), axes.end(), static_cast<int>(rank - count));
  return axes;
}

void refuse_possible_colour(const Shape& image, std::size_t count, std::string_view option) {
  const std::size_t rank = image.size();
  if (rank < 3) return;
  const std::int64_t colours = image.back();
  if ((colours != 3 && colours != 4) || std::min(image[rank - 3], image[rank - 2]) <= colours) return;
  reject(
      "the image's last axis has length {0} and may be colour; give {1} {2} to filter each colour, or {1} "
      "{3} if that axis is spatial",
      colours, option, fmt::join(last_axes(rank - 1, 2), ","), fmt::join(last_axes(rank, count), ","));
}

}  // namespace faltung::convolution
