#pragma once

#include <map>

#include "ops/convolve/assembly.hpp"
#include "ops/convolve/bank_sum.hpp"

namespace faltung::convolution {

[[nodiscard]] DeviceChoice place(const Reduction& reduction, const Problem& problem, const Device& home,
                                 const ConvolutionOptions& options);

/// A plan's convolution, or its adjoint. It belongs to shapes, and takes any taps of its shape.
///
/// A few facts about the taps bear on the method: whether they are separable, whether the host knows them,
/// and whether they need wider sums. Each such kind of taps is planned when it first comes, and is then kept.
class Direction {
 public:
  Direction(Reduction reduction, std::string method, Effort effort, const Device& device);

  /// If it fails, the last kernels stay.
  void set_kernels(const Kernels& kernels, Stream stream);

  /// The views lie on the device.
  void run(const ConstView& image, const View& out, Stream stream);

  [[nodiscard]] const Reduction& reduction() const { return reduction_; }
  [[nodiscard]] const Problem& problem() const { return current_->problem; }
  [[nodiscard]] const std::vector<Candidate>& ranking() const { return current_->ranking; }
  /// See `Assembly::held`.
  [[nodiscard]] Kernels held() const { return current_->assembly ? current_->assembly->held() : Kernels{}; }
  [[nodiscard]] std::int64_t scratch_bytes() const;

 private:
  struct Kind {
    bool is_separable, is_only_factors, taps_on_device;
    ElementType sum_type;
    bool is_box;

    auto operator<=>(const Kind&) const = default;
  };

  struct Choice {
    Problem problem;
    std::vector<Candidate> ranking;
    Assembly* assembly = nullptr;  ///< Null for an empty image.
  };

  [[nodiscard]] const Choice& choice_for(const Problem& problem);

  Reduction reduction_;
  std::string method_;
  Effort effort_;
  const Device& device_;
  std::map<Kind, Choice> choices_;
  /// Separable taps share theirs with the others, unless their own method wins or the data is complex.
  std::map<Kind, Assembly> assemblies_;
  const Choice* current_ = nullptr;
  std::optional<BankSum> bank_sum_;
};

}  // namespace faltung::convolution
