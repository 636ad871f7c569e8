#include "io/medical/nrrd_header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/fail.hpp"
#include "io/text.hpp"

namespace faltung::io::nrrd {
namespace {

template <class Value>
using AxisField = std::pair<std::string_view, Value Axis::*>;

constexpr auto number_fields = std::to_array<AxisField<double>>({{"spacings", &Axis::spacing},
                                                                 {"axis mins", &Axis::min},
                                                                 {"axis maxs", &Axis::max},
                                                                 {"thicknesses", &Axis::thickness}});
constexpr auto word_fields =
    std::to_array<AxisField<std::string>>({{"kinds", &Axis::kind}, {"centerings", &Axis::centering}});
constexpr auto quoted_fields =
    std::to_array<AxisField<std::string>>({{"units", &Axis::unit}, {"labels", &Axis::label}});

std::size_t end_of_item(std::string_view text) {
  std::size_t end = text.find_first_of(text[0] == '(' ? ")" : text[0] == '"' ? "\"" : " \t", 1);
  while (text[0] == '"' && end < text.size() && text[end - 1] == '\\') end = text.find('"', end + 1);
  return std::min(end, text.size());
}

/// Words, or groups in brackets or quotes, which lose those.
std::vector<std::string> items_of(const Fields& fields, std::string_view name, std::size_t count) {
  if (!fields.has(name)) return std::vector<std::string>(count);
  std::vector<std::string> items;
  for (std::string_view rest = fields.text(name); !rest.empty();) {
    const std::size_t end = end_of_item(rest);
    items.push_back(
        replaced(rest.substr(0, end).substr(rest[0] == '(' || rest[0] == '"' ? 1 : 0), "\\\"", "\""));
    rest = trimmed(rest.substr(std::min(end + 1, rest.size())));
  }
  if (items.size() != count)
    reject("the header's '{}' is '{}'; expected {} values, not {}", name, excerpt(fields.text(name)), count,
           items.size());
  return items;
}

std::vector<Vector> vectors_of(const Fields& fields, std::string_view name, std::size_t count,
                               std::size_t dimension) {
  std::vector<Vector> vectors;
  for (const std::string& item : items_of(fields, name, count)) {
    Vector& vector = vectors.emplace_back();
    if (fields.has(name) && !is_among(item, "none")) vector = parse_numbers(name, item, dimension, ", \t");
    if (std::ranges::all_of(vector, [](double part) { return std::isnan(part); })) vector.clear();
  }
  return vectors;
}

void parse_space(Header& header, const Fields& fields) {
  if (fields.has("space")) {
    header.space = fields.text("space");
    const bool has_time =
        lower_case(header.space).ends_with("time") || is_among(header.space, "rast last lpst");
    header.space_dimension = has_time ? 4 : 3;
  } else if (fields.has("space dimension") || fields.has("space directions")) {
    header.space_dimension = std::min(fields.integer("space dimension", 1), most_axes);
  } else {
    return;
  }
  const std::size_t dimension = header.space_dimension;
  const std::vector<Vector> directions =
      vectors_of(fields, "space directions", header.axes.size(), dimension);
  for (std::size_t axis = 0; axis < directions.size(); ++axis) header.axes[axis].direction = directions[axis];
  header.space_origin = vectors_of(fields, "space origin", 1, dimension).front();
  header.space_units = items_of(fields, "space units", dimension);
  header.measurement_frame = vectors_of(fields, "measurement frame", dimension, dimension);
}

std::string vector_text(const Vector& vector) {
  return vector.empty() ? "none" : fmt::format("({})", fmt::join(vector, ","));
}

/// A backslash at the end would take the closing quote for a letter.
std::string quoted_text(const std::string& text) {
  std::string line = replaced(text, "\"", "\\\"");
  std::ranges::replace_if(line, is_control, ' ');
  return '"' + line + (line.ends_with('\\') ? " \"" : "\"");
}

std::string word_text(const std::string& text) {
  return text.empty() || text.find_first_of(" \t\"(") != std::string::npos ? "???" : text;
}

std::string number_text(double number) { return std::isnan(number) ? "nan" : fmt::format("{}", number); }

/// Nothing if no item says more than `unknown`.
template <class Item, class Spell>
std::string list_line(std::string_view name, const std::vector<Item>& items, std::string_view unknown,
                      Spell spell) {
  std::vector<std::string> words(items.size());
  std::ranges::transform(items, words.begin(), spell);
  if (std::ranges::count(words, unknown) == std::ssize(words)) return {};
  return fmt::format("{}: {}\n", name, fmt::join(words, " "));
}

template <class AxisFields, class Spell>
std::string axis_lines(const Header& header, const AxisFields& fields, std::string_view unknown,
                       Spell spell) {
  std::string text;
  for (const auto& field : fields)
    text += list_line(field.first, header.axes, unknown,
                      [&](const Axis& axis) { return spell(axis.*field.second); });
  return text;
}

std::string space_lines(const Header& header) {
  if (header.space_dimension == 0) return {};
  return (header.space.empty() ? fmt::format("space dimension: {}\n", header.space_dimension)
                               : fmt::format("space: {}\n", header.space)) +
         list_line("space directions", header.axes, "none",
                   [](const Axis& axis) { return vector_text(axis.direction); }) +
         list_line("space origin", std::vector<Vector>{header.space_origin}, "none", vector_text) +
         list_line("space units", header.space_units, "\"\"", quoted_text) +
         list_line("measurement frame", header.measurement_frame, "none", vector_text);
}

}  // namespace

double Axis::step() const {
  return std::isnan(spacing)
             ? (max - min) / static_cast<double>(is_among(centering, "node") ? size - 1 : size)
             : spacing;
}

double Axis::start() const { return is_among(centering, "node") ? min : min + step() / 2; }

Header parse(const Fields& fields) {
  const std::int64_t rank = fields.integer("dimension", 1);
  if (rank > most_axes) reject("the header claims {} axes; the limit is {}", rank, most_axes);
  Header header;
  for (const std::int64_t size : fields.integers("sizes", rank, 1)) header.axes.push_back({size});
  const auto fill = [&](auto member, const auto& values) {
    for (std::int64_t axis = 0; axis < rank; ++axis) header.axes[axis].*member = values[axis];
  };
  for (const auto& [name, member] : number_fields) {
    if (fields.has(name)) fill(member, fields.numbers(name, rank));
  }
  for (const auto& [name, member] : quoted_fields) fill(member, items_of(fields, name, rank));
  fill(&Axis::kind, items_of(fields, "kinds", rank));
  fill(&Axis::centering, items_of(fields, fields.choose({"centerings", "centers"}), rank));
  parse_space(header, fields);
  if (fields.has("content")) header.content = fields.text("content");
  if (fields.has("sample units")) header.sample_units = trimmed(fields.text("sample units"), "\"");
  for (const std::string_view name : {"min", "max", "old min", "old max"}) {
    if (fields.has(name)) header.ranges.push_back(fmt::format("{}: {}", name, fields.text(name)));
  }
  return header;
}

std::string serialize(const Header& header, std::string_view storage) {
  const auto lines = [](const std::vector<std::string>& all) {
    return all.empty() ? "" : fmt::format("{}\n", fmt::join(all, "\n"));
  };
  const auto line = [](std::string_view name, std::string text) {
    std::ranges::replace_if(text, is_control, ' ');
    return text.empty() ? "" : fmt::format("{}: {}\n", name, text);
  };
  const bool has_frame =
      std::ranges::any_of(header.measurement_frame, [](const Vector& vector) { return !vector.empty(); });
  return fmt::format("NRRD000{}\n{}dimension: {}\n", has_frame ? 5 : 4, lines(header.comments),
                     header.axes.size()) +
         list_line("sizes", header.axes, "", [](const Axis& axis) { return std::to_string(axis.size); }) +
         std::string(storage) + space_lines(header) + axis_lines(header, word_fields, "???", word_text) +
         axis_lines(header, number_fields, "nan", number_text) +
         axis_lines(header, quoted_fields, "\"\"", quoted_text) + line("content", header.content) +
         line("sample units", header.sample_units) + lines(header.ranges) + lines(header.pairs);
}

}  // namespace faltung::io::nrrd
