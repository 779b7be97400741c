#include "store/format/manifest.hpp"

#include <fmt/format.h>

#include "store/format/frames.hpp"
#include "values/codec.hpp"

namespace deltamatch {
namespace {

template <class Codec, class AnyManifest>
void manifest_layout(Codec& codec, AnyManifest& manifest) {
  const auto horizon = [&](auto& value) {
    codec.number(value.time);
    codec.number(value.date);
  };
  codec.text(manifest.id);
  codec.text(manifest.partition);
  codec.number(manifest.settings.method);
  codec.map(manifest.settings.account_methods, [&](auto& method) { codec.number(method); });
  codec.map(manifest.settings.multipliers, [&](auto& multiplier) { codec.decimal(multiplier); });
  codec.number(manifest.strict);
  codec.number(manifest.retention_days);
  codec.number(manifest.set_aside_days);
  codec.list(manifest.columns, [&](auto& name) { codec.text(name); });
  codec.list(manifest.days, [&](auto& day) {
    codec.text(day.file);
    codec.number(day.after);
    codec.number(day.last);
    codec.number(day.sealed_at);
    horizon(day.horizon);
    codec.number(day.earliest);
    codec.number(day.rejects);
    codec.number(day.reconciles);
  });
  codec.number(manifest.oldest_version);
  horizon(manifest.floor);
  codec.text(manifest.oldest_rules);
}

template <class Codec, class AnyCoverage>
void coverage_layout(Codec& codec, AnyCoverage& coverage) {
  for (auto* ranges : {&coverage.times, &coverage.dates}) {
    codec.list(ranges->sorted, [&](auto& range) {
      codec.number(range.first);
      codec.number(range.last);
    });
  }
}

}  // namespace

std::string Manifest::numbered(std::string_view kind, Seq version) {
  return fmt::format("{}-{:012}", kind, version);
}

std::uint64_t Manifest::sealed_rejects() const {
  std::uint64_t count = 0;
  for (const SealedDay& day : days) count += day.after >= oldest_version ? day.rejects : 0;
  return count;
}

std::optional<Manifest> read_manifest(FileSystem& files, const Path& folder) {
  if (!files.open(folder / kManifestName, FileSystem::Mode::kRead)) return std::nullopt;
  const std::string bytes = FrameReader(files, folder / kManifestName, FileKind::kManifest).read(kHeaderSize);
  Decoder in(bytes);
  Manifest manifest;
  manifest_layout(in, manifest);
  // Format 1 ends here.
  manifest.settings.has_method_patterns = !in.done() && in.next() != 0;
  for (Manifest::SealedDay& day : manifest.days) {
    if (!in.done() && in.next() != 0) coverage_layout(in, day.coverage.emplace());
  }
  return manifest;
}

void upgrade_manifest(FileSystem& files, const Path& folder, const Manifest& manifest) {
  if (FrameReader(files, folder / kManifestName, FileKind::kManifest).format < kFormatVersion)
    write_manifest(files, folder, manifest);
}

void write_manifest(FileSystem& files, const Path& folder, const Manifest& manifest) {
  Encoder out;
  manifest_layout(out, manifest);
  out.number(manifest.settings.has_method_patterns);
  for (const Manifest::SealedDay& day : manifest.days) {
    out.number(day.coverage.has_value());
    if (day.coverage) coverage_layout(out, *day.coverage);
  }
  FrameWriter file(files, folder / kManifestName, FileKind::kManifest);
  file.add(out.bytes);
  file.publish();
}

}  // namespace deltamatch
