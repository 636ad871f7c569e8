#pragma once

// A row's transform is a tree. Node j holds a polynomial modulo v^n - w[j]^2, and butterflies with w[j] split
// it into nodes 2j and 2j + 1, modulo v^(n/2) - w[j] and v^(n/2) + w[j]. So a node needs one root, and no
// pass reorders anything. The coefficients are short polynomials in x, with x^leaf = u v for a root u of odd
// order that goes with the row. The tree stops at those leaves, which are multiplied term by term.

#include <cstdint>
#include <memory>

namespace faltung::field {

/// A line is `odd` rows: 1, 3, 7 or 9. The other two are powers of two.
struct LineShape {
  static constexpr std::int64_t shortest_leaf = 8;
  static constexpr std::int64_t longest_leaf = 256;

  std::int64_t odd = 1;
  std::int64_t row_length = 0;  ///< At least four leaves.
  std::int64_t leaf = shortest_leaf;
  bool is_negacyclic = false;  ///< Modulo a Mersenne prime, every line is.

  [[nodiscard]] std::int64_t length() const { return odd * row_length; }
  [[nodiscard]] std::int64_t leaves() const { return row_length / leaf; }
  /// Of the root of unity that the tree of a row needs.
  [[nodiscard]] std::int64_t order() const { return leaves() * (is_negacyclic ? 2 : 1); }
};

enum class Direction { forward, inverse };

/// A node of a row's tree, and the values that it takes up in the line.
struct Node {
  std::int64_t row = 0;
  std::int64_t index = 0;
  std::int64_t start = 0;
  std::int64_t size = 0;

  [[nodiscard]] Node grandchild(std::int64_t which) const {
    return {row, 4 * index + which, start + which * (size / 4), size / 4};
  }
};

/// The steps of the rows' transforms in one field. Lines are aligned, and start as residues from 0 up.
class Rows {
 public:
  virtual ~Rows() = default;

  [[nodiscard]] virtual Node top(std::int64_t row) const = 0;
  /// Two levels of butterflies, on `count` values from `first` in each quarter of the node.
  virtual void pass(void* line, Node node, std::int64_t first, std::int64_t count, Direction) const = 0;
  /// All the way down to the leaves.
  virtual void transform(void* line, Node node) const = 0;
  /// Goes down, multiplies by the leaves of `other` and comes back, to values below twice the modulus.
  virtual void convolve(void* line, const void* other, Node node) const = 0;

  /// What going down and up multiplies a row by.
  [[nodiscard]] virtual std::uint64_t gain() const = 0;
  [[nodiscard]] virtual std::int64_t table_bytes() const = 0;
};

/// For a prime below 2^31 that is 1 modulo `odd` times the order.
[[nodiscard]] std::unique_ptr<Rows> make_prime_rows(std::uint64_t prime, const LineShape& shape);

/// Negacyclic, for 2^31 - 1 on uint32 or 2^61 - 1 on uint64.
[[nodiscard]] std::unique_ptr<Rows> make_galois_rows(std::uint64_t prime, const LineShape& shape);

}  // namespace faltung::field
