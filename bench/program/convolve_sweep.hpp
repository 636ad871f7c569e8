#pragma once

#include <functional>
#include <string>
#include <vector>

#include "faltung/convolve.hpp"
#include "program/spot_check.hpp"
#include "program/timing.hpp"

namespace faltung::bench {

/// Every method under every kernel, on one device.
struct Sweep {
  DeviceInfo device;
  Shape size;
  ElementType type = ElementType::float32;  ///< Of the image and of the result.
  std::vector<Shape> kernels;
  std::vector<std::string> methods;
  Boundary boundary = Boundary::constant;
  Effort effort = Effort::estimate;
  bool from_host = false;  ///< The image and the result lie in pageable host memory.
  double budget_ms = 0;    ///< For timing one cell.
};

enum class Status {
  ok,
  wrong,        ///< Timed, but the result broke the error bound.
  failed,       ///< A driver or a compiler failed.
  unsupported,  ///< The method cannot serve, or its memory does not fit.
  dropped,      ///< The method took over a second for a kernel no larger.
};

/// One method under one kernel. The figures mean something only where it was timed.
struct Cell {
  Shape kernel;
  std::string method;
  Status status = Status::ok;
  std::string note = {};  ///< The plan, or why there is no time.
  std::string chosen_method = {};
  Timing timing = {};
  double plan_ms = 0;  ///< The first creation of the plan, with whatever it had to compile.
  std::int64_t scratch_bytes = 0;
  double relative_error = 0;

  [[nodiscard]] bool was_timed() const { return status == Status::ok || status == Status::wrong; }
};

struct SweepObserver {
  std::function<void(double copy_ms)> on_copy;
  std::function<void(const Cell&)> on_cell;
};

/// `image` is on the host, of the sweep's size and type.
void run_sweep(const Sweep& sweep, const ConstView& image, const SweepObserver& observer);

}  // namespace faltung::bench
