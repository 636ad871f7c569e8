#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "core/layout.hpp"
#include "faltung/error.hpp"
#include "files/selection.hpp"
#include "options.hpp"
#include "printing.hpp"

namespace faltung::cli {
namespace {

using Json = nlohmann::ordered_json;

struct Request {
  std::string file;
  std::optional<std::string> images = "all";
  std::optional<io::RawLayout> raw;
  bool as_json = false;
};

struct Row {
  std::size_t number;
  io::ImageEntry entry;
  std::optional<io::ImageHeader> header = {};
  std::string error = {};  ///< Why there is no header.
};

Row row_of(io::ImageReader& reader, std::size_t image) {
  Row row{image, reader.images()[image]};
  try {
    reader.select(image);
    row.header = reader.header();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::out_of_memory) throw;
    row.error = error.what();
  }
  return row;
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of_nodata(std::optional<double> nodata) {
  if (!nodata) return {};
  return std::isfinite(*nodata) ? Json(*nodata) : Json(std::isnan(*nodata) ? "nan" : fmt::to_string(*nodata));
}

Json json_of(const Row& row) {
  Json json{
      {"number", row.number}, {"name", text_or_null(row.entry.name)}, {"default", row.entry.is_default}};
  if (!row.header) {
    json["error"] = row.error;
    return json;
  }
  const io::ImageHeader& header = *row.header;
  Json steps = Json::array();
  Json units = Json::array();
  for (std::size_t axis = 0; axis < header.shape.size(); ++axis) {
    const io::AxisScale scale = header.scale_of(axis);
    steps.push_back(scale.step > 0 ? Json(scale.step) : Json());
    units.push_back(text_or_null(scale.unit));
  }
  json.update({{"shape", header.shape},
               {"type", name_of(header.type)},
               {"axes", text_or_null(header.axes)},
               {"pixel_size", steps},
               {"units", units},
               {"nodata", json_of_nodata(header.nodata)}});
  return json;
}

/// Such as "Z 2 um, Y 0.5 um, X 0.5 um".
std::string pixel_size_of(const io::ImageHeader& header) {
  std::vector<std::string> sizes;
  for (std::size_t axis = 0; axis < header.scales.size(); ++axis) {
    const io::AxisScale& scale = header.scales[axis];
    if (scale.step > 0)
      sizes.push_back(fmt::format("{} {:.6g}{}{}", header.axis_name(axis), scale.step,
                                  scale.unit.empty() ? "" : " ", scale.unit));
  }
  return fmt::to_string(fmt::join(sizes, ", "));
}

std::vector<std::string> cells_of(const Row& row) {
  std::vector<std::string> cells{fmt::format("{}{}", row.number, row.entry.is_default ? "*" : ""),
                                 row.entry.name};
  if (const std::optional<io::ImageHeader>& header = row.header) {
    cells.insert(cells.end(),
                 {to_string(header->shape), std::string(name_of(header->type)), header->axes,
                  pixel_size_of(*header), header->nodata ? fmt::to_string(*header->nodata) : ""});
  } else {
    cells.push_back(row.error);
  }
  for (std::string& cell : cells) cell = cell.empty() ? "-" : printable(cell);
  return cells;
}

void print_table(const std::vector<Row>& rows) {
  std::vector<std::vector<std::string>> lines{
      {"image", "name", "shape", "type", "axes", "pixel size", "no-data"}};
  std::ranges::transform(rows, std::back_inserter(lines), cells_of);
  std::vector<std::size_t> widths(lines.front().size());
  for (const auto& cells : lines) {
    for (std::size_t column = 0; column + 1 < cells.size(); ++column)
      widths[column] = std::max(widths[column], cells[column].size());
  }
  for (const auto& cells : lines) {
    for (std::size_t column = 0; column + 1 < cells.size(); ++column)
      fmt::print("{:<{}}  ", cells[column], widths[column]);
    fmt::print("{}\n", cells.back());
  }
}

void run(const Request& request) {
  io::ImageReader reader(request.file, request.raw);
  std::vector<Row> rows;
  std::set<std::string> notes;
  for (const std::size_t image : chosen_images(reader, request.images)) {
    rows.push_back(row_of(reader, image));
    for (const std::string& note : reader.notes()) notes.insert(request.file + ": " + note);
  }
  for (const std::string& note : notes) print_note(note);
  if (!request.as_json) return print_table(rows);
  Json images = Json::array();
  std::ranges::transform(rows, std::back_inserter(images), json_of);
  print_indented({{"format", 1}, {"images", images}});
}

}  // namespace

void add_info_command(CLI::App& program) {
  const auto request = std::make_shared<Request>();
  CLI::App& command =
      *program.add_subcommand("info", "List a file's images; * marks those that commands take");
  command.add_option("FILE", request->file, input_formats)->required()->type_name("");
  command.add_flag("--json", request->as_json, "Print JSON instead of a table");
  add_image_option(command, request->images, "all");
  add_raw_options(command, request->raw);
  command.callback([request] { run(*request); });
}

}  // namespace faltung::cli
