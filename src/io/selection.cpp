#include "io/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/text.hpp"

namespace faltung::io {
namespace {

using Numbers = std::vector<std::size_t>;

template <class Test>
Numbers images_where(const ImageReader& reader, Test is_wanted) {
  Numbers numbers;
  for (std::size_t image = 0; image < reader.images().size(); ++image) {
    if (is_wanted(reader.images()[image])) numbers.push_back(image);
  }
  return numbers;
}

Numbers all_images(const ImageReader& reader) {
  return images_where(reader, [](const ImageEntry&) { return true; });
}

/// None unless the text is a list of images that exist.
Numbers numbered_images(const ImageReader& reader, std::string_view text) {
  Numbers numbers;
  for (const std::string_view word : split(text, ",")) {
    const auto number = parse_number<std::size_t>(trimmed(word));
    if (!number || *number >= reader.images().size()) return {};
    if (std::ranges::count(numbers, *number) > 0) reject("--image: names image {} twice", *number);
    numbers.push_back(*number);
  }
  return numbers;
}

Numbers named_images(const ImageReader& reader, const std::string& name) {
  if (name.empty()) return {};
  Numbers exact = images_where(reader, [&](const ImageEntry& image) { return image.name == name; });
  if (!exact.empty()) return exact;
  return images_where(reader,
                      [&](const ImageEntry& image) { return lower_case(image.name) == lower_case(name); });
}

std::string shape_or_excuse(ImageReader& reader, std::size_t image) {
  try {
    reader.select(image);
    return to_string(reader.header().shape);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::out_of_memory) throw;
    return "unreadable";
  }
}

}  // namespace

Numbers chosen_images(ImageReader& reader, const std::optional<std::string>& choice) {
  if (!choice) {
    Numbers peers = images_where(reader, [](const ImageEntry& image) { return image.is_default; });
    return peers.empty() ? Numbers{0} : peers;
  }
  Numbers numbers = *choice == "all" ? all_images(reader) : numbered_images(reader, *choice);
  if (numbers.empty()) numbers = named_images(reader, *choice);
  if (numbers.empty()) {
    reject("{}: has no image '{}'; it holds {}", reader.path().string(), excerpt(*choice),
           list_images(reader, all_images(reader)));
  }
  return numbers;
}

std::string list_images(ImageReader& reader, const Numbers& images) {
  constexpr std::size_t most_listed = 16;
  std::vector<std::string> items;
  for (const std::size_t image : std::span(images).first(std::min(images.size(), most_listed))) {
    const std::string& name = reader.images()[image].name;
    items.push_back(fmt::format("{}{}{} ({})", image, name.empty() ? "" : " ", excerpt(name),
                                shape_or_excuse(reader, image)));
  }
  if (images.size() > most_listed)
    items.push_back(fmt::format("and {} more that 'faltung info' lists", images.size() - most_listed));
  return fmt::format("{}", fmt::join(items, ", "));
}

}  // namespace faltung::io
