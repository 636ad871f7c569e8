#pragma once

#include "ops/deconvolve/psf.hpp"
#include "ops/deconvolve/request.hpp"

namespace faltung::deconvolution {

/// A plan's PSFs, prepared, and the least box that holds the taps of all.
class PsfStack {
 public:
  /// `given` has the request's shape, and may lie anywhere.
  PsfStack(const Request& request, const ConstView& given, Stream stream);

  [[nodiscard]] const Psf& operator[](std::int64_t index) const { return psfs_.at(index); }

  [[nodiscard]] Triple extents() const;
  /// The taps of one PSF in that box.
  [[nodiscard]] std::vector<double> taps(std::int64_t index) const;
  /// How far the estimate reaches before the image's first sample.
  [[nodiscard]] const Triple& margin() const { return after_; }
  /// How far from a tile's edge its result agrees with the whole image's.
  [[nodiscard]] const Triple& halo() const { return halo_; }
  [[nodiscard]] bool is_separable() const { return is_separable_; }

  /// Whether what was built for these serves the others too.
  [[nodiscard]] bool is_like(const PsfStack& other) const;

 private:
  void add(Psf psf);

  std::vector<Psf> psfs_;
  Triple before_{0, 0, 0};  ///< Taps on either side of the centre.
  Triple after_{0, 0, 0};
  Triple halo_{0, 0, 0};
  bool is_separable_ = true;
};

}  // namespace faltung::deconvolution
