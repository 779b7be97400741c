deltamatch_folder(tables USES values system engine reconcile reports LINKS absl::strings absl::time fmt::fmt deltamatch_needs::xlsxwriter)
