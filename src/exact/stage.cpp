#include "exact/stage.hpp"

#include <cstring>

#include "convert/convert_kernel.hpp"
#include "convert/device_copy.hpp"
#include "convert/host_copy.hpp"
#include "convert/transfer.hpp"
#include "runtime/registry.hpp"

namespace faltung::exact {

bool Stage::is_here(const ConstView& view) const {
  return view.memory() == device_.memory &&
         (device_.memory == Memory::host || as_accelerator(device_).owns(view.address()));
}

bool Stage::serves_as_it_is(const ConstView& view) const {
  const std::int64_t place = reinterpret_cast<std::intptr_t>(view.address().base) + view.address().offset;
  return view.type() != ElementType::boolean && place % size_of(view.type()) == 0 && is_dense(view) &&
         is_here(view);
}

View Stage::buffer_for(const ConstView& view) {
  const ElementType type = view.type() == ElementType::boolean ? ElementType::uint8 : view.type();
  if (!buffer_.owner) {
    buffer_ = allocate_on(device_, view.size() * size_of(type));
    is_transfer_ = view.memory() != device_.memory;
  }
  return {buffer_.address, type, view.shape()};
}

ConstView Stage::readable(const ConstView& view, Stream stream) {
  return serves_as_it_is(view) ? view : copied(view, stream);
}

ConstView Stage::copied(const ConstView& view, Stream stream) {
  if (view.address().base == buffer_.address.base) return view;
  if (view.memory() != Memory::host && !is_here(view)) return copied(copy_to(view), stream);
  View dense = buffer_for(view);
  if (is_here(view) && view.type() == dense.type()) {
    enqueue_copy(view, dense, stream);
  } else if (device_.memory == Memory::host) {
    convert_on_host(view, dense);
  } else if (view.memory() != Memory::host) {
    launch_convert(as_accelerator(device_), view, dense, {}, stream);
  } else if (view.type() == dense.type()) {
    upload(as_accelerator(device_), view, dense.address(), stream);
  } else {
    const Array numbers(dense.type(), dense.shape());
    convert_on_host(view, numbers);
    upload(as_accelerator(device_), numbers, dense.address(), stream);
  }
  return dense;
}

View Stage::writable(const View& out) { return serves_as_it_is(out) ? out : apart_from(out); }

View Stage::apart_from(const View& out) { return buffer_for(out); }

void Stage::deliver(const View& written, const View& out, Stream stream) const {
  if (written.address().base != buffer_.address.base) return;
  if (out.memory() == device_.memory) return enqueue_copy(written, out, stream);
  download(as_accelerator(device_), written.address(), out, stream);
}

Eraser::Eraser(const Device& device) {
  if (device.memory == Memory::host) {
    zero_ = allocate_on(device, sizeof(std::uint64_t));
    std::memset(zero_.address.base, 0, zero_.bytes);
  } else {
    zero_ = as_accelerator(device).make_buffer(std::vector<std::uint64_t>{0});
  }
}

void Eraser::erase(const View& out, Stream stream) const {
  enqueue_copy(ConstView(zero_.address, out.type(), out.shape(), Strides(out.rank(), 0)), out, stream);
}

}  // namespace faltung::exact
