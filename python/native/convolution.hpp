#pragma once

#include <map>
#include <memory>
#include <optional>

#include "faltung/array.hpp"
#include "faltung/convolve.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::python {

/// A plan that can keep a device's taps as they were given, so that a pickle may read them later.
class Convolution : public ConvolutionPlan {
 public:
  using ConvolutionPlan::ConvolutionPlan;

  /// `kernel` lies on the image's device.
  void set_and_keep(const ConstView& kernel, Stream stream);

  /// Waits for the stream.
  void read_kept(const View& on_host, Stream stream) const;

 private:
  /// None is freed before the plan, since that would wait, and a CUDA graph may write to it.
  std::map<ElementType, Buffer> rooms_;
  std::optional<Array> kept_;
  std::shared_ptr<void> last_event_;
};

}  // namespace faltung::python
