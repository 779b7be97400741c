deltamatch_folder(tables USES values system engine reconcile LINKS absl::strings fmt::fmt)
