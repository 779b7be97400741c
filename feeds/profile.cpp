#include "feeds/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <filesystem>
#include <mutex>

#include "built_in_profiles.hpp"
#include "feeds/profile_toml.hpp"
#include "values/nearest.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

using namespace toml_table;

/// Only its `header` is read until it is used, since reading them all would double the time that a small run
/// takes.
class BuiltIn {
 public:
  BuiltIn(std::string_view called, std::string_view source, const BuiltIn* usual)
      : name(called), source_(source), usual_(usual) {
    const std::size_t start = source.find("\nheader = [[");
    if (start == std::string_view::npos) return;
    const toml::table part = toml::parse(source.substr(start, source.find("]]", start) + 2 - start), name);
    headers = headers_in(part);
  }

  [[nodiscard]] const Profile& profile() const {
    std::call_once(is_read_, [this] {
      if (usual_ == nullptr) return void(profile_ = usual_profile(source_));
      profile_ = laid_over(usual_->profile(), name, toml::parse(source_, name));
      profile_.is_of_broker = name != "deltamatch" && name != "database" && name != "positions";
    });
    return profile_;
  }

  std::string_view name;
  std::vector<ColumnNames> headers;

 private:
  std::string_view source_;
  const BuiltIn* usual_;
  mutable std::once_flag is_read_;
  mutable Profile profile_;
};

/// The usual names come first.
const std::deque<BuiltIn>& built_in_profiles() {
  static const std::deque<BuiltIn> kProfiles = [] {
    std::deque<BuiltIn> profiles;
    for (const auto& [name, source] : kBuiltInProfiles) {
      if (name == kUsualProfile) profiles.emplace_back(name, source, nullptr);
    }
    for (const auto& [name, source] : kBuiltInProfiles) {
      if (name != kUsualProfile) profiles.emplace_back(name, source, &profiles.front());
    }
    return profiles;
  }();
  return kProfiles;
}

Profile with_columns(Profile profile, const std::vector<std::string>& columns) {
  profile.serial = new_profile_serial();
  bool has_fee = false;
  for (const std::string_view choice : columns) {
    const auto [field, header] = column_choice(choice);
    const ColumnNames names = header.empty() ? ColumnNames() : ColumnNames{column_name(header)};
    if (field == kColumnFields.size()) {
      profile.own_fee = true;
      if (!std::exchange(has_fee, true)) profile.fee.clear();
      if (!names.empty()) profile.fee.push_back({names, {}});
      continue;
    }
    profile.own_columns[field] = true;
    profile.columns[field] = names;
    profile.exact_columns[field] = {std::string(header)};
  }
  return profile;
}

const Profile* built_in_named(std::string_view name) {
  const auto found = std::ranges::find(built_in_profiles(), name, &BuiltIn::name);
  return found == built_in_profiles().end() ? nullptr : &found->profile();
}

std::string built_in_names() {
  return fmt::format("{}", fmt::join(built_in_profile_names(), ", "));
}

}  // namespace

std::string fold_word(std::string_view word) {
  std::string folded = fold(word);
  if (folded.empty()) return std::string(trim(word));
  return trim(word).starts_with('-') ? '-' + folded : folded;
}

bool is_unfilled(std::string_view status) {
  constexpr auto kWords =
      std::to_array<std::string_view>({"cancelled", "canceled", "rejected", "failed", "working", "unfilled"});
  return std::ranges::any_of(kWords, [&](std::string_view word) { return same_ignoring_case(status, word); });
}

ColumnChoice column_choice(std::string_view choice) {
  const std::size_t mark = choice.find('=');
  const auto* named = std::ranges::find(kFieldNames, trim(choice.substr(0, mark)));
  const auto field = static_cast<std::size_t>(named - kFieldNames.begin());
  if (mark == std::string_view::npos || field > kColumnFields.size())
    throw InputError(fmt::format("the column {} is not FIELD=HEADER, with one of {}, fee{}",
                                 in_quotes(choice), fmt::join(kColumnFields, ", "),
                                 did_you_mean(choice.substr(0, mark), kFieldNames)));
  return {field, trim(choice.substr(mark + 1))};
}

std::vector<std::string> built_in_profile_names() {
  std::vector<std::string> names;
  for (const BuiltIn& built_in : built_in_profiles()) names.emplace_back(built_in.name);
  return names;
}

bool is_built_in_profile(std::string_view name) {
  return built_in_named(name) != nullptr;
}

std::uint64_t new_profile_serial() {
  static std::atomic<std::uint64_t> serials = 0;
  return ++serials;
}

std::shared_ptr<const Profile> load_profile(const std::string& name_or_path) {
  if (const Profile* built_in = built_in_named(name_or_path)) return {std::shared_ptr<void>(), built_in};
  if (std::error_code ignored; !std::filesystem::exists(name_or_path, ignored)) {
    throw InputError(fmt::format("the profile {} is neither a file nor one of {}", in_quotes(name_or_path),
                                 built_in_names()));
  }
  const toml::table file = parse_file(name_or_path);
  const toml::node* named = file.get("base");
  const Profile* base = named == nullptr ? nullptr : built_in_named(text(*named));
  if (named != nullptr && base == nullptr) fail(named->source(), "expected one of " + built_in_names());
  auto profile = std::make_shared<Profile>(
      laid_over(base != nullptr ? *base : built_in_profiles().front().profile(), name_or_path, file));
  profile->base = base;
  return profile;
}

const Profile& profile_for_header(std::span<const std::string_view> names) {
  // A feed's requests all have one header.
  thread_local std::vector<std::string> last_names;
  thread_local const Profile* last = &built_in_profiles().front().profile();
  if (std::ranges::equal(names, last_names)) return *last;
  last_names.assign(names.begin(), names.end());
  std::vector<std::string> present;
  std::transform(names.begin(), names.end(), std::back_inserter(present), fold);
  const auto is_present = [&](const std::string& name) {
    return std::ranges::find(present, name) != present.end();
  };
  // The longest list that fits is the surest.
  std::pair<const BuiltIn*, std::size_t> best(&built_in_profiles().front(), 0);
  for (const BuiltIn& built_in : built_in_profiles()) {
    for (const auto& header : built_in.headers) {
      if (header.size() > best.second && std::ranges::all_of(header, is_present))
        best = {&built_in, header.size()};
    }
  }
  return *(last = &best.first->profile());
}

const Profile& profile_for_header(std::span<const std::string_view> names, const Reading& reading) {
  if (reading.profile) return *reading.profile;
  const Profile& built_in = profile_for_header(names);
  return reading.adapted ? *std::ranges::find(*reading.adapted, built_in.name, &Profile::name) : built_in;
}

void adapt_profiles(Reading& reading) {
  const std::vector<std::string>& columns = reading.options.columns;
  if (columns.empty()) return;
  if (reading.profile)
    return void(reading.profile = std::make_shared<Profile>(with_columns(*reading.profile, columns)));
  auto adapted = std::make_shared<std::vector<Profile>>();
  for (const BuiltIn& built_in : built_in_profiles())
    adapted->push_back(with_columns(built_in.profile(), columns));
  reading.adapted = std::move(adapted);
}

ReadOptions overlay(ReadOptions preferred, const ReadOptions& fallback) {
  for (const auto option :
       {&ReadOptions::profile, &ReadOptions::timezone, &ReadOptions::date_order, &ReadOptions::decimal,
        &ReadOptions::encoding, &ReadOptions::account, &ReadOptions::currency, &ReadOptions::instruments,
        &ReadOptions::premium, &ReadOptions::sheet, &ReadOptions::table}) {
    if ((preferred.*option).empty()) preferred.*option = fallback.*option;
  }
  if (preferred.columns.empty()) preferred.columns = fallback.columns;
  return preferred;
}

}  // namespace deltamatch
