#pragma once

#include "ops/deconvolve/boxes.hpp"
#include "ops/deconvolve/progress.hpp"
#include "ops/deconvolve/workspace.hpp"

namespace faltung::deconvolution {

/// What a plan keeps from one run to the next.
struct Setup {
  Request request;
  PsfStack psfs;
  std::int64_t box_bytes = 0;  ///< What the boxes need for each sample of a window.
  std::vector<DeconvolutionReport> reports = {};
  std::vector<std::int64_t> iterations = {};  ///< For each PSF, or empty to find them.
  std::vector<SampleTotals> totals = {};      ///< For each image, or empty to find them.
  std::optional<Workspace> workspace = {};
  std::unique_ptr<Steps> surveyor = {};  ///< Where the images lie.
  std::int64_t loaded_psf = 0;           ///< The one that the estimator has, or -1.

  void build(const Device& device, double widening);
};

/// One pass over a batch that is not empty: the totals of each image, a trial for each PSF, and the results.
class Run {
 public:
  Run(Setup& setup, Boxes& boxes, Stream stream);

  void find_iterations();
  void restore();

 private:
  struct Survey {
    SampleTotals totals;
    std::int64_t typical_tile = 0;
  };

  [[nodiscard]] const Tiling& tiling() const { return setup_.workspace.value().tiling; }
  [[nodiscard]] Estimator& estimator() const { return *setup_.workspace.value().estimator; }
  void widen_halo(double widening);
  [[nodiscard]] Survey survey(const Item& item);
  void survey_all();
  [[nodiscard]] std::optional<Item> typical_item(std::int64_t psf) const;
  [[nodiscard]] Levels levels_for(const Item& item) const;
  [[nodiscard]] double work_left(std::int64_t psf_on_trial, std::int64_t tried) const;
  void load(const Item& item, std::int64_t tile);
  void try_each_psf();
  void restore_tile(const Item& item, std::int64_t tile);

  Setup& setup_;
  const Request& request_;

  Boxes& boxes_;
  Stream stream_;
  Progress progress_;
  bool restores_ = false;
  std::vector<Survey> surveys_;
};

}  // namespace faltung::deconvolution
