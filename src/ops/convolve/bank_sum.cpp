#include "ops/convolve/bank_sum.hpp"

#include "core/element_traits.hpp"
#include "memory/device_copy.hpp"
#include "runtime/registry.hpp"

namespace faltung::convolution {

BankSum::BankSum(const Shape& terms, const Shape& image, ElementType type, const Device& device)
    : image_(image),
      buffer_(allocate_on(device, element_count(terms) * size_of(type))),
      terms_(buffer_.address, type, terms),
      accumulate_(real_part_of(type), device) {
  image_.insert(image_.begin(), terms.size() - image.size(), 1);
}

// Each axis is halved until one term is left, which rounds less than a running sum and takes few launches.
void BankSum::operator()(const View& out, Stream stream) {
  const Shape& shape = terms_.shape();
  const std::int64_t real_size = size_of(real_part_of(terms_.type()));
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t stride = terms_.strides()[axis];
    const std::int64_t rows = element_count(std::span(shape).first(axis));
    for (std::int64_t left = shape[axis]; left > image_[axis]; left -= left / 2) {
      const Operand kept{buffer_.address, {0, shape[axis] * stride, real_size}};
      Operand added = kept;
      added.address.offset += (left - left / 2) * stride;
      accumulate_({added, kept}, {1, rows, left / 2 * stride / real_size}, stream);
    }
  }
  const Strides strides(terms_.strides().end() - std::ssize(out.shape()), terms_.strides().end());
  enqueue_copy(ConstView(buffer_.address, terms_.type(), out.shape(), strides), out, stream);
}

}  // namespace faltung::convolution
