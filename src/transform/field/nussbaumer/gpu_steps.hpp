#pragma once

#include <memory>
#include <vector>

#include "runtime/accelerator.hpp"
#include "transform/field/nussbaumer/split.hpp"

namespace faltung::field::nussbaumer {

/// Lines of uint32 residues, one after the other.
struct Batch {
  int bits = 0;  ///< Of a line's length.
  std::int64_t lines = 1;
  bool is_cyclic = false;

  [[nodiscard]] std::int64_t terms() const { return lines << bits; }
};

/// The steps of a convolution on an accelerator. Four programs serve all lengths and moduli.
class GpuSteps {
 public:
  /// For negacyclic lines of 2^bits terms, from 8 up, that have `terms` together. `spare_terms` is the
  /// most that the caller's own spectra have.
  GpuSteps(int bits, std::int64_t terms, std::int64_t spare_terms, const Accelerator& device);

  /// The spectrum has twice the batch's terms.
  void forward(const Batch& batch, const Address& lines, const Buffer& spectrum, OddModulus modulus,
               Stream stream);
  /// Spoils the spectrum.
  void inverse(const Batch& batch, const Buffer& spectrum, const Address& lines, OddModulus modulus,
               Stream stream);
  /// Replaces each negacyclic line of `a` with its product with that of `b`.
  void multiply(const Address& a, const Address& b, OddModulus modulus, Stream stream);

  [[nodiscard]] std::int64_t scratch_bytes() const;

 private:
  /// The spectra of one wave of lines, at one depth of the recursion.
  struct Spectra {
    Buffer a;
    Buffer b;
  };

  void multiply(const Batch& batch, std::size_t depth, const Address& a, const Address& b, OddModulus modulus,
                Stream stream);

  Batch products_;
  std::int64_t threads_;
  std::unique_ptr<Kernel> forward_;
  std::unique_ptr<Kernel> inverse_;
  std::unique_ptr<Kernel> fold_;
  std::unique_ptr<Kernel> product_;
  std::vector<Spectra> spectra_;
  Buffer spare_;  ///< Passes rotate, so they alternate between a spectrum and this.
};

/// Of two forward transforms, the products and the inverse.
[[nodiscard]] double gpu_seconds(const Batch& batch, const Device& device);

}  // namespace faltung::field::nussbaumer
