#include "ops/convolve/tap_stack.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/convolve/kernels/lines.hpp"
#include "ops/convolve/terms.hpp"

namespace faltung::convolution {
namespace {

/// A kernel's sum and its fill value.
constexpr std::int64_t trailing_values = 2;

}  // namespace

TapStack::TapStack(const Problem& problem, const Device& device)
    : device_(device),
      type_(problem.sum_type),
      kernels_(problem.kernels),
      count_(volume(extents_of_taps(problem))),
      pitch_(round_up(count_ + trailing_values, 4)) {}

void TapStack::assign(Taps values, Taps fills) {
  values_.assign(values.begin(), values.end());
  fills_.assign(fills.begin(), fills.end());
  factors_.clear();
  is_unsent_ = true;
}

void TapStack::assign(std::vector<Factors> factors, Taps values) {
  assign(values);
  factors_ = std::move(factors);
}

Taps TapStack::operator[](std::int64_t kernel) const {
  if (values_.empty() && has_factors()) {
    values_.resize(kernels_ * count_);
    for (std::int64_t each = 0; each < kernels_; ++each)
      kernels::expand(factors_[each], &values_[each * count_]);
  }
  return Taps(values_).subspan(kernel * count_, count_);
}

const Buffer& TapStack::buffer() const {
  if (buffer_.bytes == 0) buffer_ = as_accelerator(device_).allocate(kernels_ * pitch_ * size_of(type_));
  return buffer_;
}

View TapStack::room_for(const Shape& pattern) {
  is_unsent_ = false;
  Strides strides(pattern.size());
  std::int64_t step = 1;
  for (std::size_t axis = pattern.size(); axis-- > 0; step *= pattern[axis]) {
    strides[axis] = (step < count_ ? step : step / count_ * pitch_) * size_of(type_);
  }
  return {buffer().address, type_, pattern, strides};
}

const Buffer& TapStack::on_device(Stream stream) const {
  if (!is_unsent_) return buffer();
  const auto send = [&]<class Real>(std::vector<Real> laid_out) {
    for (std::int64_t kernel = 0; kernel < kernels_; ++kernel) {
      const Taps taps = (*this)[kernel];
      const auto end = std::ranges::transform(taps, laid_out.begin() + kernel * pitch_, [](double tap) {
                         return static_cast<Real>(tap);
                       }).out;
      end[0] = static_cast<Real>(sum_of(taps));
      if (!fills_.empty()) end[1] = static_cast<Real>(fills_[kernel]);
    }
    if (!post_) post_.emplace(as_accelerator(device_));
    (*post_)(std::as_bytes(std::span(laid_out)), buffer().address, stream);
  };
  if (type_ == ElementType::float64) {
    send(std::vector<double>(kernels_ * pitch_));
  } else {
    send(std::vector<float>(kernels_ * pitch_));
  }
  is_unsent_ = false;
  return buffer_;
}

}  // namespace faltung::convolution
