#pragma once

#include "deconvolve/preview.hpp"
#include "deconvolve/restorer.hpp"
#include "files/passing.hpp"
#include "files/samples.hpp"

namespace faltung::cli {

struct DeconvolveRequest {
  std::string psf;
  std::string psf_spacing;
  DeconvolutionOptions options;
  std::optional<ElementType> dtype;  ///< Of the file.
  std::optional<double> nodata;
  std::optional<std::filesystem::path> preview;
  bool explain = false;
  std::string history;
};

/// What `faltung deconvolve` does to an image. The survey finds the number of iterations.
class Deconvolution final : public Operation {
 public:
  explicit Deconvolution(DeconvolveRequest request);

  [[nodiscard]] io::ImageHeader describe(const Job& job) override;
  [[nodiscard]] bool surveys() const override { return !request_.options.iterations; }
  [[nodiscard]] std::any survey(const Job& job, io::ImageHeader& result) override;
  void run(const Job& job, const io::ImageHeader& result, const Write& write) override;
  [[nodiscard]] bool limits_memory() const override { return request_.options.memory_limit > 0; }

  /// Once all has run. It does nothing unless a preview was asked for.
  void save_preview();

 private:
  /// An image that fits in memory, and room for its result.
  struct Held {
    Array image;
    Array result;
  };

  struct Findings {
    Reports reports = {};
    std::optional<Held> held = {};
  };

  [[nodiscard]] Task task_for(const Job& job, const io::ImageHeader& image) const;
  [[nodiscard]] bool streams(const Job& job) const;
  [[nodiscard]] Held hold(const Job& job, Samples& samples, const Task& task);
  void refuse_preview_over(const std::filesystem::path& file) const;

  DeconvolveRequest request_;
  PsfArgument psf_;
  Restorer restorer_;
  std::optional<Preview> preview_;  ///< Only the first image's thread touches it.
};

}  // namespace faltung::cli
