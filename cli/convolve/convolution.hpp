#pragma once

#include "convolve/plans.hpp"
#include "files/kernel_file.hpp"
#include "files/operation.hpp"
#include "io/kernel/built_in.hpp"

namespace faltung::cli {

struct ConvolveRequest {
  std::string kernel;
  ConvolutionOptions options;
  std::optional<double> nodata;
  bool names_outside = false;  ///< By --boundary or --fill.
  bool explain = false;
  bool is_for_folder = false;
  std::string history;
};

/// What `faltung convolve` does to an image.
class Convolution final : public Operation {
 public:
  explicit Convolution(ConvolveRequest request);

  [[nodiscard]] io::ImageHeader describe(const Job& job) override;
  void run(const Job& job, const io::ImageHeader& result, const Write& write) override;
  [[nodiscard]] bool limits_memory() const override { return request_.options.memory_limit > 0; }

 private:
  [[nodiscard]] Filter built_in_filter(const Job& job, const std::string& name,
                                       ConvolutionOptions options) const;
  [[nodiscard]] Filter filter_for(const Job& job);

  ConvolveRequest request_;
  std::optional<io::BuiltIn> built_in_;
  std::optional<KernelFile> file_;
  Plans plans_;
};

}  // namespace faltung::cli
