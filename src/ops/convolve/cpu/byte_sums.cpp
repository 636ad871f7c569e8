#include "ops/convolve/cpu/byte_sums.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "ops/convolve/cpu/byte_steps.hpp"
#include "ops/convolve/cpu/channels.hpp"
#include "ops/convolve/cpu/orientation.hpp"
#include "ops/convolve/cpu/reach.hpp"
#include "ops/convolve/cpu/schedule.hpp"
#include "ops/convolve/cpu/tiling.hpp"
#include "ops/convolve/cpu/whole_kernel.hpp"
#include "runtime/cpu/scratch.hpp"

namespace faltung::convolution::cpu {
namespace {

constexpr std::int64_t line_of_columns = 64 / sizeof(std::int16_t);

Problem read_as_bytes(Problem problem) {
  problem.sum_type = ElementType::uint8;
  return problem;
}

Triple byte_tile(const Problem& problem) {
  const std::int64_t width = problem.output[x_axis];
  return {1, std::min(problem.output[y_axis], std::max<std::int64_t>(32, 4 * problem.kernel[y_axis])),
          ceil_div(width, ceil_div(width, 2048))};
}

/// It serves one thread.
class ByteTile {
 public:
  explicit ByteTile(const Problem& problem)
      : problem_(problem),
        reader_(read_as_bytes(problem)),
        writer_(problem),
        pitch_(pitch_for(byte_tile(problem)[x_axis], room_for_channels(problem))),
        samples_(with_halo(byte_tile(problem), problem.kernel)[y_axis] * pitch_),
        columns_(2 * (pitch_ + line_of_columns)),
        sums_(pitch_) {}

  [[nodiscard]] std::int64_t bytes() const { return samples_.bytes() + columns_.bytes() + sums_.bytes(); }

  void sum(const Item& item, const WholeKernel& kernel, const Box& box) {
    const Grid samples = load(item, kernel, box);
    const std::int64_t pitch = samples.strides[y_axis];
    place(kernel.first, pitch, item.channels, first_);
    place(kernel.last, pitch, item.channels, last_);
    find_changes(pitch);
    const std::int16_t fill = kernel.after_first(problem_.fill);

    const std::int64_t width = box.extent[x_axis] * item.channels;
    const ElementType type = problem_.output_type;
    const ElementType summed = first_.empty() ? ElementType::uint8 : ElementType::int16;
    const bool is_plain = problem_.combination.rule == Rule::plain && width >= longest_whole_block &&
                          holds_dense_rows(item.output, type, type, item.channels);
    const bool scales = type != ElementType::int16 || kernel.gain != 1 || kernel.centre != 0;
    const WholeSum to_output = is_plain ? whole_sum(summed, type, scales) : nullptr;
    const WholeSum to_sums = whole_sum(summed, ElementType::float32, true);
    const WholeSum to_columns = whole_sum(ElementType::uint8, ElementType::int16, false);
    WholeRow row{nullptr, last_, std::max(width, longest_whole_block), kernel.centre, kernel.gain};
    for (std::int64_t y = 0; y < box.extent[y_axis]; ++y) {
      row.samples = samples.from({0, y, 0}).data;
      if (!first_.empty()) {
        // Stores that straddle cache lines cost twice as much.
        const std::int64_t before = is_in_place_ ? reach_.before() * item.channels : 0;
        const auto columns_of = [&](std::int64_t line) {
          return columns_.data() + line % 2 * (pitch_ + line_of_columns) + round_up(before, line_of_columns);
        };
        std::int16_t* const columns = columns_of(y);
        const std::int64_t count =
            is_in_place_ ? reach_.count() : box.extent[x_axis] + problem_.kernel[x_axis] - 1;
        WholeRow down{row.samples, first_, std::max(count * item.channels, longest_whole_block)};
        if (y > 0 && !changes_.empty()) {
          down.terms = changes_;
          down.start = columns_of(y - 1);
        }
        to_columns(down, columns);
        if (is_in_place_) reach_.extend(columns, item.channels, fill);
        row.samples = columns - before;
      }
      const Triple start = moved(box.origin, {0, y, 0});
      if (to_output != nullptr) {
        to_output(row, item.output.from(start).data);
      } else {
        to_sums(row, sums_.data());
        writer_.write(dense_grid(sums_.data(), 1, pitch_), {start, {1, 1, box.extent[x_axis]}}, item);
      }
    }
  }

 private:
  /// A pass along y needs no samples beyond the ends of a row, so it may read the input where it lies.
  Grid load(const Item& item, const WholeKernel& kernel, const Box& box) {
    const Triple extent = with_halo(box.extent, problem_.kernel);
    reach_.cover(problem_, x_axis, box, false);
    const Box inside{{box.origin[z_axis], box.origin[y_axis], reach_.first()},
                     {1, extent[y_axis], reach_.count()}};
    const std::optional<Grid> input = reader_.in_place(item, inside);
    is_in_place_ = input && !kernel.first.empty() && reach_.count() * item.channels >= longest_whole_block;
    if (is_in_place_) return *input;
    const Grid copy =
        dense_grid(samples_.data(), extent[y_axis], pitch_for(box.extent[x_axis], item.channels));
    reader_.read(item, {box.origin, extent}, copy);
    return copy;
  }

  [[nodiscard]] std::int64_t pitch_for(std::int64_t width, std::int64_t channels) const {
    return round_up(std::max(width * channels, longest_whole_block) + problem_.kernel[x_axis] * channels, 64);
  }

  /// Under a box, a column's sum is that of the row above, with one sample more and one less. Whole numbers
  /// lose nothing by that.
  void find_changes(std::int64_t pitch) {
    changes_.clear();
    const auto differs = [&](const WholeTerm& upper, const WholeTerm& lower) {
      return lower.tap != upper.tap || lower.offset != upper.offset + pitch;
    };
    if (first_.size() < 4 || std::ranges::adjacent_find(first_, differs) != first_.end()) return;
    changes_ = {first_.back(),
                {first_.front().offset - pitch, static_cast<std::int16_t>(-first_.front().tap)}};
  }

  static void place(const std::vector<WholeKernel::Tap>& taps, std::int64_t pitch, std::int64_t channels,
                    std::vector<WholeTerm>& terms) {
    terms.clear();
    for (const auto& [row, column, value] : taps) terms.push_back({row * pitch + column * channels, value});
  }

  const Problem& problem_;
  BoxReader reader_;
  BoxWriter writer_;
  std::int64_t pitch_;
  Scratch<std::uint8_t> samples_;
  Scratch<std::int16_t> columns_;
  Scratch<float> sums_;
  Reach reach_;
  bool is_in_place_ = false;
  std::vector<WholeTerm> first_;
  std::vector<WholeTerm> changes_;
  std::vector<WholeTerm> last_;
};

class ByteExecutor final : public Executor {
 public:
  ByteExecutor(const Problem& problem, std::unique_ptr<Executor> general)
      : orientation_(problem),
        tiles_({{}, orientation_.problem().output}, byte_tile(orientation_.problem())),
        general_(std::move(general)) {
    workers_.emplace_back(orientation_.problem());
  }

  void set_taps(const TapStack& taps, Stream stream) override {
    const Problem& problem = orientation_.problem();
    std::vector<double> turned(volume(problem.kernel));
    kernels_.clear();
    for (std::int64_t index = 0; index < problem.kernels; ++index) {
      orientation_.turn(taps[index], turned.data());
      std::optional<WholeKernel> kernel = whole_kernel(turned, problem.kernel[x_axis]);
      if (!kernel) {
        kernels_.clear();
        return general_->set_taps(taps, stream);
      }
      kernels_.push_back(std::move(*kernel));
    }
  }

  void run(const Operands& given, Stream stream) override {
    if (kernels_.empty()) return general_->run(given, stream);
    if (given.batch == 0) return;
    constexpr double output_seconds = 0.2e-9;
    const Problem& problem = orientation_.problem();
    const Channels channels = channels_of(problem, orientation_.turned(given), 0);
    const auto outputs = static_cast<double>(channels.images.batch * channels.count * volume(problem.output));
    const Schedule schedule(channels.images.batch * tiles_.size(), outputs * output_seconds);
    while (std::ssize(workers_) < schedule.workers()) workers_.emplace_back(problem);
    schedule.run([&](std::int64_t index, int worker) {
      const Job job = job_at(index, channels.images, tiles_.size());
      Item item = item_of(channels.images, job.item);
      item.channels = channels.count;
      workers_[worker].sum(item, kernels_[job.kernel], tiles_[job.part]);
    });
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return general_->scratch_bytes() + std::ssize(workers_) * workers_.front().bytes();
  }

 private:
  Orientation orientation_;
  Tiling tiles_;
  std::unique_ptr<Executor> general_;
  std::vector<WholeKernel> kernels_;  ///< Empty unless all are whole.
  std::deque<ByteTile> workers_;
};

}  // namespace

std::unique_ptr<Executor> with_byte_sums(const Problem& original, std::unique_ptr<Executor> general) {
  constexpr std::int64_t most_taps = 256;
  if (original.input_type != ElementType::uint8 || original.sum_type != ElementType::float32) return general;
  const Problem problem = Orientation(original).problem();
  const bool fills_with_byte =
      problem.fill == std::clamp(std::rint(problem.fill), 0.0, 255.0) && !problem.fills_differ;
  const bool is_small =
      problem.kernel[z_axis] == 1 && problem.kernel[y_axis] * problem.kernel[x_axis] <= most_taps;
  const bool fills_vectors = problem.output[x_axis] * problem.channels >= longest_whole_block / 2 &&
                             whole_sum(ElementType::uint8, ElementType::int16, false) != nullptr;
  // Interleaved channels with their own kernels would have to be parted.
  const bool is_woven = problem.channels > 1 && problem.kernels > 1;
  if (!fills_with_byte || !is_small || !fills_vectors || is_woven || problem.reading != Reading::samples)
    return general;
  return std::make_unique<ByteExecutor>(original, std::move(general));
}

}  // namespace faltung::convolution::cpu
