#include "deconvolve/font.hpp"

#include <array>
#include <string_view>

namespace faltung::cli::font {
namespace {

struct Sheet {
  std::string_view characters;
  std::array<std::string_view, rows> dots;
};

constexpr std::array<Sheet, 3> sheets{{
    {"abcdefghijklmno",
     {"      #               #         ##        #       #      #  #      ##                     ",
      "      #               #        #          #                 #       #                     ",
      " ###  ####   ####  ####  ###  ####   #### ####   ##     ##  #  #    #   ####  ####   ###  ",
      "    # #   # #     #   # #   #  #    #   # #   #   #      #  # #     #   # # # #   # #   # ",
      " #### #   # #     #   # #####  #    #   # #   #   #      #  ###     #   # # # #   # #   # ",
      "#   # #   # #     #   # #      #    #   # #   #   #      #  #  #    #   # # # #   # #   # ",
      " #### ####   ####  ####  ####  #     #### #   #  ###     #  #   #  ###  # # # #   #  ###  ",
      "                                        #                #                                ",
      "                                     ###              ###                                 "}},
    {"pqrstuvwxyz.,:%",
     {"                         #                                                          ##    ",
      "                         #                                                          ##  # ",
      "####   #### # ###  #### ####  #   # #   # #   # #   # #   # #####               #      #  ",
      "#   # #   # ##    #      #    #   # #   # #   #  # #  #   #    #                      #   ",
      "#   # #   # #      ###   #    #   # #   # # # #   #   #   #   #                      #    ",
      "#   # #   # #         #  #    #   #  # #  # # #  # #  #   #  #     ##    ##     #   #  ## ",
      "####   #### #     ####    ###  ####   #    # #  #   #  #### #####  ##    ##            ## ",
      "#         #                                               #               #               ",
      "#         #                                            ###               #                "}},
    {"0123456789-+;",
     {" ###    #    ###  ####  #  #  #####  ###  #####  ###   ###                    ",
      "#   #  ##   #   #     # #  #  #     #         # #   # #   #                   ",
      "#   # # #       #     # #  #  ####  #        #  #   # #   #         #     #   ",
      "#   #   #     ##   ###  #####     # ####     #   ###   ####         #         ",
      "#   #   #    #        #    #      # #   #   #   #   #     # ##### #####       ",
      "#   #   #   #         #    #      # #   #   #   #   #     #         #     #   ",
      " ###  ##### ##### ####     #  ####   ###    #    ###   ###          #     #   ",
      "                                                                         #    ",
      "                                                                              "}},
}};

}  // namespace

bool has_dot(char character, int row, int column) {
  for (const Sheet& sheet : sheets) {
    const std::size_t place = sheet.characters.find(character);
    if (place != std::string_view::npos) return sheet.dots.at(row).at(place * columns + column) == '#';
  }
  return false;
}

}  // namespace faltung::cli::font
