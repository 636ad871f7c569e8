#include "faltung/view.hpp"

#include <array>
#include <complex>

#include "support/assertions.hpp"

namespace faltung::test {
namespace {

using enum ElementType;

testing::AssertionResult rejects(std::string_view cause, const std::function<void()>& call) {
  return fails_with(ErrorKind::invalid_argument, cause, call);
}

TEST(ElementTypes, MatchTheirCppTypesAndNumpyNames) {
  const auto expect = []<class T>(T, std::string_view name) {
    EXPECT_EQ(name_of(element_type_of<T>()), name);
    EXPECT_EQ(parse_element_type(name), element_type_of<T>());
    EXPECT_EQ(size_of(element_type_of<T>()), static_cast<std::int64_t>(sizeof(T)));
  };
  expect(bool{}, "bool");
  expect(std::int8_t{}, "int8");
  expect(std::uint8_t{}, "uint8");
  expect(std::int16_t{}, "int16");
  expect(std::uint16_t{}, "uint16");
  expect(std::int32_t{}, "int32");
  expect(std::uint32_t{}, "uint32");
  expect(std::int64_t{}, "int64");
  expect(std::uint64_t{}, "uint64");
  expect(float{}, "float32");
  expect(double{}, "float64");
  expect(std::complex<float>{}, "complex64");
  expect(std::complex<double>{}, "complex128");
  EXPECT_EQ(size_of(parse_element_type("float16")), 2);
}

TEST(ElementTypes, UnknownOnesAreRefused) {
  EXPECT_TRUE(rejects("'float24'", [] { (void)parse_element_type("float24"); }));
  EXPECT_TRUE(rejects("99", [] { (void)size_of(static_cast<ElementType>(99)); }));
}

TEST(View, IsDenseInCOrderByDefault) {
  std::array<std::int16_t, 24> elements{};
  const View view(elements.data(), {2, 3, 4});
  EXPECT_EQ(view.type(), int16);
  EXPECT_EQ(view.strides(), (Strides{24, 8, 2}));
  EXPECT_EQ(view.size(), 24);
}

TEST(View, DataStartsAtTheOffset) {
  std::array<float, 4> elements{};
  const View view(Address{Memory::host, elements.data(), 12}, float32, {4}, {-4});
  EXPECT_EQ(view.data<float>(), &elements[3]);
}

TEST(View, NeedsAPointerUnlessEmpty) {
  EXPECT_EQ(ConstView(Address{}, float32, {0, 3}).size(), 0);
  EXPECT_TRUE(rejects("null", [] { (void)ConstView(Address{}, float32, {1, 3}); }));
}

TEST(View, RefusesImpossibleShapesAndStrides) {
  const float element = 0;
  EXPECT_TRUE(rejects("negative", [&] { (void)ConstView(&element, {2, -1}); }));
  EXPECT_TRUE(rejects("2^56", [&] { (void)ConstView(&element, {INT64_MAX, INT64_MAX}); }));
  EXPECT_TRUE(rejects("strides", [&] { (void)ConstView(&element, {1, 1}, {4}); }));
}

TEST(View, RefusesStridesWhoseReachWouldOverflow) {
  const float element = 0;
  constexpr std::int64_t far = std::int64_t{1} << 62;
  for (const std::int64_t stride : {far, -far, INT64_MIN})
    EXPECT_TRUE(rejects("2^61 bytes", [&] { (void)ConstView(&element, {5}, {stride}); })) << stride;
  EXPECT_TRUE(rejects("2^61 bytes", [&] { (void)ConstView(&element, Shape(8, 2), Strides(8, far / 2)); }));
  // Strides that are never stepped along may be anything.
  EXPECT_EQ(ConstView(&element, {1, 1}, {far, 4}).size(), 1);
  EXPECT_EQ(ConstView(&element, {5, 0}, {far, 4}).size(), 0);
}

TEST(View, GivesNoPointerOfAnotherTypeOrToDeviceMemory) {
  float element = 0;
  EXPECT_TRUE(rejects("float64", [&] { (void)View(&element, {1}).data<double>(); }));
  EXPECT_TRUE(rejects("device", [&] { (void)View(Address{Memory::cuda, &element}, float32, {1}).data(); }));
}

}  // namespace
}  // namespace faltung::test
