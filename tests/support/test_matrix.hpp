// Selects a deterministic covering subset of a test matrix. FLOPWORTH_FULL_MATRIX=1 selects all of
// it.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace flopworth {

inline bool is_full_matrix() {
  const char* const value = std::getenv("FLOPWORTH_FULL_MATRIX");
  return value != nullptr && std::string_view(value) == "1";
}

enum class Coverage {
  values,  // every value of every factor, in as many different pairs as those rows allow
  pairs,   // every pair of values of two factors
  all,     // every row
};

// One row of the matrix: a value for each factor.
using Factors = std::vector<std::string>;

// Greedy set cover. Each value, and each pair of values, of a row is a requirement that it meets.
class CoveringSubset {
 public:
  CoveringSubset(const std::vector<Factors>& rows, Coverage coverage) : coverage_(coverage) {
    std::map<std::string, std::size_t> ids;
    for (const Factors& factors : rows) {
      Row& row = rows_.emplace_back();
      for (std::size_t i = 0; i < factors.size(); ++i) {
        for (std::size_t j = i; j < factors.size(); ++j) {
          const std::string key =
              std::to_string(i) + '|' + factors[i] + '|' + std::to_string(j) + '|' + factors[j];
          const std::size_t id = ids.try_emplace(key, ids.size()).first->second;
          (i == j || coverage == Coverage::pairs ? row.required : row.optional).push_back(id);
        }
      }
    }
    is_covered_.resize(ids.size());
  }

  // Calls run_row(index) until the coverage is reached; of equally useful rows, the first. A row
  // for which it returns false, such as an unsupported one, covers nothing, so others take its
  // place.
  void run(const std::function<bool(std::size_t)>& run_row) {
    for (std::size_t index = find_next(); index < rows_.size(); index = find_next()) {
      Row& row = rows_[index];
      row.is_done = true;
      if (run_row(index)) {
        mark_covered(row.required);
        mark_covered(row.optional);
      }
    }
  }

 private:
  struct Row {
    std::vector<std::size_t> required, optional;
    bool is_done = false;
  };

  void mark_covered(const std::vector<std::size_t>& ids) {
    for (const std::size_t id : ids) {
      is_covered_[id] = 1;
    }
  }

  std::size_t count_uncovered(const std::vector<std::size_t>& ids) const {
    std::size_t count = 0;
    for (const std::size_t id : ids) {
      count += is_covered_[id] == 0 ? 1 : 0;
    }
    return count;
  }

  // The row count if no row is left that adds coverage.
  std::size_t find_next() {
    std::size_t best = rows_.size();
    std::pair<std::size_t, std::size_t> best_gain;
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      Row& row = rows_[index];
      if (row.is_done) {
        continue;
      }
      if (coverage_ == Coverage::all) {
        return index;
      }
      const std::pair gain(count_uncovered(row.required), count_uncovered(row.optional));
      row.is_done = gain.first == 0;
      if (!row.is_done && gain > best_gain) {
        best = index;
        best_gain = gain;
      }
    }
    return best;
  }

  Coverage coverage_;
  std::vector<Row> rows_;
  std::vector<char> is_covered_;
};

// Calls run_job for a subset of `jobs` with that coverage of get_factors(job).
template <typename Job>
void run_matrix(const std::vector<Job>& jobs, Coverage coverage, const auto& get_factors,
                const auto& run_job) {
  std::vector<Factors> rows(jobs.size());
  std::ranges::transform(jobs, rows.begin(), get_factors);
  CoveringSubset(rows, is_full_matrix() ? Coverage::all : coverage).run([&](std::size_t index) {
    return run_job(jobs[index]);
  });
}

}  // namespace flopworth
