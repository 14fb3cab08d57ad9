#include "results/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace flopworth::results {

double compute_median(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

MedianInterval compute_median_interval(std::span<const double> samples) {
  const std::size_t count = samples.size();
  if (count < min_sample_count) {
    throw std::invalid_argument("too few samples for a 95% interval");
  }
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);

  // The number of samples below the true median is binomial. With k samples left out at each end,
  // the interval misses the median with a probability of 2 P(below <= k).
  const boost::math::binomial count_below_median(static_cast<double>(count), 0.5);
  std::size_t excluded_count = 0;
  while (2 * cdf(count_below_median, static_cast<double>(excluded_count + 1)) <= 0.05) {
    ++excluded_count;
  }
  return {.median = compute_median(sorted),
          .low = sorted[excluded_count],
          .high = sorted[count - 1 - excluded_count]};
}

}  // namespace flopworth::results
