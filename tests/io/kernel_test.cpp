#include "io/kernel/kernel.hpp"

#include <cmath>
#include <numeric>

#include "io/kernel/built_in.hpp"
#include "support.hpp"

namespace faltung::io {
namespace {

void expect_table(const std::string& text, const Shape& shape, const std::vector<double>& values) {
  SCOPED_TRACE(text);
  try {
    const Array table = parse_table(text);
    EXPECT_EQ(table.shape(), shape);
    EXPECT_EQ(values_of(table), values);
  } catch (const Error& error) {
    ADD_FAILURE() << error.what();
  }
}

TEST(Table, EveryWayToWriteOneKernelGivesIt) {
  for (const char* text : {
           "0.25 -0.5 1\n2 0 0.125\n",
           "\uFEFF0.25,-0.5,1\r\n2,0,0.125\r\n",
           "0.25\t\u22120.5\t1\r2\t0\t.125",
           "2.500000000000000000e-01 -5.0e-01 1.0E+00\n2.0D0 0. +1.25e-1\n",
           "# blur\n\n 0.25  -0.5 1 % top\n\n2 0 0.125 // bottom\n\n",
           "Kernel, sigma 1.5\nleft,middle,right\n0.25, -0.5, 1,\n2, 0, 0.125,\n",
           "Weights [a.u.]\n0.25 -0.5 1;\n2 0 0.125;\n",
           "sep=;\n0,25;-0,5;1\n2;0;0,125\n;;\n",
           "0.25;-0.5;1\n2;0;0.125\n",
           "0,25\t-0,5\t1\n2\t0\t0,125\n",
           "\"0,25\",\"-0,5\",\"1\"\n\"2\",\"0\",\"0,125\"\n",
           ",,,,\n,0.25,-0.5,1,\n,2,0,0.125,\n",
           "| a | b | c |\n|---|---|---|\n| 0.25 | -0.5 | 1 |\n| 2 | 0 | 0.125 |\n",
           "1/4 -1/2 1\n2 0 1/8\n",
           "```text\n0.25 -0.5 1\n2 0 0.125\n```\n",
           "1/8\n2 -4 8\n16 0 1\n",
           "k =\n\n   1.25e-01 *\n\n  2  -4  8\n  16  0  1\n",
           "k =\n Columns 1 through 2\n 0.25 -0.5\n 2 0\n Column 3\n 1\n 0.125\n",
           "[0.25 -0.5 1; 2 0 0.125]",
           "k = [0.25, -0.5, ...\n 1\n 2, 0, 0.125];",
           "[\n0.25 -0.5 1;\n2 0 0.125;\n]",
           "h = (1/8) * [2 -4 8; 16 0 1];",
           "1/8 \u00D7 [2 -4 8\n16 0 1]",
           "1/8 [2 -4 8; 16 0 1]",
           "-[-2 4 -8; -16 0 -1] ./ 8",
           "[[ 0.25  -0.5    1.   ]\n [ 2.     0.\n   0.125]]",
           "[0.25 -0.5 1]\n[2 0 0.125]",
           "array([[ 0.25 , -0.5  ,  1.   ],\n       [ 2.   ,  0.   ,  0.125]], dtype=float32)",
           "Out[3]: \narray([[0.25, -0.5, 1],\n [2, 0, 0.125]])",
           "Out[3]: array([[0.25, -0.5, 1],\n [2, 0, 0.125]])",
           "k = np.array([[2, -4, 8], [16, 0, 1]], dtype=np.float32) / 8",
           "k = 1/8 * np.array(\n  [[2, -4, 8],\n   [16, 0, 1]]\n)",
           "float k[2][3] = {{0.25f, -0.5f, 1}, {2, 0, 0.125f}};",
       }) {
    expect_table(text, {2, 3}, {0.25, -0.5, 1, 2, 0, 0.125});
  }
}

TEST(Table, OneRowIsOneAxis) {
  for (const char* text : {"1 2 1", "1,2,1\n", "1;2;1", "[1 2 1]", "[[1, 2, 1]]", "array([1, 2,\n 1])"}) {
    expect_table(text, {3}, {1, 2, 1});
  }
  expect_table("1,2;3,4", {2}, {1.2, 3.4});
  expect_table("[1,2;3,4]", {2, 2}, {1, 2, 3, 4});
  expect_table("[0.12345678 0.12345678 0.12345678 0.12345678 0.12345678 0.12345678\n 0.12345678]", {7},
               std::vector(7, 0.12345678));
}

TEST(Table, ColumnsAndVolumesKeepTheirAxes) {
  expect_table("1/4\n1/2\n1/4\n", {3, 1}, {0.25, 0.5, 0.25});
  expect_table("[1; 2; 1]", {3, 1}, {1, 2, 1});
  expect_table("[[[1 2]\n  [3 4]]\n\n [[5 6]\n  [7 8]]]", {2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8});
  expect_table("[[False  True]\n [ True False]]", {2, 2}, {0, 1, 1, 0});
}

TEST(Table, ABadOrAmbiguousOneIsRefusedWithItsCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "no numbers"},
      {"a title\n", "no line is a row of numbers"},
      {"[]", "no numbers"},
      {"1 2 3\n4 5\n", "ragged: line 2 has 2 values, but line 1 has 3"},
      {"[[1, 2],\n [3]]", "ragged"},
      {"[[1, 2], 3]", "ragged"},
      {"3\n1 2 1\n1 2 1\n", "ragged"},
      {"1 nan\n", "line 1: 'nan' is not finite"},
      {"[1 1/0]", "'1/0' is not finite"},
      {"1 2 1\n2 four 2\n", "line 2: 'four' is not a number"},
      {"l 2 1\n2 4 2\n", "line 1: 'l' is not a number"},
      {"16-Jan,8-Jan\n1,2\n", "line 1: '16-Jan'"},
      {"1,2\n#DIV/0!,4\n", "'#DIV/0!' is not a number"},
      {"50% 50%\n", "'50%' is not a number"},
      {"0.5\n\"\"\n0.5\n", "line 2 has 0 values"},
      {"1,,1\n1,2,1\n", "empty cell"},
      {"1\t\t1\n1\t2\t1\n", "empty cell"},
      {"\t1\t2\n3\t4\t\n", "empty cell"},
      {",0,1\n0,5,6\n", "empty cell"},
      {",a,b\n0,5,6\n", "row labels"},
      {"1 2 1; 2 4 2", "put rows in brackets"},
      {"1 000\t2 000\n", "'1 000' is not a number"},
      {"[[null, 1]]", "'null' is not a number"},
      {"1.000;2.000\n", "decimals or thousands"},
      {"1,000\t2,000\n", "decimals or thousands"},
      {"0,5;1.5\n", "decimals or thousands"},
      {"0,05\n0,9\n", "decimal comma"},
      {"[0,25 0,5]", "write decimal points"},
      {"[[1 2 ... 8 9]\n ...\n [1 2 ... 8 9]]", "left out"},
      {"[1 2; 3 4", "never closed"},
      {"[1 2; 3 4]'", "after the brackets"},
      {"np.diag([1, 2])", "before the brackets"},
      {"1 + [1 2; 3 4]", "line 1"},
      {"1 + [1 2\n 3 4]", "line 1"},
      {std::string(100000, '['), "nested"}};
  for (const auto& entry : cases) {
    EXPECT_TRUE(mentions(refusal_of([&] { return parse_table(entry.first); }), entry.second))
        << entry.first.substr(0, 60);
  }
}

void expect_refusals(std::initializer_list<const char*> texts, const std::string& cause) {
  for (const char* text : texts)
    EXPECT_TRUE(mentions(refusal_of([&] { return parse_table(text); }), cause)) << text;
}

TEST(Table, AColumnWithDecimalCommasIsNotTakenForTwo) {
  expect_refusals({"0,25\n0,5\n0,25\n", "0,5\n0,5", "0,1\r\n0,8\r\n0,1\r\n", "-0,5\n2,0", "1,5\n2,5\n1,5",
                   "1,25\n3,5", "2,5E-01\n7,5E-01", "0,5\n1,0\n1,5", "0,25;\n0,75;", "0,5"},
                  "line 1: '");
  expect_refusals({"weight\n0,25\n0,5\n0,25\n"}, "line 2: '0,25' may be one value with a decimal comma");
  expect_table("\"0,25\"\n\"0,5\"\n\"0,25\"\n", {3, 1}, {0.25, 0.5, 0.25});
  expect_table("0, 25\n0, 5\n", {2, 2}, {0, 25, 0, 5});
  expect_table("0,1\n-1,0\n", {2, 2}, {0, 1, -1, 0});
  expect_table("-1,1\n-2,2\n-1,1\n", {3, 2}, {-1, 1, -2, 2, -1, 1});
  expect_table("1,2\n3,4\n5,6\n", {3, 2}, {1, 2, 3, 4, 5, 6});
  EXPECT_EQ(parse_integer_table("0,25\n0,5\n").shape(), (Shape{2, 2}));
}

TEST(Table, TheNumbersOfColumnsAndRowsAreNotTakenForTaps) {
  expect_refusals({"0,1,2\n0.25,0.5,0.25\n", "0\t1\t2\n1.0\t2.0\t1.0\n0.0\t0.0\t0.0\n", "0,1\n0.5,0.5\n",
                   "0,1,2\n1,2,1\n2,4,2\n1,2,1\n", "1;2;3\n0,25;0,5;0,25\n", "0\n0.25\n0.5\n0.25\n"},
                  "line 1: the first row may be the numbers of the columns");
  expect_refusals({"0,0.25\n1,0.5\n2,0.25\n", "1 1 2 1\n2 2 4 2\n3 1 2 1\n", "id,a,b\n1,0.5,0\n2,0,0.5\n"},
                  "the first column may be the numbers of the rows");
  expect_refusals({"\"V1\" \"V2\"\n\"1\" 0.5 0\n\"2\" 0 0.5\n", "V1 V2\n1 5 0\n2 0 5\n",
                   "\"\",\"V1\"\n\"1\",4\n\"2\",4\n"},
                  "line 1 heads a column of row labels");
  expect_refusals({"\"3\" 5 0\n\"7\" 0 5\n"}, "line 1 starts with a row label");
  expect_table("0.0,1,2\n0.25,0.5,0.25\n", {2, 3}, {0, 1, 2, 0.25, 0.5, 0.25});
  expect_table("0 1 2\n-1 0 1\n-2 -1 0\n", {3, 3}, {0, 1, 2, -1, 0, 1, -2, -1, 0});
  expect_table("1 2 3\n4 5 6\n7 8 9\n10 11 12", {4, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
  expect_table("0\n0.5\n0.5\n0\n", {4, 1}, {0, 0.5, 0.5, 0});
  expect_table("Sobel kernel\n1 0 -1\n2 0 -2\n1 0 -1\n", {3, 3}, {1, 0, -1, 2, 0, -2, 1, 0, -1});
}

TEST(Table, AFirstRowWithASlipIsNotTakenForATitle) {
  expect_refusals(
      {"O.25\n0.5\n0.25\n", "O.25 0.5\n0 0.25\n", "O.25 O.5 O.25\n0 0 0\n", "l\n2\n1\n", "q.25\n0.75\n",
       "O,25;O,5\n0;0,25\n", "[O.25 0.5]\n[0 0.25]\n", "l/16 *\n1 2\n2 4\n", "NA\n0.5\n",
       "\uFF10\uFF0E\uFF15\n0.5\n", "about 0.5\n0.5\n", "#VALUE!\n0.5\n", "\u00EF\u00BB\u00BF0.25\n0.75\n",
       "k = 1 2\n3 4\n", "1 2 1 the top row\n2 4 2\n", "O.25\nweights\n0.5\n"},
      "line 1: '");
  for (const char* title : {"weight", "V1", "x0", "sigma=1.5", "Gaussian of sigma 2.0"})
    expect_table(std::string(title) + "\n0.25\n0.75\n", {2, 1}, {0.25, 0.75});
}

TEST(Table, TwoNumbersAfterTheBracketsAreNotJoinedIntoAFactor) {
  expect_refusals({"[1 2 1] * 0,25", "[1 2 1] / 2,5", "[1 2 1]/4\n5", "[1 2 1] / 1 6", "[1 2 1]/4;.5"},
                  "after the brackets is not understood");
  expect_table("[1 2 1] ./ 4;", {3}, {0.25, 0.5, 0.25});
}

Array built_in(std::string_view text, std::size_t rank) {
  std::vector<int> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return BuiltIn(text).fitted_to({Shape(rank, 9)}, axes).kernel.taps(rank);
}

TEST(BuiltIn, SizesAndTapsFollowTheDefinitions) {
  EXPECT_EQ(built_in("gaussian:1.1", 3).shape(), (Shape{9, 9, 9}));
  EXPECT_EQ(built_in("gaussian:1.2", 1).shape(), (Shape{11}));
  EXPECT_EQ(values_of(built_in("gaussian:1e-200", 2)), std::vector{1.0});
  EXPECT_EQ(values_of(built_in("disk:1.4", 2)), (std::vector<double>{0, .2, 0, .2, .2, .2, 0, .2, 0}));
  EXPECT_EQ(values_of(built_in("box:2", 2)), std::vector(4, 0.25));
  const std::vector<double> bell = values_of(built_in("gaussian:2", 1));
  EXPECT_NEAR(std::accumulate(bell.begin(), bell.end(), 0.0), 1, 1e-15);
  EXPECT_NEAR(bell[10] / bell[8], std::exp(-0.5), 1e-15);
}

TEST(BuiltIn, ImpossibleSizesAreRefused) {
  for (const char* text : {"gaussian", "gaussian:", "gaussian:inf", "gaussian:nan", "gaussian:1,5,2",
                           "disk:-1", "box:0", "box:2.5"}) {
    EXPECT_TRUE(mentions(refusal_of([&] { return built_in(text, 2); }), "expected")) << text;
  }
  for (const char* text : {"gaussian:1e9", "disk:1e300", "box:65538"}) {
    EXPECT_TRUE(mentions(refusal_of([&] { return built_in(text, 2); }), "limit")) << text;
  }
}

TEST(KernelImage, GreySavedInColourIsGrey) {
  const Folder folder;
  std::vector<std::uint8_t> pixels{1, 1, 1, 255, 7, 7, 7, 255};
  const auto save_and_read = [&] {
    write_image(folder / "k.png", {.shape = {1, 2, 4}, .axes = "YXS", .alpha = Alpha::straight},
                ConstView(pixels.data(), {1, 2, 4}));
    return read_kernel(folder / "k.png", 2).taps;
  };
  EXPECT_EQ(values_of(save_and_read()), (std::vector<double>{1, 7}));
  pixels[5] = 8;
  EXPECT_EQ(values_of(save_and_read()), (std::vector<double>{1, 7, 1, 8, 1, 7}));
  pixels[7] = 9;
  EXPECT_TRUE(mentions(refusal_of(save_and_read), "transparency"));
}

}  // namespace
}  // namespace faltung::io
