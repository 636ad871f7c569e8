#include "memory/stage.hpp"

#include <utility>

#include "runtime/registry.hpp"

namespace faltung {

Stage::Stage(const ConstView& pattern, std::string_view device, Stream stream)
    : home_(hold_device_of(pattern, device, stream)) {}

Array Stage::make_array(ElementType type, const Shape& shape) const {
  return array_in(home_, allocate_on(*home_, element_count(shape) * size_of(type)), type, shape);
}

std::int64_t Stage::scratch_bytes() const {
  std::int64_t bytes = output_.scratch_bytes();
  for (const WorkingCopy& input : inputs_) bytes += input.scratch_bytes();
  return bytes;
}

void Stage::require_usable(const Device& worker, std::initializer_list<StagedView> views,
                           Stream stream) const {
  bool has_work = false;
  for (const StagedView& each : views) {
    require_on(*home_, each.role, each.view, &each == views.begin() ? "plan's pattern" : views.begin()->role);
    require_buffer(worker, each.role, each.view, each.access);
    has_work = has_work || each.view.size() > 0;
    if (each.access != Access::write) continue;
    if (may_overlap_itself(each.view))
      reject("the {}'s strides make its elements overlap; give each its own memory", each.role);
    for (const StagedView& input : views) {
      if (input.access == Access::read && !each.may_overlap_inputs && may_share_memory(input.view, each.view))
        reject("the {} overlaps the {}; give it memory of its own", each.role, input.role);
    }
  }
  if (has_work) require_queue_of(worker, stream);
}

const ConstView& Stage::Call::readable(const ConstView& view, const Form& form) {
  return stage_.inputs_.at(inputs_++).fill_if_needed(worker_, view, form, stream);
}

const View& Stage::Call::writable(const View& out, const Form& form) {
  return out.memory() == worker_.memory && form.is_met_by(out) && is_readable(out) ? out
                                                                                   : apart_from(out, form);
}

const View& Stage::Call::apart_from(const View& out, const Form& form) {
  undelivered_ = &out;
  return stage_.output_.make_room(worker_, out, form);
}

const View& Stage::Call::in_place(const ConstView& input, const View& out, const Form& form) {
  undelivered_ = &out;
  return stage_.output_.fill(worker_, input, form, stream);
}

void Stage::Call::deliver() {
  inputs_ = 0;
  if (const View* out = std::exchange(undelivered_, nullptr)) stage_.output_.deliver(worker_, *out, stream);
}

void Stage::Call::await_host_data() const {
  if (stage_.has_wait_list_ && worker_.memory != Memory::host) as_accelerator(worker_).synchronize(stream);
}

}  // namespace faltung
