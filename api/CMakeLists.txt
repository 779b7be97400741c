deltamatch_folder(api USES values system engine reconcile store feeds tables LINKS fmt::fmt tomlplusplus::tomlplusplus)
