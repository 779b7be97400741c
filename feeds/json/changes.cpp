#include "feeds/json/changes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "feeds/json/connect_values.hpp"
#include "values/text.hpp"

namespace deltamatch {
namespace {

constexpr const char* kNameTheKey =
    "name the table's key in a --profile, as key = \"fill_no\" under [database]";

std::string_view operation_of(const ObjectReader& object) {
  return object.member(ObjectReader::kOperation);
}

/// PostgreSQL sends only the key of a deleted row, with zeros where the other columns cannot be null.
std::string lone_column(const ObjectReader& object) {
  std::vector<std::string_view> given;
  for (std::size_t at = 0; at < object.keys.size(); ++at) {
    const std::string_view cell = object.cells[at];
    const bool is_zero = cell.find_first_not_of("0.") == std::string_view::npos || cell == "AA==" ||
                         cell == "false" || cell.starts_with("1970-01-01");
    if (!is_zero && !object.keys[at].starts_with("__")) given.push_back(object.keys[at]);
  }
  return given.size() == 1 ? std::string(given.front()) : "";
}

/// The first column that is named as keys are and has no other meaning; or else the table's first.
std::string likely_key(const Layout& layout) {
  for (const Layout::Attribute& column : layout.attributes) {
    const std::string name = fold(layout.names[column.cell]);
    for (const char* ending : {"id", "key", "pk", "no", "nr", "num", "number", "ref", "seq"}) {
      if (name.ends_with(ending) && !layout.names[column.cell].starts_with("__"))
        return layout.names[column.cell];
    }
  }
  const bool is_free = (!layout.attributes.empty() && layout.attributes.front().cell == 0) ||
                       layout.cell(Field::kRef) == 0 || layout.cell(Field::kSeq) == 0;
  return is_free ? layout.names.front() : "";
}

bool holds_figure(const Layout& layout, std::size_t cell) {
  bool found = std::ranges::count(layout.fee, cell, &Layout::FeePart::amount) != 0;
  for_each_field<std::optional<Decimal>>(
      [&](Field field, auto) { found = found || layout.cell(field) == cell; });
  return found;
}

void set_column(Profile& profile, Field field, ColumnNames names) {
  profile.columns[static_cast<std::size_t>(field)] = std::move(names);
  profile.own_columns[static_cast<std::size_t>(field)] = true;
}

}  // namespace

bool ChangeStream::mark(ObjectReader& object) const {
  const std::string_view deleted = object.member("__deleted");
  if (!operation_of(object).empty()) return true;
  if (deleted.empty() &&
      (chosen_ == nullptr || chosen_->database_key.empty() || !object.member("op").empty()))
    return false;
  object.set(ObjectReader::kOperation, deleted == "true" ? "d" : "upsert");
  return true;
}

bool ChangeStream::see(ObjectReader& object) {
  if (!mark(object)) return false;
  if (object.keys.size() > columns_.size()) columns_.assign(object.keys.begin(), object.keys.end());
  if (proven_key_.empty() && operation_of(object) == "d") proven_key_ = lone_column(object);
  return true;
}

const Profile* ChangeStream::settle() {
  if (columns_.empty()) return nullptr;
  static const auto kBuiltIn = load_profile("database");
  profile_ = std::make_unique<Profile>(chosen_ != nullptr ? *chosen_ : *kBuiltIn);
  Profile& profile = *profile_;
  profile.serial = new_profile_serial();
  for (const auto& [word, meaning] : kBuiltIn->actions) profile.actions.try_emplace(word, meaning);
  profile.actions["upsert"] = {.whole_row = true, .replaces = true};
  set_column(profile, Field::kAction, {fold(ObjectReader::kOperation)});
  profile.columns[static_cast<std::size_t>(Field::kSide)].emplace_back("action");
  const Layout layout(std::vector<std::string_view>(columns_.begin(), columns_.end()), profile);
  profile.database_key_is_new = !layout.has(Field::kId);
  if (!profile.database_key.empty()) {
    set_column(profile, Field::kId, profile.database_key);
  } else if (!layout.has(Field::kId)) {
    if (proven_key_.empty()) guessed_key_ = likely_key(layout);
    if (const std::string key = proven_key_ + guessed_key_; !key.empty())
      set_column(profile, Field::kId, {fold(key)});
  }
  return profile_.get();
}

void ChangeStream::check(const ObjectReader& object, const Layout& layout) const {
  const std::string_view operation = operation_of(object);
  if (operation == "t")
    throw RowError("op", operation,
                   "empties the table, and names no rows: delete them, or load it into a new store");
  if (object.keys.size() == 1)
    throw RowError("op", operation,
                   "comes with no row: give the table a primary key, or REPLICA IDENTITY FULL");
  const bool may_lack_key = profile_->database_key.empty() && (operation == "c" || operation == "r");
  if (!may_lack_key && object.cells[layout.cell(Field::kId)].empty())
    throw RowError(layout.name(Field::kId), "",
                   std::string("is required, to say which row changed: ") + kNameTheKey);
}

std::string ChangeStream::decode_cells(ObjectReader& object, const Layout& layout,
                                       const Source& source) const {
  const Profile& profile = source.profile;
  const bool may_be_precise = profile.database_decimals.empty() || profile.database_decimals == "precise";
  const bool is_delete = operation_of(object) == "d";
  std::string assumed;
  for (std::size_t at = 0; at < object.keys.size(); ++at) {
    const std::string_view name = object.keys[at];
    const std::string_view cell = object.cells[at];
    if (cell.empty() || (is_delete && at != layout.cell(Field::kId))) continue;
    ObjectReader::Type type = object.type_of(name);
    if (const auto scale = profile.database_scales.find(fold(name));
        !type.scale && scale != profile.database_scales.end())
      type.scale = scale->second;
    const bool is_when = at == layout.cell(Field::kTime) || at == layout.cell(Field::kTradeDate);
    std::string text;
    if (cell.starts_with('{') && (type.name.ends_with(".VariableScaleDecimal") || holds_figure(layout, at))) {
      text = variable_scale_decimal(name, cell);
    } else if (type.scale && may_be_precise && object.is_text(cell) && !is_plain_number(cell)) {
      text = connect_decimal(name, cell, *type.scale);
    } else if (type.scale && may_be_precise && object.is_text(cell) && is_base64(cell)) {
      assumed = fmt::format(
          "{} {} is read as it stands, but in Base64 it is {}: set decimals under [database] in a "
          "--profile, or decimal.format = NUMERIC in the converter",
          printable(name), in_quotes(cell), connect_decimal(name, cell, *type.scale));
    } else if (may_be_precise && holds_figure(layout, at) && is_base64(cell) &&
               (cell.ends_with('=') || !Decimal::parse(cell))) {
      throw RowError(
          name, cell,
          fmt::format("may be a decimal in Base64, and no schema gives its scale: give it in a --profile, "
                      "as {} = 4 under [database.scales]",
                      printable(name)));
    } else if (is_when || type.name.ends_with(".Date")) {
      text = connect_time(cell, type.name);
    }
    if (!text.empty()) object.set(name, std::move(text));
  }
  return assumed;
}

void ChangeStream::warn_once(const ObjectReader& object, const Layout& layout, const Source& source,
                             Block& block, const Record& record) const {
  if (operation_of(object) == "d" || has_warned_.test_and_set()) return;
  if (!guessed_key_.empty())
    block.warn(record, fmt::format("{} is taken for the key of each change: {}", in_quotes(guessed_key_),
                                   kNameTheKey));
  const Field when = layout.has(Field::kTime) ? Field::kTime : Field::kTradeDate;
  const std::string_view time = object.cells[layout.cell(when)];
  if (!object.has_schema() && time.size() > 10 && time.size() != 14 && is_plain_number(time) &&
      source.zone != absl::UTCTimeZone()) {
    block.warn(
        record,
        fmt::format("{} is a count since 1970 with no schema, so it is read as UTC: if it is a timestamp "
                    "with no zone, set schemas.enable = true in the converter, and --timezone applies",
                    in_quotes(layout.name(when))));
  }
}

}  // namespace deltamatch
