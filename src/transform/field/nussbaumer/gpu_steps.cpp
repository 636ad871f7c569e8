#include "transform/field/nussbaumer/gpu_steps.hpp"

#include <algorithm>

namespace faltung::field::nussbaumer {
namespace {

constexpr std::int64_t word_bytes = sizeof(std::uint32_t);
constexpr int schoolbook_bits = 6;
constexpr int pass_levels = 3;
constexpr std::int64_t pass_values = 32;  ///< For each thread.
constexpr std::int64_t product_values = 8;
/// Lines are multiplied in waves of this many terms, which bounds their memory and keeps much of it in cache.
constexpr std::int64_t wave_terms = power_of_two(21);

// The kernels' structures of the same names.
struct RingPass {
  std::int64_t source, target, threads;
  std::int32_t ring_bits, count_bits, done, levels, batch_shift, polynomial_shift, term_shift;
  std::uint32_t polynomials, terms, padding;
};

struct Fold {
  std::int64_t target, terms;
  std::int32_t ring_bits, count_bits, is_cyclic;
  std::uint32_t factor;
};

struct Products {
  std::int64_t a, b, terms;
  std::int32_t ring_bits;
  std::uint32_t factor;
};

int pass_count(const Split& split) { return static_cast<int>(ceil_div(split.count_bits, pass_levels)); }

/// From one spectrum to another. The first pass takes the levels that are left over.
RingPass pass_of(const Batch& batch, int index) {
  const Split split(batch.bits);
  const int end = split.count_bits - pass_levels * (pass_count(split) - 1 - index);
  const int done = std::max(end - pass_levels, 0);
  return {.source = 0,
          .target = 0,
          .threads = 2 * batch.terms() / pass_values,
          .ring_bits = split.ring_bits,
          .count_bits = split.count_bits,
          .done = done,
          .levels = end - done,
          .batch_shift = batch.bits + 1,
          .polynomial_shift = split.ring_bits,
          .term_shift = 0,
          .polynomials = static_cast<std::uint32_t>(split.count()),
          .terms = static_cast<std::uint32_t>(split.ring()),
          .padding = 0};
}

RingPass first_pass(const Batch& batch, const Address& lines) {
  RingPass pass = pass_of(batch, 0);
  pass.source = lines.offset / word_bytes;
  pass.batch_shift = batch.bits;
  if (batch.is_cyclic) {
    pass.polynomial_shift = pass.ring_bits - 1;
    pass.terms /= 2;
  } else {
    pass.polynomial_shift = 0;
    pass.term_shift = pass.count_bits - 1;
    pass.polynomials /= 2;
  }
  return pass;
}

Batch wave_of(const Batch& batch) {
  if (batch.is_cyclic) return batch;
  return {batch.bits, std::min(batch.lines, wave_terms >> batch.bits)};
}

Batch polynomials_of(const Batch& batch) {
  const Split split(batch.bits);
  return {split.ring_bits, batch.lines * split.count()};
}

bool is_schoolbook(const Batch& batch) { return !batch.is_cyclic && batch.bits <= schoolbook_bits; }

std::unique_ptr<Kernel> pass_kernel(bool is_inverse, std::int64_t threads, const Accelerator& device) {
  return device.make_kernel({.entry = "field/nussbaumer_pass",
                             .threads = threads,
                             .resident_groups = 4,
                             .integers = {{"IS_INVERSE", is_inverse}}});
}

}  // namespace

GpuSteps::GpuSteps(int bits, std::int64_t terms, std::int64_t spare_terms, const Accelerator& device)
    : products_{bits, terms >> bits},
      threads_(std::min<std::int64_t>(std::bit_floor<std::uint64_t>(device.limits.group_size), 128)),
      forward_(pass_kernel(false, threads_, device)),
      inverse_(pass_kernel(true, threads_, device)),
      fold_(device.make_kernel({.entry = "field/nussbaumer_fold", .threads = threads_})),
      product_(device.make_kernel({.entry = "field/nussbaumer_product",
                                   .threads = threads_,
                                   .shared_bytes = 2 * (product_values + 1) * threads_ * word_bytes,
                                   .resident_groups = 4})) {
  for (Batch batch = products_; !is_schoolbook(batch);) {
    batch = polynomials_of(wave_of(batch));
    const std::int64_t bytes = batch.terms() * word_bytes;
    spectra_.push_back({device.allocate(bytes), device.allocate(bytes)});
    spare_terms = std::max(spare_terms, batch.terms());
  }
  if (spare_terms > 0) spare_ = device.allocate(spare_terms * word_bytes);
}

void GpuSteps::forward(const Batch& batch, const Address& lines, const Buffer& spectrum, OddModulus modulus,
                       Stream stream) {
  const int passes = pass_count(Split(batch.bits));
  Address source = lines;
  for (int index = 0; index < passes; ++index) {
    const RingPass pass = index == 0 ? first_pass(batch, lines) : pass_of(batch, index);
    const Address target = ((passes - index) % 2 == 1 ? spectrum : spare_).address;
    forward_->launch(ceil_div(pass.threads, threads_), {source, target, pass, modulus}, stream);
    source = target;
  }
}

void GpuSteps::inverse(const Batch& batch, const Buffer& spectrum, const Address& lines, OddModulus modulus,
                       Stream stream) {
  const Split split(batch.bits);
  Address source = spectrum.address;
  Address target = spare_.address;
  for (int index = pass_count(split) - 1; index >= 0; --index) {
    const RingPass pass = pass_of(batch, index);
    inverse_->launch(ceil_div(pass.threads, threads_), {source, target, pass, modulus}, stream);
    std::swap(source, target);
  }
  const Fold fold{.target = lines.offset / word_bytes,
                  .terms = batch.terms(),
                  .ring_bits = split.ring_bits,
                  .count_bits = split.count_bits,
                  .is_cyclic = batch.is_cyclic,
                  .factor = modulus.two_to_the(32 - split.count_bits)};
  fold_->launch(ceil_div(fold.terms, threads_), {source, lines, fold, modulus}, stream);
}

void GpuSteps::multiply(const Address& a, const Address& b, OddModulus modulus, Stream stream) {
  multiply(products_, 0, a, b, modulus, stream);
}

void GpuSteps::multiply(const Batch& batch, std::size_t depth, const Address& a, const Address& b,
                        OddModulus modulus, Stream stream) {
  if (is_schoolbook(batch)) {
    const Products products{a.offset / word_bytes, b.offset / word_bytes, batch.terms(), batch.bits,
                            modulus.two_to_the(64)};
    product_->launch(ceil_div(products.terms, product_values * threads_), {a, b, products, modulus}, stream);
    return;
  }
  const Spectra& spectra = spectra_.at(depth);
  for (std::int64_t line = 0; line < batch.lines; line += wave_of(batch).lines) {
    const Batch wave = wave_of({batch.bits, batch.lines - line});
    const std::int64_t skipped = (line << batch.bits) * word_bytes;
    const Address own{a.memory, a.base, a.offset + skipped};
    forward(wave, own, spectra.a, modulus, stream);
    forward(wave, {b.memory, b.base, b.offset + skipped}, spectra.b, modulus, stream);
    multiply(polynomials_of(wave), depth + 1, spectra.a.address, spectra.b.address, modulus, stream);
    inverse(wave, spectra.a, own, modulus, stream);
  }
}

std::int64_t GpuSteps::scratch_bytes() const {
  std::int64_t bytes = spare_.bytes;
  for (const Spectra& spectra : spectra_) bytes += spectra.a.bytes + spectra.b.bytes;
  return bytes;
}

double gpu_seconds(const Batch& batch, const Device& device) {
  const auto launch = [&](std::int64_t terms, double bytes, double instructions) {
    constexpr double launch_seconds = 3e-6;
    // Integer units are half as many as those for float32.
    const double each = bytes / device.rates.memory_bytes + 2 * instructions / device.rates.float32_fmas;
    return launch_seconds + static_cast<double>(terms) * each;
  };
  if (is_schoolbook(batch))
    return launch(batch.terms(), 12, 30 + 3 * static_cast<double>(power_of_two(batch.bits)));
  const Batch wave = wave_of(batch);
  const double transforms = 3 * pass_count(Split(batch.bits)) * launch(2 * wave.terms(), 8, 22);
  return static_cast<double>(ceil_div(batch.lines, wave.lines)) *
         (transforms + launch(wave.terms(), 24, 40) + gpu_seconds(polynomials_of(wave), device));
}

}  // namespace faltung::field::nussbaumer
