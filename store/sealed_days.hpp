#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "engine/history/history.hpp"
#include "store/format/day_file.hpp"
#include "store/format/manifest.hpp"
#include "store/journal.hpp"

namespace deltamatch {

using DayFiles = std::vector<std::unique_ptr<DayFile>>;

/// The first `count` of a manifest's days, as an engine's history. It borrows the manifest and the files.
class SealedDays final : public History {
 public:
  SealedDays(const Manifest& manifest, const DayFiles& files, std::size_t count);

  [[nodiscard]] std::size_t days() const override { return coverages_.size(); }
  [[nodiscard]] const Coverage& coverage(std::size_t day) const override { return coverages_[day]; }
  [[nodiscard]] Horizon floor() const override { return manifest_.floor; }

  bool may_name(std::size_t day, std::string_view name) override {
    return !files_[day]->blocks_naming(name).empty();
  }
  void named(std::size_t day, std::string_view name, Rows take) override { files_[day]->named(name, take); }
  void held(std::size_t day, const BookKey& holding, Rows take) override { files_[day]->held(holding, take); }
  void all(std::size_t day, Rows take) override { files_[day]->all(take); }
  void book_before(const BookKey& key, Place place, absl::FunctionRef<void(const SavedBook&)> take) override;

 private:
  const Manifest& manifest_;
  const DayFiles& files_;
  std::vector<Coverage> coverages_;
};

/// For a day of format 1, whose manifest has none. It reads the whole day.
Coverage read_coverage(DayFile& file);

/// A sealed day's batches as its journal had them. Making it reads the whole day, and touches no other.
class DayBatches {
 public:
  DayBatches(DayFile& file, const Manifest::SealedDay& day);

  /// Until one is past `last`.
  void read(Seq last, TakeBatch take) const;

 private:
  std::span<const Commit> commits_;
  /// What the rows borrow.
  std::deque<std::string> bytes_;
  std::vector<SavedRow> rows_;
};

}  // namespace deltamatch
