deltamatch_folder(api USES values system engine reconcile reports store feeds tables LINKS fmt::fmt tomlplusplus::tomlplusplus)
