#include "store/folder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/queries.hpp"
#include "store/journal.hpp"
#include "system/random_id.hpp"

namespace deltamatch {
namespace {

std::unique_ptr<File> lock(FileSystem& files, const Path& folder) {
  auto held = files.lock(folder / kLockName);
  if (!held) throw StoreError(printable(folder.string()) + " is locked: another process is writing to it");
  return held;
}

void require_same_method(std::string_view whose, Method stored, Method given) {
  if (stored == given) return;
  throw StoreError(fmt::format("the store's method{} is {}, not {}: it was fixed when the store was made",
                               whose, to_string(stored), to_string(given)));
}

void require_same_partition(const Path& folder, const std::string& stored, const std::string& given) {
  if (stored == given) return;
  const std::string name = printable(folder.string());
  if (given.empty())
    throw StoreError(fmt::format(
        "{} is the store of {}, which only its worker may write: `restore` makes a copy that stands alone",
        name, printable(stored)));
  throw StoreError(fmt::format("{} is the store of {}, not of {}", name,
                               stored.empty() ? "no cluster" : printable(stored), given));
}

}  // namespace

std::int64_t time_by(const std::function<Time()>& clock) {
  return (clock ? clock() : std::chrono::system_clock::now()).time_since_epoch().count();
}

bool take_in(const StoreOptions& options, Manifest& manifest) {
  const auto adjustable = [&] {
    return std::tuple(manifest.settings.multipliers.size(), manifest.strict, manifest.retention_days,
                      manifest.set_aside_days);
  };
  const auto before = adjustable();
  Settings& settings = manifest.settings;
  require_same_method("", settings.method, options.method.value_or(settings.method));
  for (const auto& [account, method] : options.account_methods)
    require_same_method(" for " + in_quotes(account), settings.method_for(account), method);
  for (const auto& [pattern, multiplier] : options.multipliers) {
    const Decimal stored = settings.multipliers.emplace(pattern, multiplier).first->second;
    if (stored != multiplier) {
      throw StoreError(fmt::format("the store's multiplier for {} is {}, not {}", in_quotes(pattern),
                                   stored.to_string(), multiplier.to_string()));
    }
  }
  const Engine checks_multipliers(settings);
  const auto set_days = [](const std::optional<std::chrono::days>& given, std::uint64_t& days) {
    if (!given) return;
    if (given->count() < 0 || given->count() > kMostDaysKept)
      throw StoreError(fmt::format("days to keep must be from 0 to {}", kMostDaysKept));
    days = static_cast<std::uint64_t>(given->count());
  };
  set_days(options.retention, manifest.retention_days);
  set_days(options.set_aside, manifest.set_aside_days);
  manifest.strict = options.strict.value_or(manifest.strict);
  return adjustable() != before;
}

void require_fit(const Settings& adjusted, const Core& books) {
  const BookKeys& keys = books.daily().keys;
  for (const KeyId key : books_in_order(books, {})) {
    const Decimal own = books.ledger().terms[key].multiplier;
    const std::optional<Decimal> given = adjusted.multiplier_for(keys[key].symbol);
    if (!given || *given == own || given == books.settings().multiplier_for(keys[key].symbol)) continue;
    throw StoreError(fmt::format(
        "{} in account {} was booked with the multiplier {}, not {}: amend or cancel its trades first, or "
        "give that symbol its own under [multipliers]",
        in_quotes(keys[key].symbol), in_quotes(keys[key].account), own.to_string(), given->to_string()));
  }
}

Manifest new_manifest(const StoreOptions& options) {
  Manifest manifest;
  manifest.partition = options.partition;
  // Every worker of a partition has the same id, so a consumer's cursor is good with any.
  manifest.id = options.partition.empty() ? random_id()
                                          : fmt::format("{:016x}{:016x}", hash_text(options.partition, 0),
                                                        hash_text(options.partition, 1));
  manifest.settings = {options.method.value_or(Method::kFifo), options.account_methods, {}};
  take_in(options, manifest);
  return manifest;
}

bool merge_options(StoreOptions& remembered, const StoreOptions& given) {
  Manifest manifest = new_manifest(remembered);
  const bool has_changed = take_in(given, manifest);
  remembered = {manifest.settings.method,
                manifest.settings.account_methods,
                manifest.settings.multipliers,
                manifest.strict,
                std::chrono::days(manifest.retention_days),
                std::chrono::days(manifest.set_aside_days)};
  return has_changed;
}

std::unique_ptr<File> claim_new_folder(FileSystem& files, const Path& folder) {
  const auto require_empty = [&] {
    for (const std::string& name : files.list(folder)) {
      // An earlier attempt to make a store may have left these.
      if (name == kLockName || name == "lost+found" ||
          name == std::string(kManifestName).append(kDraftSuffix))
        continue;
      if (name.starts_with(Manifest().journal_name()) &&
          files.open(folder / name, FileSystem::Mode::kRead)->size() <= kHeaderSize)
        continue;
      throw StoreError(fmt::format("cannot make a store in {}: it is not empty ({} is there)",
                                   printable(folder.string()), printable(name)));
    }
  };
  require_empty();
  files.make_folder(folder);
  files.sync_folder(folder / "..");
  auto held = lock(files, folder);
  require_empty();
  return held;
}

std::unique_ptr<File> claim_store(FileSystem& files, const Path& folder, const StoreOptions& options) {
  if (files.open(folder / kManifestName, FileSystem::Mode::kRead)) {
    auto held = lock(files, folder);
    // The last writer may have died between replacing the manifest and making that last.
    files.sync_folder(folder);
    Manifest manifest = read_manifest(files, folder).value();
    require_same_partition(folder, manifest.partition, options.partition);
    take_in(options, manifest);
    return held;
  }
  if (!options.create) throw StoreError(printable(folder.string()) + " is not a store: it has no manifest");
  const Manifest manifest = new_manifest(options);
  auto held = claim_new_folder(files, folder);
  JournalWriter::create(files, folder, manifest);
  write_manifest(files, folder, manifest);
  return held;
}

void tidy(FileSystem& files, const Path& folder, const Manifest& manifest, std::int64_t now) {
  for (const std::string& name : files.list(folder)) {
    if (name == manifest.journal_name() ||
        std::ranges::count(manifest.days, name, &Manifest::SealedDay::file) > 0)
      continue;
    const auto is_before = [&](std::string_view kind, Seq version) {
      return name.starts_with(kind) && name < Manifest::numbered(kind, version);
    };
    if (name.ends_with(kDraftSuffix) || is_before("journal", manifest.sealed_version()) ||
        is_before(kChangesKind, manifest.oldest_version)) {
      files.remove(folder / name);
    } else if (name.starts_with("day-") || name.starts_with("base-") || name.starts_with("journal-")) {
      files.rename(folder / name, set_aside_path(files, folder, name, now));
    }
  }
}

}  // namespace deltamatch
