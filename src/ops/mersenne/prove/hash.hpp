#pragma once

#include <string>
#include <string_view>

namespace faltung::mersenne {

/// The raw bytes of the digests.
[[nodiscard]] std::string sha3_256(std::string_view bytes);
[[nodiscard]] std::string md5(std::string_view bytes);

/// In lower case.
[[nodiscard]] std::string to_hex(std::string_view bytes);

}  // namespace faltung::mersenne
