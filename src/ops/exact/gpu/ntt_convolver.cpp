#include "core/arithmetic.hpp"
#include "ops/exact/gpu/transforms.hpp"
#include "transform/field/gpu/field.hpp"

namespace faltung::exact::gpu {
namespace {

/// What kernels/exact/ntt_roots.cl takes for one table.
void append_bases(std::vector<std::uint32_t>& bases, const field::Ring& field, std::uint64_t root,
                  std::int64_t order) {
  const std::size_t first = bases.size();
  bases.resize(first + 32, field::montgomery_form(field, 1));
  for (int bits = ceil_log2(order); bits >= 2; --bits, root = field.mul(root, root))
    bases[first + bits - 1] = field::montgomery_form(field, root);
}

class NttConvolver final : public LineConvolver {
 public:
  NttConvolver(std::span<const std::uint64_t> primes, std::int64_t odd, const field::TreeShape& shape,
               const Accelerator& device)
      : odd_(odd),
        row_points_(power_of_two(shape.row_bits - shape.lowest_bit)),
        threads_(plain_threads(device)),
        channels_(std::ssize(primes)),
        transform_(shape, odd * channels_, device),
        product_(device.make_kernel({.entry = "exact/ntt_product",
                                     .threads = threads_,
                                     .resident_groups = 4,
                                     .integers = {{"BLOCK", 2 << shape.lowest_bit}}})),
        tables_(device.allocate(4 * channels_ * row_points_)) {
    std::vector<field::Field> fields;
    std::vector<std::uint32_t> scales;
    std::vector<std::uint32_t> bases;
    for (const std::uint64_t prime : primes) {
      const field::Ring field{prime};
      const std::uint64_t root = field.root_of_unity(row_points_);
      fields.push_back(field::field_of(prime));
      scales.push_back(
          field::montgomery_form(field, field::montgomery_form(field, field.inverse(odd * row_points_))));
      append_bases(bases, field, root, row_points_);
      append_bases(bases, field, field.inverse(root), row_points_);
    }
    fields_ = device.make_buffer(fields);
    scales_ = device.make_buffer(scales);
    const Buffer listed = device.make_buffer(bases);
    device.make_kernel({.entry = "exact/ntt_roots", .threads = threads_})
        ->launch(ceil_div(row_points_ / 2, threads_),
                 {tables_, row_points_ / 2, static_cast<std::uint32_t>(2 * channels_), listed, fields_}, {});
    device.synchronize({});
  }

  void hold(const Address& b, Stream stream) override { transform(false, b, stream); }

  void convolve(const Address& a, const Address& b, Stream stream) override {
    transform(false, a, stream);
    const std::uint32_t points = odd_ * row_points_;
    product_->launch(channels_ * ceil_div(points, threads_),
                     {a, b, transform_.first_element(a), points, row_points_, tables_, fields_, scales_},
                     stream);
    transform(true, a, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override { return tables_.bytes; }

 private:
  void transform(bool is_inverse, const Address& rows, Stream stream) const {
    transform_.run(is_inverse, rows, stream, tables_, row_points_ / 2, fields_, odd_);
  }

  std::uint32_t odd_;
  std::uint32_t row_points_;
  std::int64_t threads_;
  std::int64_t channels_;
  field::TreeTransform transform_;
  std::unique_ptr<Kernel> product_;
  Buffer tables_;
  Buffer fields_;
  Buffer scales_;
};

}  // namespace

std::unique_ptr<LineConvolver> make_ntt_convolver(std::span<const std::uint64_t> primes, std::int64_t odd,
                                                  const field::TreeShape& shape, const Accelerator& device) {
  return std::make_unique<NttConvolver>(primes, odd, shape, device);
}

}  // namespace faltung::exact::gpu
