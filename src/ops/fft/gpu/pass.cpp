#include "ops/fft/gpu/pass.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace faltung::fourier::gpu {
namespace {

constexpr std::int64_t kernel_stages = 5;
constexpr std::int64_t slots_per_padding = 8;  // At least.
// A unit deals its registers in eights, to four warps at a time.
constexpr std::int64_t register_step = 8;
constexpr std::int64_t warp_step = 4;
// Empirical: what a thread needs beside its data, and the fewest to ask for.
constexpr std::int64_t spare_registers = 24;
constexpr std::int64_t least_registers = 64;

/// Makes the runs that neighbouring threads write start in different banks, where that wastes little.
std::int64_t padding_after(std::int64_t done, std::int64_t radix, std::int64_t banks) {
  if (done == 1) return 1 - radix % 2;
  const std::int64_t padding = floor_mod(done - done * radix, banks);
  return done < banks && slots_per_padding * padding <= done * radix ? padding : 0;
}

/// Lines side by side in a warp share the banks evenly.
std::int64_t line_pitch(std::int64_t slots, const AxisPass& pass, std::int64_t line_threads,
                        std::int64_t banks) {
  const bool is_across = pass.input.is_across || pass.output.is_across;
  if (!is_across && line_threads >= banks) return slots;
  if (is_across && pass.lines >= banks) return slots | 1;
  return slots + floor_mod((is_across ? banks / pass.lines : line_threads) - slots, banks);
}

ProgramSource mixed_program(const AxisPass& pass, const Radices& radices, ElementType real_type,
                            const Limits& limits, bool split) {
  const std::int64_t slot_bytes = size_of(real_type) * (split ? 1 : 2);
  const std::int64_t banks = limits.bank_row_bytes / slot_bytes;
  const std::int64_t stages = std::ssize(radices.stages);
  ProgramSource program{.entry = "fft/mixed",
                        .threads = pass.lines * radices.threads,
                        .integers = {{"STAGES", stages},
                                     {"VALUES", radices.values},
                                     {"LAST_RADIX", radices.stages.back()},
                                     {"SPLIT_EXCHANGE", split}},
                        .types = {{"REAL", real_type}}};
  std::int64_t done = 1;
  std::int64_t padding = 0;
  std::int64_t slots = 0;
  for (std::int64_t stage = 0; stage < kernel_stages; ++stage) {
    const std::int64_t radix = stage < stages ? radices.stages[stage] : 1;
    const std::string suffix = std::to_string(stage);
    program.integers["EARLIER_PADDING_" + suffix] = padding;
    padding = stage + 1 < stages ? padding_after(done, radix, banks) : 0;
    program.integers["PADDING_" + suffix] = padding;
    program.integers["RADIX_" + suffix] = radix;
    program.integers["DONE_" + suffix] = done;
    done *= radix;
    slots = std::max(slots, pass.length + pass.length / done * padding);
  }
  const std::int64_t pitch = line_pitch(slots, pass, radices.threads, banks);
  program.integers["LINE_PITCH"] = pitch;
  program.shared_bytes = stages == 1 ? limits.bank_row_bytes : pass.lines * pitch * slot_bytes;
  return program;
}

std::optional<ProgramSource> program_with(const Radices& radices, const AxisPass& pass, ElementType real_type,
                                          const Limits& limits) {
  const std::int64_t data = radices.values * size_of(real_type) / 2;
  const std::int64_t threads = round_up(pass.lines * radices.threads, limits.lanes);
  const std::int64_t needed = round_up(data + spare_registers, register_step);
  if (needed * round_up(threads, warp_step * limits.lanes) > limits.unit_registers) return std::nullopt;
  const std::int64_t wanted = std::max(round_up(2 * data, register_step), least_registers);
  ProgramSource program = mixed_program(pass, radices, real_type, limits, false);
  if (program.shared_bytes > limits.shared_bytes)
    program = mixed_program(pass, radices, real_type, limits, true);
  program.resident_groups = floating::resident_groups(threads, wanted, limits);
  return program;
}

std::optional<ProgramSource> program_with(const floating::GroupFft& fft, const AxisPass& pass,
                                          ElementType /*real_type*/, const Limits& limits) {
  if (!fft.fits(limits)) return std::nullopt;
  ProgramSource program = fft.program("fft/binary", limits);
  program.integers["IS_CHIRPED"] = pass.is_chirped() ? 1 : 0;
  return program;
}

}  // namespace

std::optional<ProgramSource> program_of(const AxisPass& pass, ElementType real_type, const Limits& limits) {
  auto program =
      std::visit([&](const auto& transform) { return program_with(transform, pass, real_type, limits); },
                 pass.transform);
  if (!program) return std::nullopt;
  const std::int64_t folded_pitch = (pass.is_chirped() ? pass.length / 2 : pass.length) | 1;
  if (pass.output.form == Form::folded) {
    program->shared_bytes =
        std::max(program->shared_bytes, pass.lines * folded_pitch * 2 * size_of(real_type));
  }
  if (program->threads > limits.group_size || program->shared_bytes > limits.shared_bytes)
    return std::nullopt;
  program->integers.insert({{"LENGTH", pass.length},
                            {"LINES", pass.lines},
                            {"IS_PIECE", pass.length < pass.total},
                            {"IS_TWIDDLED", pass.done > 1},
                            {"FOLDED_PITCH", folded_pitch},
                            {"INPUT_ACROSS", pass.input.is_across},
                            {"OUTPUT_ACROSS", pass.output.is_across},
                            {"LOAD_FORM", static_cast<int>(pass.input.form)},
                            {"STORE_FORM", static_cast<int>(pass.output.form)},
                            {"LOAD_STREAMS", pass.input.streams},
                            {"STORE_STREAMS", pass.output.streams},
                            {"LOAD_WEIGHTED", pass.input.weights != Weights::none},
                            {"STORE_WEIGHTED", pass.output.weights != Weights::none}});
  return program;
}

}  // namespace faltung::fourier::gpu
