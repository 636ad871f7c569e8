#include "ops/convolve/gpu/term_bands.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace faltung::convolution::gpu {
namespace {

constexpr std::int64_t hand_over_groups = 8;

class BandsOfTerm final : public Executor {
 public:
  BandsOfTerm(const Problem& term, const BandBlocks& blocks, std::int64_t budget, std::int64_t shared_bytes,
              const Accelerator& device)
      : bands(term, blocks, budget, shared_bytes, device) {}

  void set_taps(const TapStack& taps, Stream stream) override { bands.set_taps(taps, stream); }
  void run(const Operands& operands, Stream stream) override { bands(operands, stream); }
  [[nodiscard]] std::int64_t scratch_bytes() const override { return bands.scratch_bytes(); }

  Bands bands;
};

std::int64_t share_of_term(std::int64_t budget) { return budget / std::ssize(terms); }

/// The terms cut their taps from those that the passes have on the device.
Problem with_taps_on_device(Problem problem) {
  problem.taps_on_device = true;
  return problem;
}

ProgramSource hand_over_program() {
  return {.entry = "convolve/hand_over",
          .threads = 128,
          .integers = {{"COMPLEX", 1},
                       {"STACKED", 0},
                       {"UNPAIRED", 0},
                       {"INTERPOLATE", 0},
                       {"JUDGED", 1},
                       {"OUTPUT_HOLDS_SUMS", 0}},
          .types = {{"REAL", ElementType::float32}}};
}

}  // namespace

TermBands::TermBands(const Problem& problem, const BandBlocks& blocks, std::int64_t budget,
                     std::int64_t shared_bytes, const Accelerator& device)
    : device_(device),
      terms_(
          with_taps_on_device(problem), problem.output,
          [&](const Problem& term) {
            auto made = std::make_unique<BandsOfTerm>(term, blocks, share_of_term(budget),
                                                      bands_.empty() ? shared_bytes : 0, device);
            bands_.push_back(&made->bands);
            return made;
          },
          device),
      criteria_(problem, extents_of_taps(problem), device),
      list_(make_worklist(2 * problem.batch * count_pairs(count_tiles(problem, blocks.cut.step)), device)),
      empty_list_(device.make_buffer(std::vector<std::byte>(list_.bytes))),
      hand_over_(device.make_kernel(hand_over_program())) {
  for (const Axis axis : {y_axis, x_axis})
    reach_[axis] = static_cast<std::int32_t>(ceil_div(resum_tile(problem)[axis] - 1, blocks.cut.step[axis]));
}

void TermBands::set_taps(const TapStack& taps, Stream stream) {
  taps_ = taps.on_device(stream);
  criteria_.derive(taps_, stream);
  terms_.set_taps(taps, stream);
}

void TermBands::operator()(const Operands& operands, Stream stream) {
  hand_over_->launch(hand_over_groups,
                     {list_, bands_[0]->list(), bands_[1]->list(), bands_[2]->list(), bands_[3]->list(),
                      bands_.front()->grid(), reach_[y_axis], reach_[x_axis]},
                     stream);
  device_.copy(empty_list_.address, list_.address, list_.bytes, stream);
  terms_.run(operands, stream);
}

std::int64_t TermBands::scratch_bytes() const {
  return terms_.scratch_bytes() + criteria_.scratch_bytes() + taps_.bytes + 2 * list_.bytes;
}

BandBlocks choose_hard_blocks(const Problem& problem, const Device& device, std::int64_t budget) {
  if (!is_pair(problem)) return choose_band_blocks(problem, device, budget);
  return choose_band_blocks(problem_of(terms.back(), problem), device, share_of_term(budget));
}

std::vector<ProgramSource> hard_programs(const Problem& problem, const BandBlocks& blocks,
                                         const Device& device) {
  if (!is_pair(problem)) return band_programs(problem, blocks, device);
  std::vector<ProgramSource> programs{hand_over_program()};
  for (const Term& term : terms) {
    for (const ProgramSource& program : band_programs(problem_of(term, problem), blocks, device)) {
      if (std::ranges::count(programs, program) == 0) programs.push_back(program);
    }
  }
  return programs;
}

}  // namespace faltung::convolution::gpu
