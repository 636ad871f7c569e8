#include <tiffio.h>

#include <cmath>
#include <numeric>

#include "core/layout.hpp"
#include "io/text.hpp"
#include "io/tiff/metadata.hpp"
#include "support.hpp"

namespace faltung::io {
namespace {

Array ramp(ElementType type, const Shape& shape) {
  std::vector<std::int32_t> values(element_count(shape));
  for (std::size_t index = 0; index < values.size(); ++index) values[index] = (index + index / 1000) % 127;
  Array array(type, shape);
  convert_on_host(ConstView(values.data(), shape), array);
  return array;
}

/// The columns are file, shape, type, least, greatest, sum, NaN count and a sum weighted by position.
void expect_listed_values(const std::filesystem::path& path, const std::vector<std::string_view>& listed) {
  const Image image = read_image(path);
  EXPECT_EQ(replaced(to_string(image.header.shape), " ", ""), listed[1]);
  EXPECT_EQ(name_of(image.header.type), listed[2]);
  std::vector<double> figures{INFINITY, -INFINITY, 0, 0, 0};
  std::int64_t index = 0;
  for (const double value : values_of(image.pixels)) {
    const double known = std::isnan(value) ? 0 : value;
    figures = {std::fmin(figures[0], value), std::fmax(figures[1], value), figures[2] + known,
               figures[3] + (std::isnan(value) ? 1 : 0), figures[4] + known * (1 + index++ % 251)};
  }
  for (std::size_t column = 0; column < figures.size(); ++column) {
    const double expected = parse_number<double>(listed[3 + column]).value();
    EXPECT_NEAR(figures[column], expected, 1e-12 * std::abs(expected)) << "column " << 3 + column;
  }
  expect_boxes_match(path, image.pixels);
}

TEST(ImageFile, PublicSamplesHaveTheirListedValues) {
  const std::filesystem::path folder = SHARED_IMAGES;
  if (!exists(folder)) GTEST_SKIP() << "no sample images in " << folder;
  const std::string list = contents_of(folder / "expected.tsv");
  const std::vector<std::string_view> lines = words_of(list, "\n");
  ASSERT_GT(lines.size(), 1);
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const std::vector<std::string_view> columns = split(line, "\t");
    SCOPED_TRACE(columns[0]);
    expect_listed_values(folder / columns[0], columns);
  }
}

TEST(ImageFile, WhatIsWrittenInPartsReadsBackInBoxes) {
  const Folder folder;
  const std::vector<std::pair<std::string, ImageHeader>> cases{
      {"a.npy", {{3, 700, 600}, ElementType::float32}},
      {"a.fits", {{3, 700, 600}, ElementType::uint32}},
      {"b.fits", {{2, 3, 4, 5}, ElementType::int8}},
      {"a.tif", {{3, 700, 600}, ElementType::float32}},
      {"b.tif", {{2, 3, 9, 7}, ElementType::int16, "TSYX"}},
      {"c.tif", {{4, 1, 5, 1}, ElementType::uint8}},
      {"d.tif", {{9}, ElementType::float64}},
      {"a.ome.tif", {{2, 3, 9, 7, 3}, ElementType::uint8, "TZYXS"}},
      {"a.nii", {{2, 3, 9, 7}, ElementType::int16, "TZYX"}},
      {"a.nii.gz", {{3, 700, 600}, ElementType::float32}},
      {"a.nrrd", {.shape = {3, 9, 7, 2}, .type = ElementType::uint64, .axes = "ZYXC", .compress = true}},
      {"a.nhdr", {{9}, ElementType::float64}},
      {"a.mha", {.shape = {3, 90, 70}, .type = ElementType::int32, .compress = true}},
      {"a.mhd", {{9, 7, 3}, ElementType::uint8, "YXS"}},
      {"a.png", {{30, 20, 3}, ElementType::uint16, "YXS"}}};
  for (const auto& [name, header] : cases) {
    const Array image = ramp(header.type, header.shape);
    ImageWriter writer(folder / name, header);
    Shape start(image.rank(), 0);
    Shape extents = image.shape();
    for (extents[0] = 1; start[0] < image.shape()[0]; ++start[0])
      writer.write(part_of(image, {start, extents}));
    EXPECT_FALSE(exists(folder / name));
    writer.commit();
    EXPECT_EQ(values_of(read_image(folder / name).pixels), values_of(image)) << name;
    expect_boxes_match(folder / name, image);
  }
}

TEST(ImageFile, BoxesComeFromOneHugeStrip) {
  const Folder folder;
  const Array image = ramp(ElementType::uint16, {5000, 2100});
  for (const int compression : {COMPRESSION_NONE, COMPRESSION_PACKBITS}) {
    TIFF* file = TIFFOpen((folder / "strip.tif").c_str(), "wb");
    TIFFSetField(file, TIFFTAG_IMAGELENGTH, 5000);
    TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, 5000);
    TIFFSetField(file, TIFFTAG_IMAGEWIDTH, 2100);
    TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 16);
    TIFFSetField(file, TIFFTAG_COMPRESSION, compression);
    const Array swapped_by_libtiff = ramp(image.type(), image.shape());
    ASSERT_GT(TIFFWriteEncodedStrip(file, 0, swapped_by_libtiff.data(), 2 * image.size()), 0);
    TIFFClose(file);
    expect_boxes_match(folder / "strip.tif", image);
  }
}

TEST(ImageFile, EveryCutIsRefused) {
  const Folder folder;
  const ImageHeader header{{3, 4, 3}, ElementType::uint16};
  for (const char* name : {"a.npy", "a.fits", "a.tif", "a.png"}) {
    write_image(folder / name, header, ramp(header.type, header.shape));
    for (std::uintmax_t size = file_size(folder / name); size-- > 0;) {
      resize_file(folder / name, size);
      ASSERT_TRUE(mentions(refusal_of([&] { return read_image(folder / name); }), name)) << size << " bytes";
    }
  }
}

TEST(ImageFile, ADescriptionKeepsItsManyEntriesButNotADeepOne) {
  const Folder folder;
  TiffMetadata metadata;
  for (int frame = 0; frame < 100'000; ++frame) metadata.properties[std::to_string(frame)] = R"({"at":[1]})";
  const TiffMetadata::Properties kept = metadata.properties;
  metadata.properties["deep"] = std::string(100'000, '[') + std::string(100'000, ']');
  write_image(folder / "a.tif", {.shape = {2, 3}, .axes = "YX", .metadata = metadata},
              ramp(ElementType::uint8, {2, 3}));
  EXPECT_TRUE(std::any_cast<TiffMetadata>(read_image(folder / "a.tif").header.metadata).properties == kept);
}

TEST(ImageFile, ABoxOutsideTheImageIsRefused) {
  const Folder folder;
  const Array image = ramp(ElementType::uint8, {4, 5});
  write_image(folder / "a.npy", {image.shape(), image.type()}, image);
  ImageReader reader(folder / "a.npy");
  for (const Shape& start : {Shape{0, 1}, Shape{-1, 0}, Shape{0}}) {
    EXPECT_TRUE(mentions(refusal_of([&] { reader.read(start, image); }), "not inside"));
  }
}

TEST(ImageFile, AnUnfinishedImageLeavesNothing) {
  const Folder folder;
  {
    ImageWriter writer(folder / "a.tif", ImageHeader{{4, 5}, ElementType::uint8});
    writer.write(ramp(ElementType::uint8, {3, 5}));
    EXPECT_TRUE(mentions(refusal_of([&] {
                           writer.write(ramp(ElementType::uint8, {2, 5}));
                         }),
                         "only 5 are left"));
    EXPECT_TRUE(mentions(refusal_of([&] { writer.commit(); }), "5 elements"));
  }
  EXPECT_TRUE(folder.is_empty());
}

}  // namespace
}  // namespace faltung::io
