#pragma once

/// The tags beyond TIFF 6 that have a meaning here.

#include <array>
#include <cstdint>

namespace faltung::io::tiff {

enum PrivateTag : std::uint16_t {
  geo_pixel_scale = 33550,
  metamorph_settings = 33628,
  metamorph_planes = 33629,
  metamorph_wavelengths = 33630,
  metamorph_plane_settings = 33631,
  olympus_sis = 33560,
  geo_tie_points = 33922,
  geo_transformation = 34264,
  fluoview_header = 34361,
  fluoview_stamp = 34362,
  zeiss_lsm = 34412,
  geo_keys = 34735,
  geo_doubles = 34736,
  geo_text = 34737,
  photoshop_layers = 37724,
  gdal_metadata = 42112,
  gdal_nodata = 42113,
  imagej_lengths = 50838,
  imagej_extras = 50839,
  geo_polynomials = 50844,
};

/// Their values point to other places in the file, so a copy of them would be false.
inline constexpr std::array tags_with_positions{
    metamorph_settings, metamorph_planes, metamorph_wavelengths, metamorph_plane_settings,
    olympus_sis,        fluoview_header,  fluoview_stamp,        zeiss_lsm};

}  // namespace faltung::io::tiff
