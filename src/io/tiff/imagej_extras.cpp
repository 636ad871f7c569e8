/// One tag holds a run of items, and another their lengths. The first item lists the kinds that follow, each
/// with its number of items. Numbers and UTF-16 text are in the file's byte order.

#include "io/tiff/imagej.hpp"
#include "io/tiff/private_tags.hpp"

namespace faltung::io::tiff {
namespace {

struct Kind {
  std::string name;  ///< Four letters, stored as one integer.
  std::vector<std::string> items;
};

std::string in_order(std::string_view name, Encoding encoding) {
  return encoding.big_endian ? std::string(name) : std::string(name.rbegin(), name.rend());
}

/// Nothing where the tags do not fit each other.
std::vector<Kind> kinds_in(const Tags& tags, Encoding encoding) {
  std::vector<std::string> items;
  std::string_view rest = tags.entries.at(imagej_extras).bytes;
  for (const std::uint64_t length : tags.integers(imagej_lengths)) {
    if (length > rest.size()) return {};
    items.emplace_back(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  if (items.empty() || !items.front().starts_with(in_order("IJIJ", encoding))) return {};
  const std::string_view list = items.front();
  std::vector<Kind> kinds;
  auto next = items.begin() + 1;
  for (std::size_t entry = 4; entry + 8 <= list.size(); entry += 8) {
    const auto count = static_cast<std::ptrdiff_t>(encoding.value_of(list.substr(entry + 4, 4)));
    if (count > items.end() - next) return {};
    kinds.push_back({in_order(list.substr(entry, 4), encoding), {next, next + count}});
    next += count;
  }
  return kinds;
}

void store(Tags& tags, const std::vector<Kind>& kinds, Encoding encoding) {
  if (kinds.empty()) return tags.erase({imagej_lengths, imagej_extras});
  std::string bytes = in_order("IJIJ", encoding);
  for (const Kind& kind : kinds)
    bytes += in_order(kind.name, encoding) + encoding.bytes_of(kind.items.size(), 4);
  std::vector<std::uint64_t> lengths{bytes.size()};
  for (const Kind& kind : kinds) {
    for (const std::string& item : kind.items) {
      bytes += item;
      lengths.push_back(item.size());
    }
  }
  tags.set_integers(imagej_lengths, TIFF_LONG, lengths);
  tags.entries[imagej_extras] = {TIFF_BYTE, bytes};
}

/// Each page that is left keeps its own.
std::vector<std::string> moved_labels(const std::vector<std::string>& labels, const ImageHeader& header) {
  std::vector<std::string> moved;
  for (std::int64_t page = 0; page < page_count(header.shape, header.axes); ++page) {
    const std::optional<std::int64_t> source = source_page(header, page);
    if (!source || *source >= std::ssize(labels)) continue;
    moved.resize(page);
    moved.push_back(labels[*source]);
  }
  return moved;
}

}  // namespace

void move_imagej_extras(Tags& tags, const ImageHeader& header, const Movement& movement) {
  if (!tags.has(imagej_extras) || (movement.keeps_grid && movement.keeps_numbers)) return;
  const Encoding encoding{metadata_of(header)->big_endian};
  std::vector<Kind> kinds = kinds_in(tags, encoding);
  for (Kind& kind : kinds) {
    if (kind.name == "labl" && !movement.keeps_grid) kind.items = moved_labels(kind.items, header);
  }
  const TiffMetadata& source = *metadata_of(header);
  const bool keeps_channels =
      offset_of(header, 'C') == 0 &&
      extent_of(header, 'C') == extent_of({.shape = source.shape, .axes = source.axes}, 'C');
  std::erase_if(kinds, [&](const Kind& kind) {
    if (kind.name == "rang" || kind.name == "plot") return !movement.keeps_numbers;
    if (kind.name == "roi " || kind.name == "over") return !movement.keeps_grid;
    return kind.items.empty() || (kind.name == "luts" && !keeps_channels);
  });
  store(tags, kinds, encoding);
}

}  // namespace faltung::io::tiff
