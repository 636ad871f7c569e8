#include "compare/overlay.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "compare/alignment.hpp"
#include "compare/definitions.hpp"
#include "core/slabs.hpp"
#include "memory/host_copy.hpp"
#include "ops/masks/engine.hpp"

namespace faltung::cli {
namespace {

/// A voxel that is false for one label and missed for another is `confused`.
enum class Verdict : std::uint8_t {
  true_negative,
  ignored,
  true_positive,
  false_positive,
  false_negative,
  confused
};

using Colour = std::array<std::uint8_t, 3>;
using Verdicts = std::vector<Verdict>;

/// Okabe and Ito's orange and blue, between greys. All differ in lightness as well as in hue.
constexpr std::array<Colour, 6> colours{
    {{0, 0, 0}, {32, 32, 32}, {72, 72, 72}, {230, 159, 0}, {0, 114, 178}, {255, 255, 255}}};

constexpr double least_side = 512;
constexpr double longest_side = 8192;
constexpr std::int64_t legend_height = 27;
constexpr std::int64_t legend_width = 300;
constexpr std::int64_t dot = 3;

/// Judges voxels by the rules that their scores follow.
class Judge {
 public:
  Judge(const CompareOptions& options, const std::vector<Score>& scores)
      : options_(options), rule_(rule_of(scores)) {
    for (std::size_t score = 0; score < scores.size(); ++score) {
      for (const std::int64_t label : scores[score].labels) scores_of_[label].push_back(score);
    }
  }

  [[nodiscard]] Verdicts verdicts(const ConstView& prediction, const ConstView& reference) {
    const std::vector<Voxel> predicted = voxels_of(prediction, false);
    const std::vector<Voxel> actual = voxels_of(reference, true);
    Verdicts verdicts(actual.size());
    for (std::size_t index = 0; index < verdicts.size(); ++index) {
      const bool repeats =
          index > 0 && predicted[index] == predicted[index - 1] && actual[index] == actual[index - 1];
      verdicts[index] = repeats                    ? verdicts[index - 1]
                        : actual[index].is_ignored ? Verdict::ignored
                                                   : verdict(predicted[index].label, actual[index].label);
    }
    return verdicts;
  }

 private:
  struct Voxel {
    std::int64_t label = 0;
    bool is_ignored = false;

    bool operator==(const Voxel&) const = default;
  };

  [[nodiscard]] Verdict verdict(std::int64_t predicted, std::int64_t actual) {
    const std::vector<std::size_t>& claimed = scores_of_[predicted];
    const std::vector<std::size_t>& present = scores_of_[actual];
    const bool is_false = !std::ranges::includes(present, claimed);
    const bool is_missed = !std::ranges::includes(claimed, present);
    if (is_false) return is_missed ? Verdict::confused : Verdict::false_positive;
    if (is_missed) return Verdict::false_negative;
    return present.empty() ? Verdict::true_negative : Verdict::true_positive;
  }

  [[nodiscard]] std::optional<double> threshold_of(ElementType type, bool is_reference) const {
    if (type == ElementType::boolean) return {};
    if (!is_reference || rule_ == ReferenceRule::threshold) return options_.threshold;
    return options_.reference_threshold;
  }

  [[nodiscard]] bool is_foreground(std::int64_t label, bool is_reference) const {
    if (!is_reference || rule_ != ReferenceRule::union_of_labels || !options_.labels) return label != 0;
    return std::ranges::count(*options_.labels, label) > 0;
  }

  [[nodiscard]] std::vector<Voxel> voxels_of(const ConstView& slice, bool is_reference) const {
    std::vector<std::int64_t> labels(slice.size());
    convert_on_host(
        slice, View(static_cast<void*>(labels.data()),
                    slice.type() == ElementType::uint64 ? slice.type() : ElementType::int64, slice.shape()));
    const bool is_binary = rule_ != ReferenceRule::labels;
    std::vector<double> values(is_binary ? slice.size() : 0);
    if (is_binary) convert_on_host(slice, View(values.data(), slice.shape()));
    std::optional<double> threshold = threshold_of(slice.type(), is_reference);
    const bool spares_zero = is_reference && rule_ == ReferenceRule::threshold && threshold <= 0;
    if (threshold) threshold = masks::threshold_in(slice.type(), *threshold);
    std::vector<Voxel> voxels(labels.size());
    for (std::size_t index = 0; index < voxels.size(); ++index) {
      const std::int64_t label = labels[index];
      const bool is_whole =
          !is_binary || std::abs(values[index] - static_cast<double>(label)) <= label_rounding;
      voxels[index] = {label, is_reference && is_whole && label == options_.ignore};
      if (!is_binary) continue;
      const bool is_true = threshold ? values[index] >= *threshold && !(spares_zero && is_whole && label == 0)
                                     : is_foreground(label, is_reference);
      voxels[index].label = is_true ? 1 : 0;
    }
    return voxels;
  }

  const CompareOptions& options_;
  ReferenceRule rule_;
  std::map<std::int64_t, std::vector<std::size_t>> scores_of_;
};

/// The slices that the scanner took, which are the thickest; among equals, axial ones.
std::size_t slice_axis(const io::Grid& grid) {
  const auto rank_of = [&](std::size_t axis) {
    const bool is_thick = grid.spacing.at(axis) > 0.99 * std::ranges::max(grid.spacing);
    const double axial =
        grid.placement == io::Placement::position ? std::abs(grid.directions.at(axis)[2]) : 0;
    return std::tuple(grid.extents.at(axis) == 1, is_thick, axial, axis);
  };
  return std::ranges::max(std::array<std::size_t, 3>{0, 1, 2}, {}, rank_of);
}

/// Gives columns, rows and slices. As radiologists do, it puts the head or else the front at the top, and the
/// patient's right or else the front on the left.
Alignment viewing_order(const io::Grid& grid) {
  const std::size_t slices = slice_axis(grid);
  Alignment order{{slices == 0 ? 1U : 0U, slices == 2 ? 1U : 2U, slices}};
  if (grid.placement != io::Placement::position) return order;
  const auto main_part = [&](std::size_t place) {
    const io::WorldVector& direction = grid.directions.at(order.axes.at(place));
    return std::ranges::max_element(direction, {}, [](double part) { return std::abs(part); }) -
           direction.begin();
  };
  if (main_part(0) > main_part(1)) std::swap(order.axes[0], order.axes[1]);
  for (std::size_t place = 0; place < 2; ++place)
    order.is_flipped.at(place) = grid.directions.at(order.axes.at(place)).at(main_part(place)) > 0;
  return order;
}

void paint(const Array& picture, std::int64_t top, std::int64_t left, std::int64_t side,
           const Colour& colour) {
  for (std::int64_t row = top; row < top + side; ++row) {
    for (std::int64_t column = left; column < left + side; ++column)
      std::ranges::copy(colour, picture.data<std::uint8_t>() + 3 * (row * picture.shape()[1] + column));
  }
}

void draw_legend(const Array& picture) {
  // Five rows of four dots, a hexadecimal digit each.
  const std::map<char, unsigned> glyphs{
      {'T', 0xE4444}, {'P', 0xE9E88}, {'F', 0xF8E88}, {'N', 0x9DB99}, {'+', 0x04E40}};
  const std::int64_t top = picture.shape()[0] - legend_height + 2 * dot;
  std::int64_t left = 2 * dot;
  auto verdict = static_cast<std::size_t>(Verdict::true_positive);
  for (const std::string_view name : {"TP", "FP", "FN", "FP+FN"}) {
    paint(picture, top, left, 5 * dot, colours.at(verdict++));
    left += 7 * dot;
    for (const char letter : name) {
      for (int bit = 0; bit < 20; ++bit) {
        if ((glyphs.at(letter) >> (19 - bit) & 1) != 0)
          paint(picture, top + bit / 4 * dot, left + bit % 4 * dot, dot, {200, 200, 200});
      }
      left += 5 * dot;
    }
    left += 4 * dot;
  }
}

/// Each voxel is a block of pixels in the proportions of its sides.
Array picture_of(const Verdicts& verdicts, std::int64_t rows, std::int64_t columns, double row_spacing,
                 double column_spacing) {
  const double finest = std::min(row_spacing, column_spacing);
  const double tall = static_cast<double>(rows) * row_spacing / finest;
  const double wide = static_cast<double>(columns) * column_spacing / finest;
  const double zoom =
      std::min(std::ceil(least_side / std::max(tall, wide)), longest_side / std::max(tall, wide));
  const std::int64_t height = std::max<std::int64_t>(std::llround(zoom * tall), 1);
  const std::int64_t width = std::max<std::int64_t>(std::llround(zoom * wide), 1);
  Array picture(ElementType::uint8, {height + legend_height, std::max(width, legend_width), 3});
  std::memset(picture.data(), 0, picture.size());
  for (std::int64_t row = 0; row < height; ++row) {
    for (std::int64_t column = 0; column < width; ++column) {
      const Verdict verdict = verdicts[row * rows / height * columns + column * columns / width];
      paint(picture, row, column, 1, colours.at(static_cast<std::size_t>(verdict)));
    }
  }
  draw_legend(picture);
  return picture;
}

}  // namespace

Overlay draw_overlay(const ConstView& prediction, const ConstView& reference, const io::Grid& grid,
                     const CompareOptions& options, const std::vector<Score>& scores) {
  const Alignment order = viewing_order(grid);
  const ConstView predicted = aligned(prediction, order, 3);
  const ConstView actual = aligned(reference, order, 3);
  const Shape& shape = actual.shape();
  Judge judge(options, scores);

  // Where nothing disagrees, the slice with most to see.
  std::pair<std::int64_t, std::int64_t> most{-1, 0};
  std::int64_t worst = 0;
  Verdicts shown;
  for (std::int64_t slice = 0; slice < shape[0]; ++slice) {
    const Box box{{slice, 0, 0}, {1, shape[1], shape[2]}};
    Verdicts verdicts = judge.verdicts(part_of(predicted, box), part_of(actual, box));
    const std::pair<std::int64_t, std::int64_t> counts{
        std::ranges::count_if(verdicts, [](Verdict verdict) { return verdict >= Verdict::false_positive; }),
        std::ranges::count(verdicts, Verdict::true_positive)};
    if (counts <= most) continue;
    most = counts;
    worst = slice;
    shown = std::move(verdicts);
  }
  return {
      picture_of(shown, shape[1], shape[2], grid.spacing.at(order.axes[1]), grid.spacing.at(order.axes[0])),
      most.first, static_cast<int>(2 - order.axes[2]), worst};
}

}  // namespace faltung::cli
