#pragma once

#include "ops/convolve/solver.hpp"
#include "ops/deconvolve/psf_stack.hpp"

namespace faltung::deconvolution {

/// The blur of the estimate into a window, which stores the ratio.
[[nodiscard]] convolution::Problem forward_problem(const Request& request, const PsfStack& psfs,
                                                   const Triple& window);

/// How much scratch memory a convolution should take, and how much time it may give up for that.
struct Thrift {
  std::int64_t bytes = 0;
  double slowdown = 1;
};

/// One of the two convolutions of an iteration.
class Blur {
 public:
  /// The blur and its adjoint, which updates the estimate.
  enum class Way { forward, back };

  Blur(Way way, const Request& request, const PsfStack& psfs, const Triple& window, const Device& device,
       const Thrift& thrift);

  void set_psf(std::vector<double> taps, Stream stream);

  /// All views are dense.
  void run(const View& input, const View& output, std::initializer_list<const View*> others,
           const convolution::Constants& constants, Stream stream);

  [[nodiscard]] std::int64_t scratch_bytes() const;
  /// The choice comes first.
  [[nodiscard]] const std::vector<Candidate>& ranking() const { return ranking_; }

 private:
  Way way_;
  convolution::Problem problem_;
  convolution::TapStack taps_;
  std::vector<Candidate> ranking_;
  std::unique_ptr<convolution::Executor> executor_;
};

}  // namespace faltung::deconvolution
