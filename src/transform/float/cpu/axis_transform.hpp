#pragma once

#include <cstdint>
#include <memory>

#include "transform/float/cpu/axis_plan.hpp"
#include "transform/float/cpu/lines.hpp"

namespace faltung::floating {

/// Transforms all the lines along one axis, on as many threads as pay.
template <class T>
class AxisTransform {
 public:
  virtual ~AxisTransform() = default;

  /// The arrays are disjoint, or for a complex transform the very same.
  virtual void run(const T* input, T* out, const Lines& lines) = 0;
  [[nodiscard]] virtual std::int64_t bytes() const = 0;
};

template <class T>
[[nodiscard]] std::unique_ptr<AxisTransform<T>> make_split_transform(const AxisPlan& plan);

template <class T>
[[nodiscard]] std::unique_ptr<AxisTransform<T>> make_chirp_transform(const AxisPlan& plan);

}  // namespace faltung::floating
