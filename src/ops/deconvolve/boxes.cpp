#include "ops/deconvolve/boxes.hpp"

#include <algorithm>

#include "runtime/cpu/cpu.hpp"
#include "runtime/registry.hpp"

namespace faltung::deconvolution {

ConstView ViewBoxes::read(const Item& item, const Region& region) {
  return request_.part_of(image_, item.input_start, region);
}

void ViewBoxes::write(const Item& item, const Region& region, const std::function<void(const View&)>& fill) {
  fill(request_.part_of(*out_, item.output_start, region));
}

StreamedBoxes::StreamedBoxes(const Request& request, BoxReader read, BoxWriter write)
    : request_(request), read_(std::move(read)), write_(std::move(write)) {}

void StreamedBoxes::expect(const Triple& largest) {
  const std::int64_t bytes = volume(largest) * bytes_of_a_sample(request_);
  if (bytes == buffer_.bytes) return;
  held_.reset();
  buffer_ = {};
  buffer_ = allocate_on(cpu_device(), bytes);
}

std::int64_t StreamedBoxes::bytes_of_a_sample(const Request& request) {
  return std::max(size_of(request.input_type), size_of(request.real_type));
}

ConstView StreamedBoxes::read(const Item& item, const Region& region) {
  const std::size_t rank = item.input_start.size();
  const View box(buffer_.address, request_.input_type, request_.spread(region.extents, Shape(rank, 1)));
  if (held_ != std::pair(item.image, region)) read_(request_.spread(region.start, item.input_start), box);
  held_ = {item.image, region};
  return request_.part_of(box, Shape(rank), {.extents = region.extents});
}

void StreamedBoxes::write(const Item& item, const Region& region,
                          const std::function<void(const View&)>& fill) {
  const std::size_t rank = item.output_start.size();
  const View box(buffer_.address, request_.real_type, request_.spread(region.extents, Shape(rank, 1)));
  held_.reset();
  fill(request_.part_of(box, Shape(rank), {.extents = region.extents}));
  write_(request_.spread(region.start, item.output_start), box);
}

}  // namespace faltung::deconvolution
