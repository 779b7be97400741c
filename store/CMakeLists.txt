deltamatch_folder(store USES values system engine reconcile LINKS fmt::fmt zstd::libzstd_shared)
