#include "memory/working_copy.hpp"

#include <numeric>

#include "faltung/array.hpp"
#include "memory/device_copy.hpp"
#include "memory/transfer.hpp"
#include "runtime/call.hpp"
#include "runtime/registry.hpp"

namespace faltung {

bool Form::is_met_by(const ConstView& view) const {
  if (type.value_or(view.type()) != view.type() || (is_dense && !faltung::is_dense(view))) return false;
  return alignment == 1 || (is_dense ? position_of(view.address()) : position_bits(view)) % alignment == 0;
}

const View& WorkingCopy::make_room(const Device& device, const ConstView& view, const Form& form) {
  const ElementType type = form.type.value_or(view.type());
  if (const std::int64_t bytes = view.size() * size_of(type); !buffer_.owner || buffer_.bytes < bytes) {
    // The caller may have recorded a run that uses it, to replay it later.
    if (buffer_.owner && !is_transfer_ && device.memory != Memory::host) outgrown_.push_back(buffer_);
    buffer_ = {};
    buffer_ = allocate_on(device, bytes);
    is_transfer_ = view.memory() != device.memory;
  }
  order_ = axes_in_memory_order(view);
  if (form.is_dense || form.alignment > 1) std::iota(order_.begin(), order_.end(), 0);
  const Strides dense = dense_strides(transposed(view, order_).shape(), type);
  Strides strides(order_.size());
  for (std::size_t index = 0; index < order_.size(); ++index) strides[order_[index]] = dense[index];
  return view_.emplace(buffer_.address, type, view.shape(), strides);
}

const View& WorkingCopy::fill(const Device& device, const ConstView& view, const Form& form, Stream stream) {
  if (buffer_.owner && view.address().base == buffer_.address.base) return *view_;
  const bool is_here = lies_on(device, view);
  if (!is_here && view.memory() != Memory::host) return fill(device, copy_to(view), form, stream);
  const View& room = make_room(device, view, form);
  if (is_here) {
    enqueue_copy(view, room, stream);
  } else if (view.size() > 0) {
    upload(as_accelerator(device), transposed(view, order_), room.address(), stream, room.type());
  }
  return room;
}

const ConstView& WorkingCopy::fill_if_needed(const Device& device, const ConstView& view, const Form& form,
                                             Stream stream) {
  if (form.is_met_by(view) && lies_on(device, view)) return view;
  return fill(device, view, form, stream);
}

std::int64_t WorkingCopy::scratch_bytes() const {
  std::int64_t bytes = is_transfer_ ? 0 : buffer_.bytes;
  for (const Buffer& buffer : outgrown_) bytes += buffer.bytes;
  return bytes;
}

void WorkingCopy::deliver(const Device& device, const View& out, Stream stream) const {
  if (out.memory() == device.memory) return enqueue_copy(*view_, out, stream);
  download(as_accelerator(device), buffer_.address, transposed(out, order_), stream);
}

}  // namespace faltung
