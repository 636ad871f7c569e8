#include "ops/fft/cufft/fixups.hpp"

#include "core/arithmetic.hpp"
#include "runtime/real_values.hpp"

namespace faltung::fourier::cufft {
namespace {

constexpr std::int64_t threads = 256;
constexpr std::int64_t scaled_by_a_thread = 4;

}  // namespace

Scaler::Scaler(ElementType real_type, double factor, const Accelerator& device)
    : real_type_(real_type),
      factor_(real_bytes(factor, real_type)),
      kernel_(device.make_kernel({.entry = "fft/scale",
                                  .threads = threads,
                                  .integers = {{"ITEMS", scaled_by_a_thread}},
                                  .types = {{"REAL", real_type}}})) {}

void Scaler::operator()(const ConstView& values, Stream stream) const {
  const std::int64_t count = values.size();
  const std::int64_t offset = values.address().offset / size_of(real_type_);
  kernel_->launch(ceil_div(count, threads * scaled_by_a_thread), {values.address(), offset, count, factor_},
                  stream);
}

Symmetrizer::Symmetrizer(ElementType real_type, const Layout& layout, const Accelerator& device)
    : planes_{},
      kernel_(device.make_kernel(
          {.entry = "fft/symmetrize", .threads = threads, .types = {{"REAL", real_type}}})) {
  Shape lengths = layout.lengths;
  lengths.insert(lengths.begin(), 3 - lengths.size(), 1);
  const std::int64_t per_line = lengths[2] % 2 == 0 ? 2 : 1;
  planes_ = {layout.batch * lengths[0] * lengths[1] * per_line, lengths[0], lengths[1], lengths[2] / 2 + 1,
             per_line};
}

void Symmetrizer::operator()(const Buffer& spectrum, Stream stream) const {
  kernel_->launch(ceil_div(planes_.count, threads), {spectrum, planes_}, stream);
}

}  // namespace faltung::fourier::cufft
