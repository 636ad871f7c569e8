#include "io/tiff/directory.hpp"

#include <utility>

#include "core/fail.hpp"

namespace faltung::io::tiff {
namespace {

constexpr std::size_t least_shared_bytes = 256;
constexpr std::size_t most_entries = 65535;

/// Classic TIFF has no integers of 64 bits.
Tag narrowed(const Tag& tag) {
  Tag narrow{TIFF_LONG};
  for (std::size_t start = 0; start < tag.bytes.size(); start += 8) {
    if (tag.bytes.compare(start + 4, 4, std::string(4, '\0')) != 0) return tag;
    narrow.bytes += tag.bytes.substr(start, 4);
  }
  return narrow;
}

}  // namespace

std::string file_header(Encoding encoding, std::uint64_t first_directory) {
  std::string header = encoding.big_endian ? "MM" : "II";
  header += encoding.bytes_of(encoding.big ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, 2);
  if (encoding.big) header += encoding.bytes_of(8, 2) + encoding.bytes_of(0, 2);
  header += encoding.bytes_of(first_directory, encoding.word());
  header.resize(file_header_bytes, '\0');
  return header;
}

DirectoryChain::DirectoryChain(Encoding encoding, std::uint64_t position, Sink sink)
    : encoding_(encoding), position_(position), sink_(std::move(sink)) {}

void DirectoryChain::add(const Tags& tags) {
  if (!pending_.empty())
    pending_.replace(link_, encoding_.word(), encoding_.bytes_of(end(), encoding_.word()));
  finish();
  link_ = append(tags);
}

std::uint64_t DirectoryChain::finish() {
  sink_(pending_);
  position_ = end();
  pending_.clear();
  return position_;
}

std::size_t DirectoryChain::append(const Tags& tags) {
  std::multimap<std::uint16_t, const Tag*> sorted;
  std::vector<Tag> descriptions;
  descriptions.reserve(tags.descriptions.size());
  for (const std::string& text : tags.descriptions) descriptions.push_back({TIFF_ASCII, text + '\0'});
  for (const Tag& tag : descriptions) sorted.emplace(TIFFTAG_IMAGEDESCRIPTION, &tag);
  for (const auto& [code, tag] : tags.entries) sorted.emplace(code, &tag);
  if (sorted.size() > most_entries) reject("a TIFF page holds {} tags at most", most_entries);

  std::string table = encoding_.bytes_of(sorted.size(), encoding_.big ? 8 : 2);
  const std::size_t start = pending_.size();
  const std::size_t link = start + table.size() + sorted.size() * (4 + 2 * encoding_.word());
  pending_.resize(link + encoding_.word(), '\0');
  for (const auto& [code, tag] : sorted) {
    if (!tag->children.empty()) {
      table += entry_of(code, pointers_to(tag->children));
    } else {
      table +=
          tag->type == TIFF_LONG8 && !encoding_.big ? entry_of(code, narrowed(*tag)) : entry_of(code, *tag);
    }
  }
  pending_.replace(start, table.size(), table);
  return link;
}

Tag DirectoryChain::pointers_to(const std::vector<Tags>& children) {
  Tag pointers{encoding_.big ? TIFF_IFD8 : TIFF_LONG};
  for (const Tags& child : children) {
    pointers.bytes += Encoding{}.bytes_of(end(), encoding_.word());
    append(child);
  }
  return pointers;
}

std::string DirectoryChain::entry_of(std::uint16_t code, const Tag& tag) {
  const std::size_t word = encoding_.word();
  const std::string head =
      encoding_.bytes_of(code, 2) + encoding_.bytes_of(tag.type, 2) + encoding_.bytes_of(tag.count(), word);
  const std::string bytes = tag.bytes_in(encoding_);
  if (bytes.size() <= word) return head + bytes + std::string(word - bytes.size(), '\0');
  auto& [last, position] = shared_[code];
  if (bytes.size() < least_shared_bytes || bytes != last) {
    last = bytes;
    position = end();
    pending_ += bytes + std::string(bytes.size() % 2, '\0');
  }
  return head + encoding_.bytes_of(position, word);
}

}  // namespace faltung::io::tiff
