#include "faltung/device.h"

#include <utility>

#include "c_api/arguments.hpp"

using namespace faltung;
using namespace faltung::c_api;

namespace {

faltung_device_info to_c(const DeviceInfo& device) {
  return {.id = device.id.c_str(),
          .name = device.name.c_str(),
          .driver = device.driver.c_str(),
          .is_gpu = device.is_gpu,
          .has_float64 = device.has_float64,
          .has_textures = device.has_textures,
          .compute_units = device.compute_units,
          .memory_bytes = device.memory_bytes};
}

faltung_missing_back_end to_c(const MissingBackEnd& missing) {
  return {.name = missing.name.c_str(), .reason = missing.reason.c_str()};
}

/// C structs beside the C++ ones whose strings they point to.
template <class Original, class Entry>
class Listing {
 public:
  explicit Listing(std::vector<Original> originals) : originals_(std::move(originals)) {
    for (const Original& original : originals_) entries_.push_back(to_c(original));
  }

  [[nodiscard]] const Entry* at(int index) const {
    return index >= 0 && std::cmp_less(index, entries_.size()) ? &entries_[index] : nullptr;
  }

 private:
  std::vector<Original> originals_;
  std::vector<Entry> entries_;
};

}  // namespace

// The listings are never destroyed, so that they still serve a caller's exit handlers.
const faltung_device_info* faltung_device_at(int index) {
  return value_or_zero([&] {
    static const auto* const listing = new Listing<DeviceInfo, faltung_device_info>(devices());
    return listing->at(index);
  });
}

const faltung_missing_back_end* faltung_missing_back_end_at(int index) {
  return value_or_zero([&] {
    static const auto* const listing =
        new Listing<MissingBackEnd, faltung_missing_back_end>(missing_back_ends());
    return listing->at(index);
  });
}

faltung_status faltung_synchronize(const char* device, const faltung_stream* stream) {
  return guarded([&] { synchronize(non_null(device, "device"), to_stream(stream)); });
}

faltung_status faltung_set_num_threads(int count) {
  return guarded([&] { set_num_threads(count); });
}

int faltung_num_threads() { return value_or_zero(num_threads); }
