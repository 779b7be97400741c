deltamatch_folder(live USES values system engine reconcile store feeds tables api LINKS fmt::fmt OpenSSL::Crypto)
