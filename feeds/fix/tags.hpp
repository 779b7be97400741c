#pragma once

#include <string>
#include <string_view>

#include "feeds/block.hpp"
#include "feeds/fix/message.hpp"

namespace deltamatch::fix {

enum Tag : int {
  kAccount = 1,
  kCommission = 12,
  kCommType = 13,
  kCurrency = 15,
  kExecId = 17,
  kExecRefId = 19,
  kExecTransType = 20,
  kSecurityIdSource = 22,
  kLastPx = 31,
  kLastQty = 32,
  kMsgType = 35,
  kOrderId = 37,
  kOrderQty = 38,
  kSecurityId = 48,
  kSenderCompId = 49,
  kSendingTime = 52,
  kSide = 54,
  kSymbol = 55,
  kTransactTime = 60,
  kSymbolSfx = 65,
  kTradeDate = 75,
  kPositionEffect = 77,
  kSecurityDesc = 107,
  kOrigSendingTime = 122,
  kMiscFeeAmt = 137,
  kMiscFeeCurr = 138,
  kExecType = 150,
  kSecurityType = 167,
  kMaturityMonthYear = 200,
  kPutOrCall = 201,
  kStrikePrice = 202,
  kMaturityDay = 205,
  kContractMultiplier = 231,
  kPriceType = 423,
  kMultiLegReportingType = 442,
  kPartyId = 448,
  kPartyRole = 452,
  kCfiCode = 461,
  kCommCurrency = 479,
  kTradeReportTransType = 487,
  kMaturityDate = 541,
  kNoLegs = 555,
  kTradeReportId = 571,
  kTradeReportRefId = 572,
  kLegRatioQty = 623,
  kLegSide = 624,
  kLegLastPx = 637,
  kLegQty = 687,
  kTradeReportType = 856,
  kMiscFeeBasis = 891,
  kTradeId = 1003,
  kRootPartyId = 1117,
  kRootPartyRole = 1119,
  kOrigTradeId = 1126,
  kLegLastQty = 1418
};

inline std::string column_of(int tag) {
  return "tag " + std::to_string(tag);
}

inline bool is_one_of(std::string_view value, std::string_view codes) {
  return value.size() == 1 && codes.find(value[0]) != std::string_view::npos;
}

inline Decimal number_in(const FixField& field) {
  const auto value = Decimal::parse(field.value);
  if (!value || abs(*value) >= kFigureLimit)
    throw RowError(column_of(field.tag), field.value, "is not a number below 10^15");
  return *value;
}

}  // namespace deltamatch::fix
