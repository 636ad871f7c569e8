/// The input's first four bytes choose the pages of a sound TIFF file. The rest is their descriptions, with a
/// form feed between one page's and the next.

#include <fmt/core.h>

#include "fuzz/tiff_files.hpp"
#include "io/text.hpp"

namespace faltung::fuzz {
namespace {

void read(std::string_view input, const Path& folder) {
  if (input.size() < 4) return;
  std::vector<io::tiff::Tags> tags;
  for (const std::string_view text : io::split(input.substr(4), "\f"))
    tags.push_back({.descriptions = {std::string(text)}});
  read_and_replace(saved(folder / "input.tif", tiff_file_of(input, tags)));
}

Inputs seeds(const Path& /*folder*/) {
  const auto ome = [](std::string_view pages, std::string_view sizes, std::string_view inside) {
    return fmt::format(
        R"({}<OME xmlns="openmicroscopy.org" UUID="a"><Image><Pixels DimensionOrder="XYCZT" {}>)"
        R"({}</Pixels></Image></OME>)",
        pages, sizes, inside);
  };
  return {
      "6231ImageJ=1.54\nimages=6\nchannels=2\nslices=3\nunit=micron\nspacing=0.5\nxorigin=2\nmin=0\n",
      "1223ImageJ=1.54\nframes=4\nchannels=3\nzunit=nm\n",
      R"(6231{"shape": [2, 3, 2, 3], "axes": "TZYX", "note": {"by": ["\u00e9", 1.5, null]}})",
      R"(1227{"shape": [4, 1, 3, 2, 2], "truncated": true})",
      R"(2331{"shape": [2, 3, 3, 1]})",
      ome("4221", R"(SizeC="2" SizeT="2" PhysicalSizeX="2" PhysicalSizeXUnit="nm")",
          R"(<Channel Name="a&amp;b"/><Channel/><TiffData PlaneCount="4"/>)"),
      ome("2223", R"(SizeZ="2" SizeC="3")",
          R"(<TiffData IFD="1" FirstZ="0"><UUID>a</UUID></TiffData><TiffData IFD="0" FirstZ="1"/>)"),
      "4231ImageJ=1\nframes=5\nchannels=2\norder=zct\ncf=0\nc0=-3\nc1=0.5\nvunit=HU\nfinterval=2\n",
      "3231{\"shape\": [2, 2, 3], \"name\": \"a\"}\f\fshape=(2, 3)",
      R"(2231{"shape":[2,2,3],"axes":"CYX","faltung":{"scales":[{"axis":"C","number":0,"step":5,"unit":"nm","start":1}]}})",
      (R"(1231{"shape":[2,3],"axes":"YX","faltung":{"pose":{"origin":[1,2,3],"across":[0,0,2],"axes":[)"
       R"({"axis":"Y","length":2,"direction":[1,0,0]},{"axis":"X","length":3,"direction":[0,1,0]}]},)"
       R"("scales":[{"axis":"Y","step":2,"unit":"mm"},{"axis":"X","step":3,"unit":"mm"}]}})"),
      R"(3221<OME xmlns="openmicroscopy.org"><Image Name="a"><Pixels DimensionOrder="XYZCT" SizeZ="2" PhysicalSizeZ="2">)"
      R"(<TiffData IFD="0" PlaneCount="2"/><Plane TheZ="1" PositionZ="3" PositionZUnit="mm"/></Pixels><ROIRef ID="r"/>)"
      R"(<AnnotationRef ID="n"/></Image><Image><Pixels DimensionOrder="XYZCT"><TiffData IFD="2"/></Pixels></Image>)"
      R"(<StructuredAnnotations><MapAnnotation ID="n" Namespace="ImageJ"><Value><M K="mode">color</M></Value>)"
      R"(</MapAnnotation></StructuredAnnotations><ROI ID="r"/></OME>)",
  };
}

}  // namespace

const Target tiff_description{"tiff_description", read, seeds};

}  // namespace faltung::fuzz
