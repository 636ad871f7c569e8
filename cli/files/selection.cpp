#include "files/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "files/samples.hpp"
#include "io/text.hpp"

namespace faltung::cli {
namespace {

using Numbers = std::vector<std::size_t>;

template <class Test>
Numbers images_where(const io::ImageReader& reader, Test is_wanted) {
  Numbers numbers;
  for (std::size_t image = 0; image < reader.images().size(); ++image) {
    if (is_wanted(reader.images()[image])) numbers.push_back(image);
  }
  return numbers;
}

Numbers all_images(const io::ImageReader& reader) {
  return images_where(reader, [](const io::ImageEntry&) { return true; });
}

/// None unless the text is a list of images that exist.
Numbers numbered_images(const io::ImageReader& reader, std::string_view text) {
  Numbers numbers;
  for (const std::string_view word : io::split(text, ",")) {
    const auto number = io::parse_number<std::size_t>(io::trimmed(word));
    if (!number || *number >= reader.images().size()) return {};
    if (std::ranges::count(numbers, *number) > 0) reject("--image: names image {} twice", *number);
    numbers.push_back(*number);
  }
  return numbers;
}

Numbers named_images(const io::ImageReader& reader, const std::string& name) {
  if (name.empty()) return {};
  Numbers exact = images_where(reader, [&](const io::ImageEntry& image) { return image.name == name; });
  if (!exact.empty()) return exact;
  return images_where(reader, [&](const io::ImageEntry& image) {
    return io::lower_case(image.name) == io::lower_case(name);
  });
}

std::string shape_or_excuse(io::ImageReader& reader, std::size_t image) {
  try {
    reader.select(image);
    return to_string(reader.header().shape);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::out_of_memory) throw;
    return "unreadable";
  }
}

}  // namespace

Numbers chosen_images(io::ImageReader& reader, const std::optional<std::string>& choice) {
  if (!choice) {
    Numbers peers = images_where(reader, [](const io::ImageEntry& image) { return image.is_default; });
    return peers.empty() ? Numbers{0} : peers;
  }
  Numbers numbers = *choice == "all" ? all_images(reader) : numbered_images(reader, *choice);
  if (numbers.empty()) numbers = named_images(reader, *choice);
  if (numbers.empty()) {
    reject("{}: has no image '{}'; it holds {}", reader.path().string(), io::excerpt(*choice),
           list_images(reader, all_images(reader)));
  }
  return numbers;
}

std::string list_images(io::ImageReader& reader, const Numbers& images) {
  constexpr std::size_t most_listed = 16;
  std::vector<std::string> items;
  for (const std::size_t image : std::span(images).first(std::min(images.size(), most_listed))) {
    const std::string& name = reader.images()[image].name;
    items.push_back(fmt::format("{}{}{} ({})", image, name.empty() ? "" : " ", io::excerpt(name),
                                shape_or_excuse(reader, image)));
  }
  if (images.size() > most_listed)
    items.push_back(fmt::format("and {} more that 'faltung info' lists", images.size() - most_listed));
  return fmt::format("{}", fmt::join(items, ", "));
}

void require_one_whole_image(io::ImageReader& reader) {
  const Numbers images = chosen_images(reader, {});
  if (images.size() > 1) {
    reject("{}: holds the images {}; expected one, which 'faltung convert --image N' saves as .npy",
           reader.path().string(), list_images(reader, images));
  }
  refuse_gaps(reader);
}

}  // namespace faltung::cli
