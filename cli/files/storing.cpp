#include "files/storing.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "files/samples.hpp"
#include "io/gaps.hpp"
#include "io/naming.hpp"
#include "io/type_range.hpp"
#include "memory/host_copy.hpp"

namespace faltung::cli {
namespace {

void set_all(const View& mask, std::uint8_t value) {
  convert_on_host(ConstView(&value, mask.shape(), Strides(mask.rank(), 0)), mask);
}

}  // namespace

void settle_nodata(io::ImageHeader& result, const Job& job) {
  // A float image needs no tag for its NaN, but an integer result does.
  if (!result.nodata && is_integer(result.type) && is_real_float(job.reader.header().type) &&
      io::holds_nodata(job.format, result.type) && has_gaps(job.reader))
    result.nodata = NAN;
  if (!result.nodata) return;
  if (!io::is_whole(result.type)) {
    result.nodata = NAN;
  } else if (result.type == ElementType::boolean ||
             (std::isnan(*result.nodata) && !io::holds_nodata(job.format, result.type))) {
    result.nodata.reset();
  } else if (!io::can_be(result.type, *result.nodata)) {
    const io::Range range = io::range_of(result.type);
    result.nodata = is_signed_integer(result.type) ? range.least : range.greatest;
  }
}

Storing::Storing(const Job& job, const io::ImageHeader& result, StoringOptions options, Write write)
    : job_(job), result_(result), options_(std::move(options)), write_(std::move(write)) {}

bool Storing::guards_range() const {
  return io::is_whole(result_.type) && !options_.conversion.dtype && !options_.may_clip;
}

bool Storing::looks_at(ElementType values) const {
  return options_.nodata || alpha_axis(result_) || guards_range() ||
         (io::is_whole(result_.type) && (result_.nodata || !io::is_whole(values)));
}

void Storing::operator()(const Shape& start, const ConstView& values) const {
  if (values.size() == 0) return;
  const ConvertOptions& conversion = options_.conversion;
  if (values.type() == result_.type && !looks_at(values.type()) && conversion.scale == 1 &&
      conversion.offset == 0)
    return write_(values);
  for (Box box : slabs(values.shape(), power_of_two(20))) {
    const ConstView part = part_of(values, box);
    std::ranges::transform(box.start, start, box.start.begin(), std::plus{});
    write_(stored(box, part));
  }
}

Array Storing::stored(const Box& box, const ConstView& values) const {
  ConvertOptions conversion = options_.conversion;
  conversion.dtype = result_.type;
  Array numbers = io::naming(job_.reader.path().native(), [&] { return convert(values, conversion); });
  if (!looks_at(values.type())) return numbers;

  const double nodata = options_.nodata.value_or(NAN);
  io::GapMask gaps =
      is_dense(values) ? io::find_gaps(values, nodata) : io::find_gaps(copy_to(values), nodata);
  const std::optional<Box> alpha = alpha_within(result_, box);
  const View mask(gaps.data(), box.shape);
  if (alpha) set_all(part_of(mask, *alpha), 1);
  if (guards_range()) refuse_clipping(values, gaps);
  if (alpha) set_all(part_of(mask, *alpha), 0);
  if (io::is_whole(result_.type) && std::ranges::find(gaps, 1) != gaps.end()) report_unmarked_gaps();
  if (is_integer(result_.type) && result_.nodata) io::step_aside(numbers, *result_.nodata);
  if (io::is_whole(result_.type) || options_.nodata)
    io::fill_gaps(numbers, gaps, result_.nodata.value_or(NAN));
  if (alpha) store_alpha(part_of(values, *alpha), part_of(numbers, *alpha));
  return numbers;
}

void Storing::refuse_clipping(const ConstView& values, const io::GapMask& exempt) const {
  std::vector<double> scaled(values.size());
  convert_on_host(values, View(scaled.data(), values.shape()),
                  {options_.conversion.scale, options_.conversion.offset});
  const io::Range range = io::range_of(result_.type);
  for (std::size_t index = 0; index < scaled.size(); ++index) {
    const double value = scaled[index];
    if (exempt[index] != 0 || (value >= range.least - 0.5 && value <= range.greatest + 0.5)) continue;
    reject("{0}: the result holds {1:.7g}, which {2} cannot; {3}, or give --dtype {2} to clip it",
           job_.output.string(), value, name_of(result_.type),
           job_.format == io::Format::png ? "write floats to .tif or .npy" : "give --dtype float32");
  }
}

void Storing::report_unmarked_gaps() const {
  if (result_.nodata && io::holds_nodata(job_.format, result_.type)) return;
  const double mark = result_.nodata.value_or(0);
  if (!options_.conversion.dtype) {
    reject("{}: cannot mark the result's gaps; write .tif or .fits, or give --dtype {} to store them as {}",
           job_.output.string(), name_of(result_.type), mark);
  }
  job_.notes.insert(fmt::format("{}: gaps are stored as {}, and nothing in the file marks them",
                                job_.output.string(), mark));
}

/// In a picture, alpha is a share of the type's range, whatever becomes of the colours.
void Storing::store_alpha(const ConstView& values, const View& numbers) const {
  const ElementType before = job_.reader.header().type;
  const bool is_picture = (job_.format == io::Format::png || job_.format == io::Format::tiff) &&
                          is_unsigned_integer(before) && is_unsigned_integer(result_.type);
  convert_on_host(values, numbers,
                  is_picture ? Scaling{io::range_of(result_.type).greatest / io::range_of(before).greatest}
                             : Scaling{options_.conversion.scale, options_.conversion.offset});
}

}  // namespace faltung::cli
