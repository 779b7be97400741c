#include "feeds/profile_toml.hpp"

#include <absl/time/civil_time.h>

#include <algorithm>

#include "values/text.hpp"

namespace deltamatch {
namespace {

using namespace toml_table;
using Vocabulary = std::initializer_list<std::pair<std::string_view, Meaning>>;

ColumnNames folded(const toml::node& node) {
  ColumnNames names = texts(node);
  std::transform(names.begin(), names.end(), names.begin(), column_name);
  return names;
}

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

}  // namespace

std::vector<ColumnNames> headers_in(const toml::table& file) {
  std::vector<ColumnNames> headers;
  for (const toml::node* header : list(file, "header")) headers.push_back(folded(*header));
  return headers;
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
  profile.headers = headers_in(file);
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
  toml::table file = toml::parse(source, kUsualProfile);
  Profile names;
  read_names(section(file, "more_columns"), names.more_columns);
  read_names(section(file, "lot_columns"), names.lot_columns);
  names.more_fee = std::exchange(names.more_columns[static_cast<std::size_t>(Field::kFee)], {});
  file.erase("more_columns");
  file.erase("lot_columns");
  Profile usual = laid_over(std::move(names), kUsualProfile, file);
  usual.own_columns = {};
  usual.exact_columns = {};
  usual.own_fee = false;
  return usual;
}

}  // namespace deltamatch
