#pragma once

#include "runtime/accelerator.hpp"

namespace faltung {

/// Queues the writing of zeros to views of any type and strides on one device.
class Eraser {
 public:
  explicit Eraser(const Device& device);

  void erase(const View& out, Stream stream) const;

 private:
  Buffer zero_;
};

}  // namespace faltung
