/// No dialect holds all of a description: OME has no angles and no unit of values, ImageJ no step along its
/// channels, and tifffile no calibration at all. What is left over is recorded in JSON, such as
/// {"scales":[{"axis":"C","number":0,"step":5,"unit":"nm"}],"value_unit":"Jy"}. None of them has a
/// place in a patient, so a pose is always recorded.

#include <nlohmann/json.hpp>

#include "io/medical/world.hpp"
#include "io/tiff/calibration.hpp"
#include "io/units.hpp"

namespace faltung::io::tiff {
namespace {

using Json = nlohmann::json;

std::optional<double> number_in(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_number() ? std::optional(object[key].get<double>())
                                                         : std::nullopt;
}

std::string text_in(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "";
}

/// Names may repeat, and numbers change where a dialect drops axes of length 1.
std::size_t axis_of(const Json& entry, const std::string& axes) {
  const std::string name = text_in(entry, "axis");
  const double number = number_in(entry, "number").value_or(-1);
  if (name.size() != 1) return std::string::npos;
  const bool is_inside = number >= 0 && number < static_cast<double>(axes.size());
  const std::size_t axis = is_inside ? static_cast<std::size_t>(number) : 0;
  return axes[axis] == name[0] ? axis : axes.find(name);
}

Json entry_for(const ImageHeader& header, std::size_t axis) {
  return {{"axis", std::string(1, header.axis_name(axis))}, {"number", axis}};
}

Json record_of_pose(const ImageHeader& header, const Pose& pose) {
  Json record{{"origin", pose.origin}, {"across", pose.across}, {"axes", Json::array()}};
  for (const int axis : header.spatial_axes()) {
    Json& entry = record["axes"].emplace_back(entry_for(header, axis));
    entry.update({{"length", header.shape[axis]}, {"direction", pose.directions[axis]}});
    // OME drops such an axis.
    if (header.axis_name(axis) == 'Z' && header.shape[axis] == 1)
      record["across"] =
          scaled(pose.directions[axis], in_unit(header.scale_of(axis), "mm").value_or(AxisScale{1}).step);
  }
  return record;
}

/// Nothing if the record is garbled, or another program has cut or resampled the image and passed it on.
std::optional<Pose> pose_in(const Json& record, const ImageHeader& header) try {
  Pose pose{record.at("origin").get<WorldVector>(), std::vector<WorldVector>(header.shape.size()),
            record.at("across").get<WorldVector>()};
  std::vector<int> found;
  for (const Json& entry : record.at("axes")) {
    const std::size_t axis = axis_of(entry, header.axes);
    const bool is_there = axis != std::string::npos;
    if (entry.at("length") != (is_there ? header.shape[axis] : 1)) return {};
    if (is_there)
      pose.directions[found.emplace_back(axis)] = direction_of(entry.at("direction").get<WorldVector>());
  }
  return !found.empty() && found == header.spatial_axes() ? std::optional(pose) : std::nullopt;
} catch (const Json::exception&) {
  return {};
}

}  // namespace

std::string record_of(const ImageHeader& header, const TiffMetadata& written, const Element* image) {
  ImageHeader read{.shape = header.shape, .type = header.type, .axes = header.axes};
  calibrate(read, written, image);
  Json record = Json::object();
  for (std::size_t axis = 0; axis < header.scales.size() && !header.is_print_size; ++axis) {
    const AxisScale& scale = header.scales[axis];
    if ((scale.step == 0 && !scale.start) || (!read.is_print_size && is_equivalent(scale, read.scales[axis])))
      continue;
    Json entry = entry_for(header, axis);
    entry.update({{"step", scale.step}, {"unit", as_utf8(scale.unit)}});
    if (scale.start) entry["start"] = *scale.start;
    record["scales"].push_back(entry);
  }
  if (!header.value_unit.empty() && read.value_unit != header.value_unit)
    record["value_unit"] = as_utf8(header.value_unit);
  if (header.is_vector) record["vector"] = true;
  if (header.pose) record["pose"] = record_of_pose(header, *header.pose);
  return record.empty() ? "" : record.dump(-1, ' ', true);
}

void apply_record(ImageHeader& header, const std::string& record) {
  const Json json = Json::parse(record, nullptr, false);
  if (!json.is_object()) return;
  if (json.contains("value_unit")) header.value_unit = text_in(json, "value_unit");
  header.is_vector = json.contains("vector") && header.axes.find('S') != std::string::npos;
  if (json.contains("pose")) header.pose = pose_in(json["pose"], header);
  if (!json.contains("scales")) return;
  for (const Json& entry : json["scales"]) {
    const std::size_t axis = axis_of(entry, header.axes);
    if (axis == std::string::npos) continue;
    header.scales[axis] = {number_in(entry, "step").value_or(0), text_in(entry, "unit"),
                           number_in(entry, "start")};
  }
}

}  // namespace faltung::io::tiff
