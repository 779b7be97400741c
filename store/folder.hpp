#pragma once

#include <memory>

#include "deltamatch/store.hpp"
#include "engine/core.hpp"
#include "store/format/manifest.hpp"

/// Taking a store's folder in hand as its writer.
namespace deltamatch {

/// By the options' clock, or the system's if that is empty.
std::int64_t time_by(const std::function<Time()>& clock);

/// Throws if the options conflict with the manifest. Returns whether it changed.
bool take_in(const StoreOptions& options, Manifest& manifest);

/// A multiplier is for good, and one that is not its book's would have every later trade there rejected.
void require_fit(const Settings& adjusted, const Core& books);

Manifest new_manifest(const StoreOptions& options);

/// Locks a folder in which a store is to be made, making the folder if need be. Throws if it holds a store's
/// rows, or anyone else's files.
std::unique_ptr<File> claim_new_folder(FileSystem& files, const Path& folder);

/// Locks the store, first making it if allowed, and throws if the options conflict with its manifest.
std::unique_ptr<File> claim_store(FileSystem& files, const Path& folder, const StoreOptions& options);

/// Removes what an interrupted write, roll or vacuum left behind.
void tidy(FileSystem& files, const Path& folder, const Manifest& manifest, std::int64_t now);

}  // namespace deltamatch
