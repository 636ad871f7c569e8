#include "io/fits/coordinates.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/fail.hpp"
#include "io/fits/axes.hpp"
#include "io/text.hpp"

namespace faltung::io::fits {
namespace {

/// The primary coordinate system has no letter, and up to 26 others may stand beside it.
constexpr std::string_view system_letters = " ABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::size_t most_axes = 9;

std::string keyword_in(char system, std::string_view stem, std::size_t axis) {
  return std::string(trimmed(fmt::format("{}{}{}", stem, axis, system)));
}

/// A missing card stands for zero.
void add_to(Cards& cards, const std::string& keyword, std::int64_t change) {
  set_number(cards, keyword, number_of(cards, keyword).value_or(0) + static_cast<double>(change));
}

void rename(std::string& card, std::string keyword) {
  keyword.resize(keyword_length, ' ');
  card.replace(0, keyword_length, keyword);
}

/// Calls `new_keyword` with the match of each keyword that `pattern` fits.
template <class NewKeyword>
void rename_all(Cards& cards, const std::regex& pattern, NewKeyword new_keyword) {
  for (std::string& card : cards) {
    const std::string keyword(keyword_of(card));
    if (std::smatch match; std::regex_match(keyword, match, pattern)) rename(card, new_keyword(match));
  }
}

/// CROTA means a turn from the first axis to the second, so it becomes a matrix, as does the old PC001002.
void use_matrix(Cards& cards) {
  static const std::regex old_element(R"((PC|CD)00(\d)00(\d))");
  static const std::regex element(R"((PC|CD)\d_\d)");
  static const std::regex angles(R"(CROTA\d)");
  rename_all(cards, old_element, [](const std::smatch& match) { return match.format("$1$2_$3"); });
  std::size_t x = 1;
  std::size_t y = 2;
  for (std::size_t axis = 1; axis <= most_axes; ++axis) {
    if (is_celestial(cards, axis)) (is_latitude(cards, axis) ? y : x) = axis;
  }
  const double angle = number_of(cards, fmt::format("CROTA{}", y)).value_or(0) * std::numbers::pi / 180;
  if (angle == 0) return;
  remove_cards(cards, angles);
  if (has_any(cards, element)) return;
  const auto step = [&](std::size_t axis) {
    return number_of(cards, fmt::format("CDELT{}", axis)).value_or(1);
  };
  const double aspect = step(y) / step(x);
  if (!std::isnormal(aspect)) reject("the FITS header has a CROTA, but CDELT is {} and {}", step(x), step(y));
  set_number(cards, fmt::format("PC{}_{}", x, x), std::cos(angle));
  set_number(cards, fmt::format("PC{}_{}", x, y), -std::sin(angle) * aspect);
  set_number(cards, fmt::format("PC{}_{}", y, x), std::sin(angle) / aspect);
  set_number(cards, fmt::format("PC{}_{}", y, y), std::cos(angle));
}

/// The polynomial A corrects the first axis and B the second, each in powers of both.
void swap_sip(Cards& cards, const std::regex& sip) {
  rename_all(cards, sip, [](const std::smatch& match) {
    return (match[1] == "A" ? "B" : "A") + match.format(match[3].matched ? "$2_$4_$3" : "$2_$5");
  });
}

[[noreturn]] void refuse_transposition(std::string_view distortion) {
  reject("the FITS header's {} cannot follow this transposition; write another format, such as .npy",
         distortion);
}

void require_plain_coordinates(const Cards& cards) {
  static const std::regex tables(R"((C[PQ]DIS|D2IMDIS)\d[A-Z]?|AXISCORR)");
  static const std::regex plate(R"(AMD[XY]\d+)");
  if (has_any(cards, tables)) refuse_transposition("table of distortions");
  if (has_any(cards, plate)) refuse_transposition("plate solution");
  // SCAMP calls it TAN, which has no parameters of its own.
  const std::string type = text_of(cards, "CTYPE2");
  if (type.ends_with("-TPV") || (type.ends_with("-TAN") && finite_number_of(cards, "PV2_1").value_or(0) != 0))
    refuse_transposition("TPV distortion");
  for (const char* keyword : {"WAT0_001", "WAT1_001"}) {
    const std::string text = text_of(cards, keyword);
    for (const char* kind : {"tnx", "zpx", "multispec", "equispec"}) {
      if (text.find(kind) != std::string::npos) refuse_transposition(fmt::format("IRAF system {}", kind));
    }
  }
}

/// From one of the cards such as `DP1 = 'AXIS.2: 1'`.
double field_of(const Cards& cards, const std::string& keyword, const std::string& field, double otherwise) {
  for (const std::string& card : cards) {
    if (keyword_of(card) != keyword) continue;
    const std::string record = value_of(card);
    if (record.starts_with(field + ":"))
      return parse_number<double>(trimmed(record.substr(field.size() + 1))).value_or(otherwise);
  }
  return otherwise;
}

std::size_t axis_from(double number) {
  if (!(number >= 1 && number <= most_axes))
    reject("a table of distortions in the FITS file refers to axis {}", number);
  return static_cast<std::size_t>(number);
}

Lookup lookup_of(const Cards& cards, const std::string& keyword, const char* name) {
  Lookup lookup{name, field_of(cards, keyword, "EXTVER", 1), {}};
  const std::size_t rank = axis_from(field_of(cards, keyword, "NAXES", 2));
  for (std::size_t axis = 1; axis <= rank; ++axis)
    lookup.axes.push_back(
        axis_from(field_of(cards, keyword, fmt::format("AXIS.{}", axis), static_cast<double>(axis))));
  return lookup;
}

}  // namespace

void shift_origin(Cards& cards, std::size_t axis, std::int64_t offset) {
  if (offset == 0) return;
  for (const char system : system_letters) {
    const std::string diagonal = fmt::format("CD{}_", axis);
    const std::initializer_list<std::string_view> stems{"CRPIX", "CTYPE", "CRVAL", "CDELT", diagonal};
    if (std::ranges::any_of(stems, [&](auto stem) { return has(cards, keyword_in(system, stem, axis)); }))
      add_to(cards, keyword_in(system, "CRPIX", axis), -offset);
    const std::string distortion = text_of(cards, keyword_in(system, "CPDIS", axis));
    if (!distortion.empty() && lower_case(distortion) != "lookup")
      reject("the FITS header's distortion '{}' cannot follow a moved grid; use mode same",
             excerpt(distortion));
  }
  // IRAF's physical coordinates, and the corner of a scan of the Digitized Sky Survey.
  const std::string vector = fmt::format("LTV{}", axis);
  if (has(cards, vector) || has(cards, fmt::format("LTM{0}_{0}", axis)) || has(cards, "WAT0_001"))
    add_to(cards, vector, -offset);
  if (const std::string corner = fmt::format("CNPIX{}", axis); has(cards, corner))
    add_to(cards, corner, offset);
}

void renumber_axes(Cards& cards, std::span<const int> order) {
  // Each group is the number of an axis.
  static const std::regex numbered(
      R"((?:CRPIX|CRVAL|CDELT|CTYPE|CUNIT|CNAME|CRDER|CSYER|CZPHS|CPERI|CROTA|LTV)(\d)[A-Z]?|)"
      R"((?:CD|PC|LTM)(\d)_(\d)[A-Z]?|(?:PV|PS|WAT)([1-9])_\d+[A-Z]?)");
  static const std::regex sip(R"(([AB])(P?)_(?:(\d+)_(\d+)|(ORDER|DMAX)))");
  // Numbers past the image's own axes stay.
  const auto renumbered = [&](std::ptrdiff_t axis) {
    const auto now = std::ranges::find(order, std::ssize(order) - axis);
    return now == order.end() ? axis : order.end() - now;
  };
  require_plain_coordinates(cards);
  if (has_any(cards, sip) && (renumbered(1) != 1 || renumbered(2) != 2)) {
    if (renumbered(1) != 2 || renumbered(2) != 1) refuse_transposition("SIP distortion");
    swap_sip(cards, sip);
  }
  use_matrix(cards);
  rename_all(cards, numbered, [&](const std::smatch& match) {
    std::string keyword = match.str();
    for (std::size_t group = 1; group < match.size(); ++group) {
      if (match[group].matched)
        keyword[match.position(group)] = static_cast<char>('0' + renumbered(*match[group].first - '0'));
    }
    return keyword;
  });
  if (const auto axis = finite_number_of(cards, "DISPAXIS"); axis && *axis >= 1 && *axis <= most_axes) {
    *std::ranges::find(cards, "DISPAXIS", keyword_of) =
        make_card("DISPAXIS", std::to_string(renumbered(static_cast<std::ptrdiff_t>(*axis))));
  }
}

void remove_coordinates(Cards& cards) {
  static const std::regex keywords(
      R"((CRPIX|CRVAL|CDELT|CTYPE|CUNIT|CNAME|CRDER|CSYER|CROTA|LTV|CNPIX|C[PQ](DIS|ERR)|D[PQ]|D2IM(DIS|ERR)?)\d[A-Z]?|)"
      R"((CD|PC|LTM|PV|PS|WAT)\d_\d+[A-Z]?|(PC|CD)\d{6}|[AB]P?_(\d+_\d+|ORDER|DMAX)|AMD[XY]\d+|PPO\d|PLT(RA|DEC)\w+|)"
      R"((WCSAXES|WCSNAME|LONPOLE|LATPOLE)[A-Z]?|WCSDIM|AXISCORR|DISPAXIS|DC-FLAG)");
  remove_cards(cards, keywords);
}

std::vector<Lookup> lookups_of(const Cards& cards) {
  static const std::regex distortion(R"((CP|D2IM)DIS(\d[A-Z]?))");
  std::vector<Lookup> lookups;
  for (const std::string& card : cards) {
    const std::string keyword(keyword_of(card));
    std::smatch match;
    if (!std::regex_match(keyword, match, distortion) || lower_case(value_of(card)) != "lookup") continue;
    lookups.push_back(match[1] == "CP" ? lookup_of(cards, match.format("DP$2"), "WCSDVARR")
                                       : lookup_of(cards, match.format("D2IM$2"), "D2IMARR"));
  }
  // The older form of a detector's correction is one row.
  if (const auto axis = finite_number_of(cards, "AXISCORR"))
    lookups.push_back({"D2IMARR", 1, {axis_from(*axis)}});
  return lookups;
}

}  // namespace faltung::io::fits
