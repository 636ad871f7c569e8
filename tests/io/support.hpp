#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <vector>

#include "faltung/error.hpp"
#include "io/box.hpp"
#include "io/image_file.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io {

/// An empty folder that lasts as long as the object.
class Folder {
 public:
  Folder() { create_directories(path_); }
  ~Folder() { remove_all(path_); }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] bool is_empty() const { return std::filesystem::is_empty(path_); }

 private:
  std::filesystem::path path_ = testing::TempDir() + "faltung-io-" + std::to_string(std::random_device{}());
};

inline std::vector<double> values_of(const ConstView& view) {
  std::vector<double> values(view.size());
  convert_on_host(view, View(values.data(), view.shape()));
  return values;
}

inline std::string contents_of(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

/// The message with which `work` refuses its input.
template <class Work>
std::string refusal_of(Work work) {
  try {
    work();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::invalid_argument) << error.what();
    return error.what();
  }
  return "(accepted)";
}

inline testing::AssertionResult mentions(const std::string& message, const std::string& part) {
  if (message.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << message << "\" lacks \"" << part << '"';
}

/// Reads random boxes into a view with gaps and of another type, and compares them with those of `whole`.
inline void expect_boxes_match(const std::filesystem::path& path, const ConstView& whole) {
  ImageReader reader(path);
  ASSERT_EQ(reader.header().shape, whole.shape());
  std::mt19937 random(1);
  for (int round = 0; round < 8; ++round) {
    Shape start;
    Shape extents;
    Shape padded;
    for (const std::int64_t extent : whole.shape()) {
      start.push_back(random() % extent);
      extents.push_back(1 + random() % (extent - start.back()));
      padded.push_back(extents.back() + 1);
    }
    const Array room(ElementType::float64, padded);
    const View box = part_of(room, {Shape(start.size()), extents});
    reader.read(start, box);
    const auto same = [](double left, double right) {
      return left == right || (left != left && right != right);
    };
    ASSERT_TRUE(std::ranges::equal(values_of(box), values_of(part_of(whole, {start, extents})), same))
        << path;
  }
}

}  // namespace faltung::io
