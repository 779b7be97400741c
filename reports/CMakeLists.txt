deltamatch_folder(reports USES values engine LINKS absl::flat_hash_map absl::time fmt::fmt)
