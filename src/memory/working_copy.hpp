#pragma once

#include <optional>

#include "runtime/accelerator.hpp"

namespace faltung {

/// What work needs of an array, besides that it lies on the work's device.
struct Form {
  bool is_dense = false;                 ///< In C order.
  std::int64_t alignment = 1;            ///< Of the address and the strides, in bytes.
  std::optional<ElementType> type = {};  ///< The view's own, unless given.

  /// Dense, and aligned to the elements of `view`.
  [[nodiscard]] static Form dense(const ConstView& view) { return {true, size_of(view.type())}; }

  [[nodiscard]] bool is_met_by(const ConstView& view) const;
};

/// Memory that stands in for callers' views on a device. It is taken on first use, and kept for the next.
class WorkingCopy {
 public:
  /// With undefined values. Unless the form asks for more, the axes keep the order that they have in the
  /// view's memory, so that copying needs no transpose.
  const View& make_room(const Device& device, const ConstView& view, const Form& form);

  /// With the values of the view, which may lie anywhere, and may be this copy itself.
  const View& fill(const Device& device, const ConstView& view, const Form& form, Stream stream);

  /// The view itself if it lies on the device in that form, and else `fill`.
  const ConstView& fill_if_needed(const Device& device, const ConstView& view, const Form& form,
                                  Stream stream);

  /// Writes the values to the view that it stands in for, on the device or the host.
  void deliver(const Device& device, const View& out, Stream stream) const;

  /// Without a copy of a host array.
  [[nodiscard]] std::int64_t scratch_bytes() const;

 private:
  Buffer buffer_;
  std::vector<Buffer> outgrown_;
  std::optional<View> view_;
  std::vector<int> order_;  ///< The axes, from the slowest in the buffer.
  bool is_transfer_ = false;
};

}  // namespace faltung
