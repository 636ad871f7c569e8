// Under a kernel that is large beside the image there are few blocks, and one group would need hundreds of
// times the method's own time for a hard one. So if any block fails, the whole problem goes through the
// passes again in float64, whose floor lies 2^29 times lower. Only what is hard even then is left to bands.

#include "ops/convolve/gpu/fft_retry.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "memory/convert_kernel.hpp"
#include "ops/convolve/gpu/term_bands.hpp"
#include "ops/convolve/gpu/waves.hpp"

namespace faltung::convolution::gpu {
namespace {

/// The tolerance of float32 sums over that of float64 ones.
constexpr double looser_tolerance = 1e6;

Problem widened(Problem problem) {
  problem.sum_type = ElementType::float64;
  problem.tolerance_share *= looser_tolerance;
  return problem;
}

/// The first try only needs to say whether anything failed, so its list has few and large tiles.
Triple largest_tile(const Problem& problem) {
  Triple tile = problem.output;
  for (std::int64_t& side : tile) side = std::min(side, power_of_two(30));
  return tile;
}

template <class AnyBands>
class RetryingExecutor final : public Executor {
 public:
  RetryingExecutor(const Problem& problem, const FftPasses& passes, const FftPasses& wide_passes,
                   const BandBlocks& blocks, std::int64_t budget, const Accelerator& device)
      : device_(device),
        first_(problem, passes, other_programs(problem, wide_passes, blocks, device), device),
        criteria_(problem, extents_of_taps(problem), device),
        grid_(problem, largest_tile(problem)),
        failures_(make_worklist(
            (is_pair(problem) ? 2 : 1) * problem.batch * count_tiles(problem, largest_tile(problem)),
            device)),
        wide_taps_(widened(problem), device),
        second_(widened(problem), wide_passes, {}, device),
        bands_(widened(problem), blocks, budget, std::max(first_.wave_bytes(), second_.wave_bytes()),
               device) {}

  void set_taps(const TapStack& taps, Stream stream) override {
    taps_ = taps.on_device(stream);
    criteria_.derive(taps_, stream);
    first_.set_taps(first_buffers(), stream);
    const Shape all{taps_.bytes / size_of(ElementType::float32)};
    launch_convert(device_, ConstView(taps_.address, ElementType::float32, all),
                   View(wide_taps_.on_device(stream).address, ElementType::float64, all), {}, stream);
    bands_.set_taps(wide_taps_, stream);
    second_.set_taps(bands_.for_waves(), stream);
  }

  void run(const Operands& operands, Stream stream) override {
    first_.run(operands, first_buffers(), failures_.address, stream);
    second_.run(operands, bands_.for_waves(), failures_.address, stream);
    bands_(operands, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return first_.scratch_bytes() + criteria_.scratch_bytes() + failures_.bytes + taps_.bytes +
           second_.scratch_bytes() + bands_.scratch_bytes();
  }

 private:
  static std::vector<ProgramSource> other_programs(const Problem& problem, const FftPasses& wide_passes,
                                                   const BandBlocks& blocks, const Device& device) {
    std::vector<ProgramSource> programs = hard_programs(widened(problem), blocks, device);
    std::ranges::copy(wide_passes.programs(paired(widened(problem)), device.limits),
                      std::back_inserter(programs));
    std::ranges::copy(Criteria::programs(problem), std::back_inserter(programs));
    return programs;
  }

  [[nodiscard]] WaveBuffers first_buffers() const {
    return {bands_.scratch(), taps_, criteria_.of_kernels(), failures_, grid_};
  }

  const Accelerator& device_;
  Waves first_;
  Criteria criteria_;
  Buffer taps_;
  TileGrid grid_;
  Buffer failures_;
  TapStack wide_taps_;
  Waves second_;
  AnyBands bands_;
};

}  // namespace

bool is_worth_retrying(const Problem& problem, const FftPasses& passes, const BandBlocks& blocks,
                       const Device& device) {
  // A group takes a millisecond for 2^19 points, and is about half as quick as one of the method's. The
  // second try's idle launches weigh more on a small problem, which must therefore have more to gain.
  constexpr std::int64_t fewest_points = power_of_two(17);
  constexpr std::int64_t many_points = power_of_two(19);
  if (problem.sum_type != ElementType::float32 || !device.info.has_float64 || problem.interpolate ||
      !problem.is_judged)
    return false;
  const std::int64_t rounds =
      ceil_div(problem.batch * count_pairs(problem, blocks.cut.step), device.info.compute_units);
  const std::int64_t of_one_group = rounds * volume(blocks.cut.counts) * volume(blocks.block);
  const std::int64_t of_method =
      paired(problem).batch * passes.count_blocks(paired(problem)) * volume(passes.block);
  const std::int64_t least_ratio = of_one_group < many_points ? 32 : 4;
  return of_one_group >= fewest_points && of_one_group * device.info.compute_units >= least_ratio * of_method;
}

std::unique_ptr<Executor> build_with_retry(const Problem& problem, FftPasses passes,
                                           const Accelerator& device) {
  passes.attempt = Attempt::first;
  const Problem wide = widened(problem);
  // Smaller blocks than the first try's would need many more waves, whose idle launches slow clean data.
  const std::int64_t room =
      std::max<std::int64_t>(passes.blocks_per_wave, 2) * block_bytes(problem, passes.block);
  const auto bytes_of = [&](const Recipe& recipe) {
    return block_bytes(
        wide, {recipe.parameters.at("depth"), recipe.parameters.at("height"), recipe.parameters.at("width")});
  };
  const std::vector<Recipe> recipes = fft_recipes(wide, device);
  if (recipes.empty()) return nullptr;
  // The fastest that fits that room, or else the smallest.
  const Recipe& recipe = *std::ranges::min_element(recipes, {}, [&](const Recipe& each) {
    return std::pair(std::max(bytes_of(each), room), each.estimated_seconds);
  });
  if (bytes_of(recipe) > std::min(device.limits.allocation_bytes, device.info.memory_bytes / 16))
    return nullptr;
  FftPasses wide_passes(paired(wide), recipe.parameters, device);
  wide_passes.attempt = Attempt::second;
  wide_passes.fit_waves(paired(wide), room / bytes_of(recipe));
  const std::int64_t budget = std::max(room, bytes_of(recipe));
  const BandBlocks blocks = choose_hard_blocks(wide, device, budget);
  if (is_pair(problem))
    return std::make_unique<RetryingExecutor<TermBands>>(problem, passes, wide_passes, blocks, budget,
                                                         device);
  return std::make_unique<RetryingExecutor<Bands>>(problem, passes, wide_passes, blocks, budget, device);
}

}  // namespace faltung::convolution::gpu
