#include "feeds/profile.hpp"

#include <absl/time/civil_time.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <filesystem>
#include <mutex>

#include "built_in_profiles.hpp"
#include "toml/toml_table.hpp"
#include "values/nearest.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

using namespace toml_table;
using Vocabulary = std::initializer_list<std::pair<std::string_view, Meaning>>;

constexpr std::string_view kUsual = "usual";

ColumnNames folded(const toml::node& node) {
  ColumnNames names = texts(node);
  std::transform(names.begin(), names.end(), names.begin(), column_name);
  return names;
}

constexpr auto kColumnFields = std::span(kFieldNames).first(static_cast<std::size_t>(Field::kFee));

void read_columns(const toml::table& columns, Profile& profile) {
  allow_only(columns, kColumnFields);
  for (std::size_t field = 0; field < kColumnFields.size(); ++field) {
    const toml::node* names = columns.get(kFieldNames[field]);
    if (names == nullptr) continue;
    profile.own_columns[field] = true;
    profile.columns[field] = folded(*names);
    profile.exact_columns[field] = texts(*names);
  }
}

void read_names(const toml::table& columns, std::span<ColumnNames> by_field) {
  for (std::size_t field = 0; field < by_field.size(); ++field) {
    if (const toml::node* names = columns.get(kFieldNames[field])) by_field[field] = folded(*names);
  }
}

void read_flags(const toml::table& table, std::initializer_list<std::pair<const char*, bool*>> flags) {
  for (const auto& [key, mark] : flags) {
    if (const auto* given = table.get(key)) *mark = flag(*given);
  }
}

void read_fee(const toml::table& file, Profile& profile) {
  if (!file.contains("fee")) return;
  profile.own_fee = true;
  profile.fee.clear();
  for (const toml::table* entry : sections(file, "fee")) {
    allow_only(*entry, {"column", "sign", "currency", "absolute"});
    Profile::FeePart& part = profile.fee.emplace_back();
    part.column = folded(required(*entry, "column"));
    if (const auto* currency = entry->get("currency")) part.currency = folded(*currency);
    read_flags(*entry, {{"absolute", &part.absolute}});
    if (const auto* sign = entry->get("sign")) {
      if (integer(*sign, -1, 1) == 0) fail(sign->source(), "the sign is 1 or -1");
      part.negated = integer(*sign, -1, 1) < 0;
    }
  }
}

void read_words(const toml::table& given, Vocabulary vocabulary, Words& words) {
  std::vector<std::string_view> keys;
  for (const auto& [key, meaning] : vocabulary) {
    keys.push_back(key);
    for (const toml::node* word : list(given, key)) words[fold_word(text(*word))] = meaning;
  }
  allow_only(given, keys);
}

void read_all_words(const toml::table& words, Profile& profile) {
  allow_only(words, {"action", "side", "effect"});
  read_words(section(words, "action"),
             {{"new", {}},
              {"amend", {Action::kAmend}},
              {"cancel", {Action::kCancel}},
              {"split", {Action::kSplit}},
              {"expire", {Action::kExpire}},
              {"transfer", {Action::kTransfer}},
              {"convert", {Action::kConvert}},
              {"spinoff", {Action::kSpinoff}},
              {"exercise", {Action::kExercise}},
              {"assign", {Action::kAssign}},
              {"cash_in_lieu", {Action::kCashInLieu}},
              {"insert", {.whole_row = true}},
              {"update", {.action = Action::kAmend, .whole_row = true}},
              {"delete", {.action = Action::kCancel, .whole_row = true}},
              {"cash", {.is_cash = true}}},
             profile.actions);
  read_words(section(words, "side"),
             {{"buy", {.side = Side::kBuy}},
              {"sell", {.side = Side::kSell}},
              {"buy_to_open", {.side = Side::kBuy, .effect = Effect::kOpen}},
              {"buy_to_close", {.side = Side::kBuy, .effect = Effect::kClose}},
              {"sell_to_open", {.side = Side::kSell, .effect = Effect::kOpen}},
              {"sell_to_close", {.side = Side::kSell, .effect = Effect::kClose}}},
             profile.sides);
  read_words(section(words, "effect"),
             {{"open", {.effect = Effect::kOpen}}, {"close", {.effect = Effect::kClose}}, {"net", {}}},
             profile.effects);
}

std::vector<Profile::Rule::Condition> conditions_in(const toml::table& when) {
  std::vector<Profile::Rule::Condition> conditions;
  for (const auto& [column, patterns] : when)
    conditions.push_back({alternatives(column.str()), texts(patterns)});
  return conditions;
}

Profile::Join::Role role_at(std::string_view name, const toml::table& conditions) {
  Profile::Join::Role role;
  role.name = name;
  for (const auto& [column, wanted] : conditions) {
    if (wanted.is_table()) {
      role.equal.emplace_back(alternatives(column.str()), Formula(wanted, role.sources));
    } else {
      role.when.push_back({alternatives(column.str()), texts(wanted)});
    }
  }
  return role;
}

Profile::Join join_at(const toml::table& entry) {
  allow_only(entry, {"by", "keep", "with", "unique"});
  Profile::Join join;
  for (const std::string& column : texts(required(entry, "by"))) join.by.push_back(alternatives(column));
  join.keep = conditions_in(section(entry, "keep"));
  read_flags(entry, {{"unique", &join.unique}});
  const toml::table& with = section(entry, "with");
  for (const auto& [name, conditions] : with)
    join.with.push_back(role_at(name.str(), section(with, name.str())));
  std::ranges::sort(join.with, {}, [&](const auto& role) { return with.get(role.name)->source().begin; });
  return join;
}

void read_database(const toml::table& database, Profile& profile) {
  allow_only(database, {"key", "decimals", "scales"});
  if (const auto* key = database.get("key")) profile.database_key = folded(*key);
  if (const auto* mode = database.get("decimals")) {
    profile.database_decimals = text(*mode);
    if (text(*mode) != "precise" && text(*mode) != "string" && text(*mode) != "double")
      fail(mode->source(), "expected precise, string or double");
  }
  for (const auto& [column, places] : section(database, "scales"))
    profile.database_scales[fold(column.str())] = static_cast<int>(integer(places, -18, 38));
}

std::vector<Profile::Rule::Setting> settings_in(const toml::table& table, std::vector<ColumnNames>& sources) {
  allow_only(table, kFieldNames);
  std::vector<Profile::Rule::Setting> settings;
  for (const auto& [name, node] : table)
    settings.push_back({static_cast<Field>(std::ranges::find(kFieldNames, name.str()) - kFieldNames.begin()),
                        Formula(node, sources)});
  return settings;
}

Profile::Rule rule_at(const toml::table& entry) {
  allow_only(entry,
             {"when", "skip", "reject", "warn", "set", "also", "derivative", "future", "end_of_day", "stop"});
  Profile::Rule rule;
  rule.when = conditions_in(section(entry, "when"));
  rule.skip = text(entry, "skip");
  rule.reject = text(entry, "reject");
  rule.warn = text(entry, "warn");
  rule.set = settings_in(section(entry, "set"), rule.sources);
  rule.also = settings_in(section(entry, "also"), rule.sources);
  read_flags(entry, {{"derivative", &rule.derivative},
                     {"future", &rule.future},
                     {"end_of_day", &rule.end_of_day},
                     {"stop", &rule.stop}});
  return rule;
}

std::chrono::minutes clock_time(const toml::node& node) {
  absl::CivilMinute parsed;
  if (!absl::ParseCivilTime("1970-01-01T" + text(node), &parsed))
    fail(node.source(), "expected a time of day, as \"17:00\"");
  return std::chrono::minutes(parsed - absl::CivilMinute());
}

void read_aliases(const toml::table& aliases, Profile& profile) {
  allow_only(aliases, {"accounts", "symbols"});
  for (const auto& [from, to] : section(aliases, "accounts"))
    profile.account_aliases[std::string(from.str())] = trim(text(to));
  for (const auto& [from, to] : section(aliases, "symbols"))
    profile.symbol_aliases[std::string(from.str())] = trim(text(to));
}

void read_fix(const toml::table& fix, Profile& profile) {
  allow_only(fix, {"symbol_tags", "ignore_effect"});
  for (const toml::node* tag : list(fix, "symbol_tags")) {
    profile.fix_symbol_tags.push_back(static_cast<int>(integer(*tag, 1, 999'999)));
  }
  if (const auto* ignore = fix.get("ignore_effect")) profile.fix_ignore_effect = flag(*ignore);
}

Profile::Ties ties_at(const toml::node& node) {
  if (text(node) == "oldest_first") return Profile::Ties::kOldestFirst;
  if (text(node) != "newest_first") fail(node.source(), "expected oldest_first or newest_first");
  return Profile::Ties::kNewestFirst;
}

Profile laid_over(Profile profile, std::string_view name, const toml::table& file) {
  allow_only(file, {"header",
                    "timezone",
                    "session_start",
                    "date_order",
                    "decimal",
                    "encoding",
                    "account",
                    "currency",
                    "signed_quantity",
                    "columns",
                    "fee",
                    "words",
                    "rule",
                    "ties",
                    "base",
                    "ignore",
                    "aliases",
                    "fix",
                    "sheet",
                    "table",
                    "join",
                    "database",
                    "futures",
                    "pairs",
                    "opening_lots",
                    "was_read_as_usual",
                    "amount_includes_fee"});
  profile.serial = new_profile_serial();
  profile.name = name;
  profile.headers.clear();
  for (const toml::node* header : list(file, "header")) profile.headers.push_back(folded(*header));
  profile.defaults = overlay(read_options_in(file), profile.defaults);
  if (const auto* start = file.get("session_start")) profile.session_start = clock_time(*start);
  read_flags(file, {{"signed_quantity", &profile.signed_quantity},
                    {"futures", &profile.futures},
                    {"pairs", &profile.pairs},
                    {"opening_lots", &profile.opening_lots},
                    {"was_read_as_usual", &profile.was_read_as_usual}});
  if (const auto* is_net = file.get("amount_includes_fee")) profile.amount_includes_fee = flag(*is_net);
  read_columns(section(file, "columns"), profile);
  read_fee(file, profile);
  read_all_words(section(file, "words"), profile);
  // Ahead of the base's, whose last may reject all that is left.
  auto place = profile.rules.begin();
  for (const toml::table* entry : sections(file, "rule"))
    place = profile.rules.insert(place, rule_at(*entry)) + 1;
  if (const auto* ties = file.get("ties")) profile.ties = ties_at(*ties);
  if (const auto* ignored = file.get("ignore"))
    std::ranges::copy(folded(*ignored), std::back_inserter(profile.ignored));
  read_aliases(section(file, "aliases"), profile);
  read_fix(section(file, "fix"), profile);
  read_database(section(file, "database"), profile);
  for (const toml::table* entry : sections(file, "join")) profile.joins.push_back(join_at(*entry));
  return profile;
}

Profile usual_profile(std::string_view source) {
  toml::table file = toml::parse(source, kUsual);
  Profile names;
  read_names(section(file, "more_columns"), names.more_columns);
  read_names(section(file, "lot_columns"), names.lot_columns);
  names.more_fee = std::exchange(names.more_columns[static_cast<std::size_t>(Field::kFee)], {});
  file.erase("more_columns");
  file.erase("lot_columns");
  Profile usual = laid_over(std::move(names), kUsual, file);
  usual.own_columns = {};
  usual.exact_columns = {};
  usual.own_fee = false;
  return usual;
}

/// Only its `header` is read until it is used, since reading them all would double the time that a small run
/// takes.
class BuiltIn {
 public:
  BuiltIn(std::string_view called, std::string_view source, const BuiltIn* usual)
      : name(called), source_(source), usual_(usual) {
    const std::size_t start = source.find("\nheader = [[");
    if (start == std::string_view::npos) return;
    const toml::table part = toml::parse(source.substr(start, source.find("]]", start) + 2 - start), name);
    for (const toml::node* header : list(part, "header")) headers.push_back(folded(*header));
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
      if (name == kUsual) profiles.emplace_back(name, source, nullptr);
    }
    for (const auto& [name, source] : kBuiltInProfiles) {
      if (name != kUsual) profiles.emplace_back(name, source, &profiles.front());
    }
    return profiles;
  }();
  return kProfiles;
}

Profile with_columns(Profile profile, const std::vector<std::string>& columns) {
  profile.serial = new_profile_serial();
  bool has_fee = false;
  for (const std::string_view choice : columns) {
    const std::size_t mark = choice.find('=');
    const auto* named = std::ranges::find(kFieldNames, trim(choice.substr(0, mark)));
    const auto field = static_cast<std::size_t>(named - kFieldNames.begin());
    if (mark == std::string_view::npos || field > kColumnFields.size())
      throw InputError(fmt::format("the column {} is not FIELD=HEADER, with one of {}, fee{}",
                                   in_quotes(choice), fmt::join(kColumnFields, ", "),
                                   did_you_mean(choice.substr(0, mark), kFieldNames)));
    const std::string_view header = trim(choice.substr(mark + 1));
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
