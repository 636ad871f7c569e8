#include "core/arithmetic.hpp"
#include "ops/exact/gpu/spreader.hpp"
#include "ops/exact/gpu/transforms.hpp"
#include "transform/field/galois.hpp"

namespace faltung::exact::gpu {
namespace {

template <class Part>
class GaloisConvolver final : public LineConvolver {
 public:
  GaloisConvolver(const Problem& problem, std::int64_t odd, const field::TreeShape& shape,
                  const Accelerator& device)
      : spreader_(problem, odd, std::int64_t{2} << shape.row_bits, std::array{ring.modulus}, device),
        odd_(odd),
        row_bits_(shape.row_bits),
        threads_(plain_threads(device)),
        scale_(ring.inverse(odd << shape.row_bits)),
        transform_(shape, odd, device),
        product_(kernel("exact/galois_product", device)),
        table_(device.allocate(std::int64_t{2 * sizeof(Part)} << shape.row_bits)) {
    const field::GaloisField galois(ring.modulus);
    std::vector<std::array<Part, 2>> bases;
    // The roots of order up to 8 are rotations, which take no table.
    for (int bits = 4; bits <= shape.row_bits; ++bits) {
      const field::Gaussian root = galois.root(bits);
      bases.push_back({static_cast<Part>(root.real), static_cast<Part>(root.imaginary)});
    }
    const Buffer listed = device.make_buffer(bases);
    const std::uint32_t blocks = 1U << (row_bits_ - 3);
    kernel("exact/galois_roots", device)->launch(ceil_div(blocks, threads_), {table_, blocks, listed}, {});
    device.synchronize({});
  }

  void hold(const Address& terms, const Address& b, Stream stream) override {
    spreader_.spread_b(terms, b, stream);
    transform_.run(false, b, table_, stream);
  }

  void convolve(const Address& terms, const Address& a, const Address& b, Stream stream) override {
    spreader_.spread_a(terms, a, stream);
    transform_.run(false, a, table_, stream);
    product_->launch(ceil_div(odd_ << (row_bits_ - 1), threads_), {a, b, row_bits_, odd_, table_, scale_},
                     stream);
    transform_.run(true, a, table_, stream);
    spreader_.restore_rows(a, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override { return table_.bytes; }

 private:
  static constexpr field::Ring ring{sizeof(Part) == 4 ? field::mersenne_31 : field::mersenne_61};

  [[nodiscard]] std::unique_ptr<Kernel> kernel(const char* entry, const Accelerator& device) const {
    return device.make_kernel(
        {.entry = entry, .threads = threads_, .types = {{"REAL", element_type_of<Part>()}}});
  }

  Spreader spreader_;
  std::uint32_t odd_;
  std::uint32_t row_bits_;
  std::int64_t threads_;
  Part scale_;
  field::TreeTransform transform_;
  std::unique_ptr<Kernel> product_;
  Buffer table_;
};

}  // namespace

std::unique_ptr<LineConvolver> make_galois_convolver(const Problem& problem, std::int64_t odd,
                                                     const field::TreeShape& shape,
                                                     const Accelerator& device) {
  if (shape.part == ElementType::uint64)
    return std::make_unique<GaloisConvolver<std::uint64_t>>(problem, odd, shape, device);
  return std::make_unique<GaloisConvolver<std::uint32_t>>(problem, odd, shape, device);
}

}  // namespace faltung::exact::gpu
