deltamatch_folder(reconcile USES values engine LINKS absl::node_hash_map absl::strings absl::time)
