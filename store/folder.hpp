#pragma once

#include <memory>

#include "deltamatch/store.hpp"
#include "store/format/manifest.hpp"

/// Taking a store's folder in hand as its writer.
namespace deltamatch {

/// Locks a folder in which a store is to be made, making the folder if need be. Throws if it holds a store's
/// rows, or anyone else's files.
std::unique_ptr<File> claim_new_folder(FileSystem& files, const Path& folder);

/// Locks the store, first making it if allowed, and has its manifest take in the options.
std::unique_ptr<File> claim_store(FileSystem& files, const Path& folder, const StoreOptions& options);

/// Removes what an interrupted write, roll or vacuum left behind.
void tidy(FileSystem& files, const Path& folder, const Manifest& manifest, std::int64_t now);

}  // namespace deltamatch
